"""One trace of the running kernel, as tracefs prints it and as trace-cmd saves it."""
import subprocess
from pathlib import Path

from harness import Case, needs_program
from residency import residency

TRACEFS = Path("/sys/kernel/tracing")
EVENTS = ["power/cpu_idle", "sched/sched_switch", "sched/sched_wak*", "irq", "workqueue",
          "irq_vectors/local_timer*", "timer/timer_start", "timer/*expire_e*"]


def blame(window):
    return {(row["kind"], row["name"], row["pid"]): row["activations"] for row in window["consumers"]}


class Traces(Case):
    def switch(self, file, value):
        (TRACEFS / file).write_text(value)

    @needs_program("trace-cmd")
    def test_tracefs_and_trace_dat_agree(self):
        self.addCleanup(self.switch, "tracing_on", "1")
        self.addCleanup(self.switch, "events/enable", "0")
        self.switch("tracing_on", "0")
        for pattern in EVENTS:
            for switch in TRACEFS.glob(f"events/{pattern}/enable"):
                switch.write_text("1")
        self.switch("tracing_on", "1")
        subprocess.run(["sleep", "0.3"], check=True)
        self.switch("tracing_on", "0")
        text = (TRACEFS / "trace").read_text()
        (self.scratch / "trace.txt").write_text(text)
        subprocess.run(["trace-cmd", "extract"], cwd=self.scratch, check=True, capture_output=True)

        printed, saved = self.window("--replay=trace.txt"), self.window("--replay=trace.dat")
        self.assertGreater(saved["wakeups"], 0)
        self.assertEqual((printed["events"], printed["wakeups"]), (saved["events"], saved["wakeups"]))
        self.assertEqual(blame(printed), blame(saved))
        self.assertNotIn("not_understood", [note["key"] for note in printed["notes"]])
        states = {(cpu["cpu"], state["index"]): state["seconds"]
                  for cpu in printed["cpus"] for state in cpu["idle"]}
        for key, seconds in residency(text).items():
            self.assertAlmostEqual(states[key], seconds, places=9)
