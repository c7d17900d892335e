"""--stacks on the running kernel, with support/sleeper.c built in several ways."""
import os
import random
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, Case, needs_program, needs_root, wait_until

SLEEPER = SOURCE / "tests/support/sleeper.c"
needs_libdw = unittest.skipUnless("#define HAVE_DW" in (BUILD / "config.h").read_text(),
                                  "built without libdw")

SEND_TO_ITSELF = """import socket, time
own = socket.socket(type=socket.SOCK_DGRAM)
own.bind(("127.0.0.1", 0))
own.connect(own.getsockname())
while time.process_time() < 0.8:
    for _ in range(100):
        own.send(b"x"), own.recv(1)
"""
LOCAL_CODE = """#include <poll.h>
__attribute__((always_inline)) inline void nap() { for (int i = 0; i < 5; i++) poll(0, 0, 2); }
struct Job { virtual void run() = 0; };
#define RUST(name, symbol) void name() asm(symbol); __attribute__((noinline)) void name() { nap(); }
RUST(older, "_ZN3net5older17h961a0bbe6c078740E")
RUST(newer, "_RNvCs1_3net5newer")
int main() {
    void (*volatile lambda)() = [] { nap(); };
    struct Local : Job { void run() override { nap(); poll(0, 0, 0); } } local;
    Job *volatile job = &local;
    lambda(); job->run(); older(); newer();
}
"""


def line_of(mark):
    (number,) = [number for number, line in enumerate(SLEEPER.read_text().splitlines(), 1)
                 if line.endswith(f"/* {mark} */")]
    return f"{SLEEPER}:{number}"


def stacks_of(window, name, key="stacks"):
    return [stack for row in window["consumers"] if row["name"] == name for stack in row[key]]


def count(stacks, function, mark=None):
    return sum(stack["count"] for stack in stacks
               if any(frame == function and (not mark or source == line_of(mark))
                      for frame, source in zip(stack["frames"], stack["sources"])))


def notes(window):
    return {note["key"]: note["text"] for note in window["notes"]}


