"""Loads of known truth on the running kernel. Each load counts for itself what it did.

Both sources watch each load at once, and must agree.
"""
import functools
import json
import os
import shlex
import unittest
from pathlib import Path

from harness import BUILD, SOURCES, Case, needs_root

LOAD = BUILD / "tests/support/load"
CPUS = sorted(os.sched_getaffinity(0))
TOLERANCE = 0.03
AGREEMENT = 0.02
needs_two_cpus = unittest.skipUnless(len(CPUS) > 1, "the load takes two CPUs")


def in_a_quiet_moment(test):
    """A timer that finds its CPU busy with another program wakes nothing, so try again."""
    @functools.wraps(test)
    def attempts(*arguments, **options):
        for _ in range(3):
            try:
                return test(*arguments, **options)
            except AssertionError as failure:
                print(f"[again: {failure}] ", end="")
        return test(*arguments, **options)
    return attempts


def load(*arguments):
    return (f"{LOAD} --name known --cpu {CPUS[-1]} --other-cpu {CPUS[0]} "
            f"{' '.join(map(str, arguments))} >count")


@needs_root
class KnownLoads(Case):
    def measure(self, workload, *options, sources=SOURCES):
        """Each source's run is the workload of the next, so the first has the tightest window."""
        for source in sources:
            arguments = [f"--source={source}", f"--json={source}.json", "-w", workload, *options]
            workload = shlex.join(self.command(*arguments))
        self.waketop(*arguments)
        self.results = [json.loads((self.scratch / f"{source}.json").read_text())
                        for source in sources]
        self.count = int((self.scratch / "count").read_text())
        for result in self.results:
            self.check_sums(result)

    def check_sums(self, result):
        self.assertEqual(result["lost_events"], 0)
        self.assertEqual(result["health"]["truncated"] + result["health"]["unknown"], 0)
        for column in ("wakeups", "caused_wakeups"):
            rows = result["consumers"]
            unknown = sum(row[column] for row in rows if row["kind"] == "unknown")
            self.assertEqual(sum(row[column] for row in rows), result["wakeups"])
            self.assertLess(unknown, 0.02 * result["wakeups"])
        self.assertEqual(sum(cpu["wakeups"] for cpu in result["cpus"]), result["wakeups"])

    def row(self, result, name):
        (row,) = [row for row in result["consumers"] if row["name"] == name]
        return row

    def values(self, name, key):
        return [self.row(result, name)[key] for result in self.results]

    def check(self, name, key, expected):
        values = self.values(name, key)
        print(f"[{name} {key} {' and '.join(f'{value:.5g}' for value in values)} "
              f"of {expected:.5g}] ", end="")
        for result, value in zip(self.results, values):
            self.assertNear(value, expected, TOLERANCE, f"{result['source']}: {key} of {name}")
        self.assertNear(values[-1], values[0], AGREEMENT, f"both sources: {key} of {name}")

    @in_a_quiet_moment
    def check_timer(self, kind, hertz=200, seconds=3):
        self.measure(load(kind, hertz, seconds))
        self.assertNear(self.count, hertz * seconds, 0.1, "the load itself")
        for key in ("wakeups", "caused_wakeups", "activations"):
            self.check("known", key, self.count)
        self.check("known", "period_seconds", 1 / hertz)

    def test_nanosleep(self):
        self.check_timer("nanosleep")

    def test_timerfd(self):
        self.check_timer("timerfd")

    def test_itimer(self):
        self.check_timer("itimer")

    def test_posix_timer(self):
        self.check_timer("posix")

    def test_a_fast_timer_is_counted_in_full_over_the_default_window(self):
        self.check_timer("nanosleep", 2000, 20)

    @in_a_quiet_moment
    def test_four_threads_fold_into_one_row(self):
        self.measure(load("threads", 50, 3))
        self.check("known", "wakeups", self.count)
        for result in self.results:
            self.assertEqual(self.row(result, "known")["threads"], 5)
            self.assertNotIn("known-worker", [row["name"] for row in result["consumers"]])

    def test_threads_apart(self):
        self.measure(load("threads", 100, 1.5), "--group=thread")
        for result in self.results:
            workers = [row for row in result["consumers"] if row["name"] == "known-worker"]
            self.assertEqual(len({row["tid"] for row in workers}), 4)
            self.assertEqual({row["pid"] for row in workers}, {self.row(result, "known")["pid"]})

    @in_a_quiet_moment
    def test_a_quarter_load_shows_250_ms_a_second(self):
        self.measure(load("duty", 25, 4))
        self.check("known", "cpu_seconds", 0.25 * self.results[0]["seconds"])

    @needs_two_cpus
    @in_a_quiet_moment
    def test_the_head_of_a_chain_is_its_cause(self):
        self.measure(load("chain", 100, 5))
        self.check("known", "caused_wakeups", 3 * self.count)
        for name in ("known", "known-b", "known-c"):
            self.check(name, "wakeups", self.count)
        for name in ("known-b", "known-c"):
            self.assertLess(max(self.values(name, "caused_wakeups")), TOLERANCE * self.count)
        for result in self.results:
            names = [row["name"] for row in result["consumers"]]
            wakes = {(names[link["from"]], names[link["to"]]): link["wakes"]
                     for link in result["links"]}
            self.assertNear(wakes["known", "known-b"], self.count, TOLERANCE)
            self.assertNear(wakes["known-b", "known-c"], self.count, TOLERANCE)

    @needs_two_cpus
    def test_a_ping_pong_is_counted_in_full(self):
        # A reader that finds its byte waiting does not sleep, so the kernel's count is the truth.
        self.measure(load("pingpong", 0, 3) + " 2>sleeps")
        self.assertGreater(self.count, 3000)
        own, partner = map(int, (self.scratch / "sleeps").read_text().split())
        self.check("known", "activations", own)
        self.check("known-b", "activations", partner)

    def test_short_lived_tasks_keep_their_name_and_share_a_row(self):
        self.measure(load("forks", 1000, 3))
        for result in self.results:
            self.assertEqual(self.row(result, "known-child")["threads"], self.count)
            self.assertTrue(self.row(result, "known-child")["in_workload"])

    def test_idle_entries_agree_with_the_kernel(self):
        # One at a time: starting a source interrupts every CPU.
        for source in SOURCES:
            self.check_idle_entries(source)

    @in_a_quiet_moment
    def check_idle_entries(self, source):
        states = Path(f"/sys/devices/system/cpu/cpu{CPUS[-1]}/cpuidle")
        if not states.is_dir():
            self.skipTest("this kernel has no cpuidle driver")
        usage = f"grep -H . {states}/state*/usage"
        self.measure(f"{usage} >before; {load('nanosleep', 1000, 3)}; {usage} >after",
                     sources=[source])
        before, after = (dict(line.split(":") for line in (self.scratch / name).read_text().split())
                         for name in ("before", "after"))
        (cpu,) = [cpu for cpu in self.results[0]["cpus"] if cpu["cpu"] == CPUS[-1]]
        for state in cpu["idle"]:
            path = f"{states}/state{state['index']}/usage"
            expected = int(after[path]) - int(before[path])
            print(f"[{state['name']} {state['entries']} of {expected}] ", end="")
            # The window is a few shell commands longer than the two readings are apart.
            self.assertLessEqual(abs(state["entries"] - expected), max(0.01 * expected, 20))

    def test_dirtying_a_file_is_charged_and_a_pipe_is_not(self):
        file = BUILD / f"dirtied.{os.getpid()}"
        self.addCleanup(file.unlink)
        for source in SOURCES:
            # Writing marks the inode only if the file's time changes, which a new file's may not.
            file.touch()
            os.utime(file, (0, 0))
            result = self.window(f"--source={source}", "--workload",
                                 f"seq 99999 | cat | dd of={file} bs=4096 2>/dev/null")
            dirtied = {row["name"]: row["dirtied_inodes"] for row in result["consumers"]
                       if row["in_workload"]}
            self.assertEqual(dirtied["cat"], 0)
            if os.major(file.stat().st_dev):
                self.assertGreater(dirtied["dd"], 0)
