"""Phases with a meter, and events that come and go."""
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, Case

EXAMPLE = BUILD / "examples/phases"
TRACEFS = Path("/sys/kernel/tracing")


class Events(Case):
    @unittest.skipUnless(EXAMPLE.exists(), "sys/sdt.h or libelf is not installed")
    def test_phases_have_joules_on_a_cpu_that_came_back(self):
        online = "/sys/devices/system/cpu/cpu1/online"
        self.addCleanup(Path(online).write_text, "1")
        (backlight,) = Path("/sys/class/backlight").iterdir()
        self.addCleanup((backlight / "brightness").write_text, (backlight / "brightness").read_text())
        (backlight / "brightness").write_text((backlight / "max_brightness").read_text())
        window = self.window(f"--state-dir={self.scratch}", f"--probe={EXAMPLE}:demo:busy",
                             f"--probe={EXAMPLE}:demo:polling", "-w",
                             f"echo 0 >{online}; echo 1 >{online}; sleep 0.5; taskset -c 1 {EXAMPLE}")
        busy, polling = window["phases"]
        print(f"[{busy} {polling}] ", end="")
        self.assertEqual((busy["count"], polling["count"]), (5, 5))
        self.assertNear(busy["cpu_seconds"], 0.5, 0.2)
        self.assertEqual(busy["wakeups"], 0)
        self.assertIn(polling["wakeups"], range(70, 101))
        for phase in (busy, polling):
            self.assertGreater(phase["seconds"], 0.5)
            self.assertNear(phase["joules"], 12 * phase["seconds"], 0.001)
            self.assertIn("joules", phase["estimated"])

    def test_a_kprobes_event_whose_owner_tries_to_remove_it(self):
        if not (TRACEFS / "kprobe_events").exists():
            subprocess.run(["mount", "-t", "tracefs", "none", TRACEFS], check=True)
            self.addCleanup(subprocess.run, ["umount", TRACEFS])
        remove = f"echo -:mine/sync >>{TRACEFS}/kprobe_events"
        subprocess.run(f"echo 'p:mine/sync ksys_sync answer=\\42:u32' >>{TRACEFS}/kprobe_events",
                       shell=True, check=True, executable="bash")
        window = self.window("--event=mine:*", "-w", f"sync; {remove}; sync; sync")
        (event,) = window["events"]
        self.assertEqual((event["name"], event["count"]), ("mine:sync", 3))
        self.assertRegex(event["records"][-1]["text"], r"^\(ptr-[0-9a-f]{8}\) answer=42$")
        subprocess.run(remove, shell=True, check=True)
        self.assertIn("no tracepoint matches", self.waketop("--event=mine:*", status=1).stderr)
