"""--stacks on stock kernels, with modules and CPUs that come and go."""
import os
import subprocess
import unittest

from harness import BUILD, Case

CPU1 = "/sys/devices/system/cpu/cpu1/online"


@unittest.skipUnless("#define HAVE_DW" in (BUILD / "config.h").read_text(), "built without libdw")
class Stacks(Case):
    def test_a_module_a_new_cpu_and_the_tick(self):
        self.addCleanup(subprocess.run, f"echo 1 >{CPU1}", shell=True)
        subprocess.run(f"echo 0 >{CPU1}", shell=True, check=True)
        window = self.window("--stacks", "-w", f"echo 1 >{CPU1}; sleep 0.5; taskset 2 sleep 0.2; "
                             "dd if=/dev/nvme0n1 of=/dev/null bs=4k count=50 iflag=direct 2>/dev/null; "
                             "timeout 0.5 sha256sum /dev/zero; true")

        def stacks(name, key):
            return [stack for row in window["consumers"] if row["name"] == name for stack in row[key]]

        naps = [stack for stack in stacks("sleep", "stacks") if stack["frames"][:1] == ["clock_nanosleep"]]
        self.assertEqual(sum(stack["count"] for stack in naps), 2)
        self.assertIn(os.path.realpath("/bin/sleep"), naps[0]["modules"])
        wakers = {frame for stack in stacks("dd", "waker_stacks")
                  for frame in zip(stack["frames"], stack["modules"])}
        # The emulated disk may answer before dd sleeps. dd itself is read from the host's share.
        self.assertTrue(wakers & {("nvme_irq", "[nvme]"), ("req_done", "[9pnet_virtio]")}, wakers)
        self.assertIn("user", [stack["mode"] for stack in stacks("sha256sum", "cpu_stacks")])