@needs_root
@needs_libdw
@needs_program("gcc")
class Stacks(Case):
    def shell(self, command):
        return subprocess.run(command, shell=True, check=True, cwd=self.scratch, text=True,
                              stdout=subprocess.PIPE).stdout

    def build(self, name, flags="-O2 -g", compiler="gcc"):
        self.shell(f"{compiler} {flags} -pthread -o {name} '{SLEEPER}'")

    def test_two_sleeps_are_named_with_their_lines_at_ten_to_one(self):
        self.build("sleeper")
        window = self.window("--stacks", "--record=tape", "--folded", "-w", "./sleeper sleep 2")
        stacks = stacks_of(window, "sleeper")
        fast, slow = count(stacks, "poll_mixer", "fast"), count(stacks, "check_mail", "slow")
        print(f"[{fast}:{slow}] ", end="")
        self.assertNear(fast, 200, 0.025)
        self.assertNear(fast / slow, 10, 0.05)
        self.assertEqual(count(stacks, "main", "caller"), fast)
        self.assertEqual(stacks[0]["frames"][:3], ["clock_nanosleep", "poll_mixer", "main"])
        self.assertEqual(stacks[0]["frames"][-1], "_start")
        self.assertFalse(stacks[0]["truncated"])
        self.assertIn("do_nanosleep", stacks[0]["kernel"]["frames"])
        folded = (self.scratch / "waketop.folded").read_text()
        self.assertRegex(folded, rf"(?m)^sleeper;_start;.*;main;poll_mixer;\S+_\[k\] {fast}$")

        (self.scratch / "sleeper").unlink()
        self.assertEqual(self.window("--replay=tape", "--folded=again"), window)
        self.assertEqual((self.scratch / "again").read_text(), folded)

    def test_wakers_cpu_time_signals_and_children(self):
        self.build("sleeper")
        for mode in "wake", "burn", "signal", "fork":
            shutil.copy(self.scratch / "sleeper", self.scratch / f"s-{mode}")
        window = self.window("--stacks", "-w", "./s-wake wake 1 & ./s-burn burn 1; wait; "
                             "./s-signal signal 1; ./s-fork fork 1")

        wakers = stacks_of(window, "s-wake", "waker_stacks")
        posts = count([stack for stack in wakers if stack["waker"] == "s-wake"], "post_jobs", "post")
        self.assertNear(posts, 100, 0.05)
        self.assertNear(count(stacks_of(window, "s-wake"), "await_job", "await"), 100, 0.05)
        timers = [stack for stack in wakers if "hrtimer_wakeup" in stack["frames"]]
        self.assertNear(sum(stack["count"] for stack in timers), 100, 0.05)
        for stack in timers:  # Whoever the interrupt broke in on has no part in it.
            self.assertEqual((stack["waker"], set(stack["modules"])), (None, {"[kernel]"}))

        samples = stacks_of(window, "s-burn", "cpu_stacks")
        total = sum(stack["count"] for stack in samples)
        user = count([stack for stack in samples if stack["mode"] == "user"], "crunch")
        kernel = count([stack for stack in samples if stack["mode"] == "kernel"], "drain_zeros")
        print(f"[{user}+{kernel} of {total}] ", end="")
        self.assertAlmostEqual(user / total, 0.75, delta=0.15)
        self.assertAlmostEqual(kernel / total, 0.25, delta=0.15)

        handled = [stack for stack in stacks_of(window, "s-signal") if "on_signal" in stack["frames"]]
        self.assertEqual(count(handled, "raise_signals"), 20)
        self.assertEqual(count(stacks_of(window, "s-fork"), "nap_in_children", "child"), 20)

    def test_a_softirq_has_no_frames_of_the_task_that_it_broke_in_on(self):
        (self.scratch / "send.py").write_text(SEND_TO_ITSELF)
        window = self.window("--stacks", "-w", f"{sys.executable} send.py")
        samples = stacks_of(window, "NET_RX", "cpu_stacks")
        own = [stack for stack in samples if stack["frames"][-1] in ("handle_softirqs", "__do_softirq")]
        self.assertTrue(own, samples)
        self.assertEqual(own, samples)

    def test_a_program_that_was_running_already_and_is_deleted(self):
        self.build("sleeper")
        process = self.start(["./sleeper", "sleep", "600"])
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == 2, "its thread")
        (self.scratch / "sleeper").unlink()
        for window in self.windows("--stacks", "-t0.3", "-i2"):
            (row,) = [row for row in window["consumers"] if row["pid"] == process.pid]
            self.assertGreater(count(row["stacks"], "poll_mixer", "fast"), 10)
            self.assertAlmostEqual(sum(stack["count"] for stack in row["stacks"]),
                                   row["activations"], delta=2)

    def test_other_ways_to_build(self):
        self.build("fixed", "-O2 -g -no-pie")
        self.build("static", "-O2 -g -static")
        self.build("packed", "-O2 -gdwarf-4 -gz -fno-asynchronous-unwind-tables")
        self.build("split")
        self.shell("objcopy --only-keep-debug split split.debug && chmod a+rx . && "
                   "objcopy --strip-all --add-gnu-debuglink=split.debug split")
        names = ["fixed", "static", "packed", "split"]
        if shutil.which("clang"):
            self.build("by-clang", compiler="clang")
            names.append("by-clang")
        window = self.window("--stacks", "-w", "".join(f"./{name} fork 1;" for name in names))
        for name in names:
            with self.subTest(name):
                stacks = [stack for stack in stacks_of(window, name) if "main" in stack["frames"]]
                self.assertEqual(count(stacks, "nap_in_children", "child"), 20)

    @needs_program("g++")
    def test_lambdas_local_classes_and_rusts_names(self):
        (self.scratch / "local.cc").write_text(LOCAL_CODE)
        self.shell("chmod a+rx . && g++ -O2 -g -fno-ipa-icf -o whole local.cc && "
                   "g++ -O2 -g -fno-ipa-icf -gsplit-dwarf -o split local.cc")
        window = self.window("--stacks", "-w", "./whole; ./split")
        for name in "whole", "split":
            callers = {int(stack["sources"][2].split(":")[1]): stack["frames"][2]
                       for stack in stacks_of(window, name) if stack["frames"][1:2] == ["nap()"]}
            self.assertEqual(sorted(callers), [5, 6, 8, 9], name)
            self.assertEqual((callers[5], callers[6]), ("net::older", "newer"))

    def test_stripped_damaged_and_stalling_files_give_addresses(self):
        self.build("whole")
        self.shell("strip -o stripped whole && touch stall.debug && chmod a+rx . && "
                   "objcopy --strip-debug --add-gnu-debuglink=stall.debug whole stalling && "
                   "rm stall.debug && mkfifo -m 666 stall.debug && cp whole replaced")
        whole = (self.scratch / "whole").read_bytes()
        parts = {name: (int(start, 16), int(size, 16)) for name, start, size in re.findall(
            r"\] (\.(?:debug_\w+|eh_frame\w*|\w*tab)) +\w+ +\w+ (\w+) (\w+)", self.shell("readelf -SW whole"))}
        table = int.from_bytes(whole[40:48], "little")
        parts["sections"] = table, len(whole) - table
        chance = random.Random(1)
        damaged = {"cut": whole[:parts[".debug_info"][0] + 100]}
        for number, (start, size) in enumerate(parts.values()):
            data = damaged[f"damaged{number}"] = bytearray(whole)
            for _ in range(1 + size // 8):
                data[start + chance.randrange(size)] = chance.randrange(256)
        for name, data in damaged.items():
            (self.scratch / name).write_bytes(data)
            (self.scratch / name).chmod(0o755)

        names = [*damaged, "stripped", "stalling", "replaced", "whole"]
        window = self.window("--stacks", "-w", "".join(f"./{name} signal 1;" for name in names) +
                             "cat /bin/ls >replaced")
        for name in names:
            with self.subTest(name):
                naps = [stack for stack in stacks_of(window, name) if len(stack["frames"]) > 1 and
                        "poll" in stack["frames"][0]]
                self.assertEqual(sum(stack["count"] for stack in naps), 20)
                if name in ("stripped", "replaced"):
                    self.assertRegex(naps[0]["frames"][1], rf"^{name}\+0x[0-9a-f]+$")
                if name == "stripped":
                    offset = naps[0]["frames"][1].split("+")[1]
                    self.assertEqual(self.shell(f"addr2line -fe whole {offset}").split()[0], "on_signal")
                if name in ("stalling", "whole"):
                    self.assertEqual(naps[0]["frames"][1], "on_signal")
                    self.assertEqual(naps[0]["sources"][1] is None, name == "stalling")
        self.assertIn("unreadable_code", notes(window))

    def test_only_an_unprivileged_child_loads_libdw(self):
        self.waketop("--text=none", "-w", "cp /proc/$PPID/maps maps")
        self.assertNotIn("libdw", (self.scratch / "maps").read_text())
        process = self.start(self.command("--stacks", "--json=out", "-q"))

        def reader():
            return [child for child in Path("/proc").glob("[0-9]*") if re.search(
                rf"(?s)^Name:\twaketop-elf.*PPid:\t{process.pid}\n.*Uid:(\t65534){{4}}", status(child))]

        def status(child):
            try:
                return (child / "status").read_text(errors="replace")
            except OSError:
                return ""

        (child,) = wait_until(reader, "the reader")
        self.assertIn("libdw", (child / "maps").read_text())
        self.assertNotIn("libdw", Path(f"/proc/{process.pid}/maps").read_text())
        process.kill()
        wait_until(lambda: not re.search("State:\t[^Z]", status(child)), "the reader to end")
