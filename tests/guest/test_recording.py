"""A run in the emulated laptop and its replay, with batteries, devices and hotplug."""
import json

from harness import Case

CPU = "/sys/devices/system/cpu/cpu1/online"


class Recording(Case):
    def test_the_replay_is_the_same(self):
        options = ["--state-dir=state", "--json=-"]
        live = self.waketop(*options, "--record=run", "-i2", "--sample=0.1",
                            f"--workload=echo 0 >{CPU}; sleep 0.2; echo 1 >{CPU}; sleep 0.2").stdout
        self.assertEqual(self.waketop(*options, "--replay=run").stdout, live)
        for window in map(json.loads, live.splitlines()):
            self.assertEqual((window["source"], window["power"]["source"]), ("perf", "battery"))
            self.assertIn("QEMU USB Keyboard", str(window["devices"]))
            self.assertIn("wlan0", str(window["tunables"]))
