"""Idle states, frequencies and hotplug, against the emulated laptop's own counters."""
import json
import subprocess
from pathlib import Path

from harness import BUILD, Case

CPU1 = Path("/sys/devices/system/cpu/cpu1")
LOAD = BUILD / "tests/support/load"


def accounted_seconds(cpu):
    return (cpu["awake_seconds"] + cpu["unknown_seconds"]
            + sum(state["seconds"] for state in cpu["idle"]))


def read_totals(state):
    return [int((CPU1 / f"cpuidle/state{state}" / name).read_text()) for name in ["usage", "time"]]


class Cpus(Case):
    def change(self, file, value):
        self.addCleanup(file.write_text, file.read_text())
        file.write_text(str(value))

    def test_cpus_sleep_as_the_kernel_counts(self):
        """Each state in turn is the only one allowed, and only within the window."""
        def allow(chosen):
            return (f"echo 0 >state{chosen}/disable; "
                    + "".join(f"echo 1 >state{other}/disable; " for other in range(4)
                              if other != chosen))

        for state in range(4):
            self.change(CPU1 / f"cpuidle/state{state}/disable", int(state > 0))
        script = "".join(f"{allow(state)}{LOAD} --cpu 1 nanosleep 100 1; " for state in [1, 2, 3])
        before = [read_totals(state) for state in range(4)]
        window = self.window("--workload", f"cd {CPU1}/cpuidle; {script}{allow(0)}"
                                           f"{LOAD} --cpu 1 nanosleep 100 0.05")
        for state in window["cpus"][1]["idle"][1:]:
            usage, time = (new - old for new, old
                           in zip(read_totals(state["index"]), before[state["index"]]))
            print(f"{state['name']}: {state['entries']} entries and {state['seconds']:.4f} s; "
                  f"the kernel has {usage} and {time / 1e6:.4f} s")
            self.assertEqual(state["name"], f"C{state['index']}")
            self.assertGreater(usage, 20)
            self.assertNear(state["entries"], usage, 0.01, state["name"])
            self.assertNear(state["seconds"], time / 1e6, 0.03, state["name"])

    def test_cpus_run_at_a_forced_frequency(self):
        policy = CPU1 / "cpufreq"
        offered = sorted(map(int, (policy / "scaling_available_frequencies").read_text().split()))
        first, second = offered[1], offered[-1]
        self.change(policy / "scaling_governor", "performance")
        self.change(policy / "scaling_max_freq", first)
        busy = f"{LOAD} --cpu 1 duty 50 1"

        cpu = self.window("--workload", busy)["cpus"][1]
        self.assertEqual([step["khz"] for step in cpu["frequencies"]], [first])
        self.assertNear(cpu["frequencies"][0]["seconds"], cpu["awake_seconds"], 0.001)

        script = f"{busy}; echo {second} >{policy}/scaling_max_freq; {busy}"
        cpu = self.window("--workload", script)["cpus"][1]
        self.assertEqual([step["khz"] for step in cpu["frequencies"]], [first, second])
        self.assertNear(sum(step["seconds"] for step in cpu["frequencies"]), cpu["awake_seconds"],
                        0.001)
        self.assertGreater(min(step["seconds"] for step in cpu["frequencies"]), 0.2)

    def test_cpus_go_offline_and_come_back(self):
        self.change(CPU1 / "online", 1)
        run = self.start(self.command("--json=-", "--time", 1, "--iteration", 60),
                         stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)

        def read_until(condition):
            for line in run.stdout:
                window = json.loads(line)
                cpus = {cpu["cpu"]: cpu for cpu in window["cpus"]}
                for cpu in cpus.values():
                    self.assertNear(accounted_seconds(cpu), window["seconds"], 0.001)
                self.assertEqual(sum(row["wakeups"] for row in window["consumers"]),
                                 window["wakeups"])
                if condition(cpus):
                    return
            self.fail("the run ended first")

        read_until(lambda cpus: 1 in cpus)
        (CPU1 / "online").write_text("0")
        read_until(lambda cpus: 1 not in cpus)
        (CPU1 / "online").write_text("1")
        self.start([LOAD, "--cpu", 1, "nanosleep", 100, 60])
        read_until(lambda cpus: 1 in cpus and cpus[1]["unknown_seconds"] == 0
                   and cpus[1]["wakeups"] > 20)

    def test_cpus_that_all_come_back_at_once_are_traced_again(self):
        """As after a resume. Stopped, waketop hears of both CPUs together."""
        events = "".join(f"echo online >{CPU1.parent}/cpu{cpu}/uevent; " for cpu in (0, 1))
        window = self.window("--workload", f"kill -STOP $PPID; {events}kill -CONT $PPID; sleep 1; "
                             f"{LOAD} --name a --cpu 0 --other-cpu 1 chain 25 2 >count")
        count = int((self.scratch / "count").read_text())
        # The chain's head is also woken while the program loads; its end only by the chain.
        (end,) = [row for row in window["consumers"] if row["name"] == "a-c"]
        self.assertNear(end["activations"], count, 0.15)
        self.assertGreater(min(cpu["unknown_seconds"] for cpu in window["cpus"]), 0)

    def test_cpus_offline_within_a_window_are_unknown(self):
        self.change(CPU1 / "online", 1)
        window = self.window("--workload", f"echo 0 >{CPU1}/online; sleep 1; "
                             f"echo 1 >{CPU1}/online; {LOAD} --cpu 1 nanosleep 100 1")
        cpu = window["cpus"][1]
        self.assertTrue(1 <= cpu["unknown_seconds"] < window["seconds"] - 0.5, cpu)
        self.assertGreater(cpu["wakeups"], 20)

    def test_cpus_are_counted_without_tracing(self):
        self.start([LOAD, "--name", "ticker", "--cpu", 1, "nanosleep", 100, 60])
        before = sum(read_totals(state)[0] for state in [1, 2, 3])
        window = self.window("--source=counters", "--time", 1)
        after = sum(read_totals(state)[0] for state in [1, 2, 3])
        cpu = window["cpus"][1]
        self.assertTrue(20 < cpu["wakeups"] <= after - before, cpu)
        self.assertNear(accounted_seconds(cpu), window["seconds"], 0.001)
        (ticker,) = [row for row in window["consumers"] if row["name"] == "ticker"]
        self.assertGreater(ticker["activations"], 20)
        self.assertIsNone(ticker["wakeups"])
