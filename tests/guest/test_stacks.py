"""--stacks on stock kernels, with modules and CPUs that come and go."""
import os
import subprocess
import unittest

from harness import BUILD, Case

CPU1 = "/sys/devices/system/cpu/cpu1/online"
LOAD = BUILD / "tests/support/load"


@unittest.skipUnless("#define HAVE_DW" in (BUILD / "config.h").read_text(), "built without libdw")
class Stacks(Case):
    def test_a_module_a_new_cpu_and_the_tick(self):
        self.addCleanup(subprocess.run, f"echo 1 >{CPU1}", shell=True)
        subprocess.run(f"echo 0 >{CPU1}", shell=True, check=True)
        # waketop is held, so `early` maps its code on the new CPU before that is traced.
        window = self.window("--stacks", "-w", f"kill -STOP $PPID; echo 1 >{CPU1}; "
                             f"taskset 2 {LOAD} --name early --cpu 1 nanosleep 20 4 >/dev/null & "
                             "until grep -qx early /proc/$!/comm; do :; done; kill -CONT $PPID; wait; "
                             "taskset 2 sleep 0.2; "
                             "dd if=/dev/nvme0n1 of=/dev/null bs=4k count=50 iflag=direct 2>/dev/null; "
                             "timeout 0.5 sha256sum /dev/zero; true")

        def stacks(name, key):
            return [stack for row in window["consumers"] if row["name"] == name for stack in row[key]]

        def naps(name):
            return [stack for stack in stacks(name, "stacks") if stack["frames"][:1] == ["clock_nanosleep"]]

        self.assertEqual([stack["count"] for stack in naps("sleep")], [1])
        self.assertIn(os.path.realpath("/bin/sleep"), naps("sleep")[0]["modules"])
        self.assertIn("main", [frame for stack in naps("early") for frame in stack["frames"]])
        wakers = {frame for stack in stacks("dd", "waker_stacks")
                  for frame in zip(stack["frames"], stack["modules"])}
        # The emulated disk may answer before dd sleeps. dd itself is read from the host's share.
        self.assertTrue(wakers & {("nvme_irq", "[nvme]"), ("req_done", "[9pnet_virtio]")}, wakers)
        self.assertIn("user", [stack["mode"] for stack in stacks("sha256sum", "cpu_stacks")])
