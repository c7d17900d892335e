"""--source=bpf against the emulated laptop's own counters. A load takes seconds here, so few runs."""
import json
import signal
import subprocess
import time
from pathlib import Path

from harness import BUILD, Case, needs_bpf

CPU1 = Path("/sys/devices/system/cpu/cpu1")
LOAD = BUILD / "tests/support/load"


def read_totals(state):
    return [int((CPU1 / f"cpuidle/state{state}" / name).read_text()) for name in ["usage", "time"]]


@needs_bpf
class Sums(Case):
    def change(self, file, value):
        self.addCleanup(file.write_text, file.read_text())
        file.write_text(str(value))

    def test_bpf_follows_states_frequencies_cgroups_and_hotplug(self):
        policy = CPU1 / "cpufreq"
        offered = sorted(map(int, (policy / "scaling_available_frequencies").read_text().split()))
        first, second = offered[1], offered[-1]
        self.change(policy / "scaling_governor", "performance")
        self.change(policy / "scaling_max_freq", first)
        self.change(CPU1 / "online", 1)
        for state in range(4):
            self.change(CPU1 / f"cpuidle/state{state}/disable", int(state != 1))
        group = Path("/sys/fs/cgroup/moved")
        group.mkdir()
        self.addCleanup(group.rmdir)

        # C2 is allowed only within the window.
        script = (f"cd {CPU1}/cpuidle; echo 0 >state2/disable; echo 1 >state1/disable; "
                  f"{LOAD} --cpu 1 nanosleep 100 0.6; echo 0 >state1/disable; "
                  f"echo 1 >state2/disable; {LOAD} --cpu 1 duty 50 0.4; "
                  f"echo {second} >{policy}/scaling_max_freq; echo $$ >{group}/cgroup.procs; "
                  f"{LOAD} --name moved --cpu 1 duty 50 0.4; echo 0 >{CPU1}/online; sleep 0.5; "
                  f"echo 1 >{CPU1}/online; {LOAD} --name back --cpu 1 nanosleep 100 0.4")
        before = read_totals(2)
        window = self.window("--source=bpf", "--workload", script)
        usage, time = (new - old for new, old in zip(read_totals(2), before))
        cpu = window["cpus"][1]
        rows = {row["name"]: row for row in window["consumers"]}

        self.assertGreater(usage, 20)
        self.assertNear(cpu["idle"][2]["entries"], usage, 0.02)
        self.assertNear(cpu["idle"][2]["seconds"], time / 1e6, 0.03)
        self.assertEqual(sum(cpu["idle"][2]["histogram"]), cpu["idle"][2]["entries"])

        steps = {step["khz"]: step["seconds"] for step in cpu["frequencies"]}
        self.assertGreater(min(steps[first], steps[second]), 0.1)
        self.assertLessEqual(sum(steps.values()), 1.001 * cpu["awake_seconds"])
        self.assertEqual(rows["moved"]["cgroup"], "/moved")

        self.assertTrue(0.5 <= cpu["unknown_seconds"] < window["seconds"] - 1.8, cpu)
        self.assertGreater(rows["back"]["wakeups"], 10)
        self.assertEqual(sum(row["wakeups"] for row in window["consumers"]), window["wakeups"])
        asleep = [sum(state["seconds"] for state in each["idle"][1:]) for each in window["cpus"]]
        for each, seconds in zip(window["cpus"], asleep):
            self.assertNear(seconds + each["idle"][0]["seconds"] + each["awake_seconds"]
                            + each["unknown_seconds"], window["seconds"], 1e-6)
        together = window["packages"][0]["idle_together_seconds"]
        self.assertTrue(max(sum(asleep) - window["seconds"], 0.1) <= together <= asleep[0],
                        (together, asleep))

    def test_bpf_learns_a_frequency_whose_news_was_lost(self):
        policy = CPU1 / "cpufreq"
        offered = sorted(map(int, (policy / "scaling_available_frequencies").read_text().split()))
        self.change(policy / "scaling_governor", "performance")
        self.change(policy / "scaling_max_freq", offered[1])
        run = self.start(self.command("--source=bpf", "--json=-", "-i1000", "-t0.3"), stdout=subprocess.PIPE)
        run.stdout.readline()
        run.send_signal(signal.SIGSTOP)
        # Renames fill the ring.
        with open("/proc/self/comm", "r+b", buffering=0) as comm:
            name = comm.read().strip()
            for _ in range(20000):
                comm.write(name)
        (policy / "scaling_max_freq").write_text(str(offered[-1]))
        while int((policy / "scaling_cur_freq").read_text()) != offered[-1]:
            time.sleep(0.01)
        run.send_signal(signal.SIGCONT)
        self.start([LOAD, "--cpu", 1, "duty", 50, 9], stdout=subprocess.DEVNULL)
        next(window for window in map(json.loads, run.stdout) if window["lost_events"] > 1000)
        steps = json.loads(run.stdout.readline())["cpus"][1]["frequencies"]
        self.assertEqual([step["khz"] for step in steps if step["seconds"]], [offered[-1]])

    def test_bpf_follows_a_cpu_that_was_offline_at_the_start(self):
        self.change(CPU1 / "online", 0)
        window = self.window("--source=bpf", "--workload",
                             f"echo 1 >{CPU1}/online; {LOAD} --cpu 1 nanosleep 50 0.6")
        cpu = window["cpus"][1]
        known = cpu["awake_seconds"] + sum(state["seconds"] for state in cpu["idle"])
        self.assertGreater(known, 0.55)
        self.assertNear(known + cpu["unknown_seconds"], window["seconds"], 1e-6)
