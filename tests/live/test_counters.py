"""--counter on the running kernel."""
import subprocess
import sys
import unittest

from harness import BUILD, Case, needs_program, needs_root

TOUCH_PAGES = f"{sys.executable} -c 'import mmap; m = mmap.mmap(-1, 4096 * 40000); " \
              "[m.__setitem__(i * 4096, 1) for i in range(40000)]'"


@needs_root
class Counters(Case):
    @needs_program("perf")
    def test_page_faults_agree_with_perf_stat(self):
        window = self.window("--counter=PAGE-faults", "--counter=page-faults", "--record=tape", "-w",
                             f"perf stat -x, -o stat -e page-faults {TOUCH_PAGES}")
        expected = int((self.scratch / "stat").read_text().splitlines()[-1].split(",")[0])
        (counter,) = window["counters"]
        (count,) = [row["count"] for row in counter["consumers"] if row["name"].startswith("python")
                    and window["consumers"][row["consumer"]]["in_workload"]]
        print(f"[{count} of {expected}] ", end="")
        self.assertGreater(expected, 40000)
        self.assertNear(count, expected, 0.02)
        self.assertEqual(sum(cpu["count"] for cpu in counter["cpus"]), counter["count"])
        self.assertEqual(counter["counted_percent"], 100)
        self.assertEqual(self.window("--replay=tape"), window)
        self.assertRegex(self.waketop("--replay=tape").stdout, r"(?i)page-faults/s")

    def test_a_task_that_never_stops_is_counted_in_each_window(self):
        self.start(["sh", "-c", "printf spinner >/proc/self/comm; while :; do :; done"])
        for window in self.windows("--counter=cpu-clock", "-t0.2", "-i3"):
            (row,) = [row for row in window["counters"][0]["consumers"] if row["name"] == "spinner"]
            self.assertNear(row["count"] / 1e9, window["consumers"][row["consumer"]]["cpu_seconds"], 0.2)

    @unittest.skipUnless("#define HAVE_DW" in (BUILD / "config.h").read_text(), "built without libdw")
    def test_counting_stops_with_the_window_however_long_its_events_take_to_read(self):
        window = self.window("--counter=cpu-clock", "--stacks", "-w",
                             f"{sys.executable} -c 'import time; time.sleep(0.1)'")
        for cpu in window["counters"][0]["cpus"]:
            self.assertAlmostEqual(cpu["count"] / 1e9, window["seconds"], delta=0.003)

    @needs_program("perf")
    def test_a_hardware_counter_counts_or_is_refused_with_the_reason(self):
        peer = subprocess.run(["perf", "stat", "-e", "instructions", "true"], capture_output=True,
                              text=True)
        if "not supported" in peer.stderr:
            self.assertIn("no PMU", self.waketop("--counter=instructions", status=1).stderr)
        else:
            window = self.window("--counter=instructions", "-t0.1")
            self.assertGreater(window["counters"][0]["count"], 1000)

    def test_tracepoints_are_listed(self):
        self.assertEqual(self.waketop("--list-events=POWER:cpu_idl?").stdout.splitlines()[1:],
                         ["  power:cpu_idle"])
