"""What waketop itself does, as the kernel counts it. How long that takes is in tests/bench."""
import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from harness import SOURCES, Case, needs_root, wait_until


def asleep(pid):
    return ") S " in Path(f"/proc/{pid}/stat").read_text()


def kernel_totals(pid):
    """Seconds on a CPU, and times that it slept, once it sleeps."""
    wait_until(lambda: asleep(pid), "waketop to sleep")
    status = Path(f"/proc/{pid}/status").read_text()
    return (int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9,
            int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0]))


@needs_root
class OwnCost(Case):
    def test_it_has_a_row_like_any_other_process(self):
        for source in SOURCES:
            run = self.start(self.command(f"--source={source}", "--json=-", "-t0.15", "-i99"),
                             stdout=subprocess.PIPE)
            for _ in range(3):
                run.stdout.readline()
            before = kernel_totals(run.pid)
            rows = [row for _ in range(8) for row in json.loads(run.stdout.readline())["consumers"]
                    if row["pid"] == run.pid]
            seconds, sleeps = (new - old for new, old in zip(kernel_totals(run.pid), before))
            run.kill()

            self.assertEqual([row["name"] for row in rows], ["waketop"] * 8)
            self.assertLessEqual(abs(sum(row["activations"] for row in rows) - sleeps), 2)
            # The work of a window falls in the next, so the two spans are one window apart.
            self.assertNear(sum(row["cpu_seconds"] for row in rows), seconds, 0.4, source)

    def test_a_refresh_is_sent_whole_and_its_files_stay_open(self):
        terminal, inside = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, inside)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        run = self.start(self.command("-t0.1"), stdin=inside, stdout=inside,
                         env={**os.environ, "TERM": "xterm-256color"})

        def writes_after(seconds):
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                if select.select([terminal], [], [], left)[0]:
                    os.read(terminal, 65536)
            return int(Path(f"/proc/{run.pid}/io").read_text().split("syscw:")[1].split()[0])

        def kept():
            return subprocess.run(["ls", "-l", f"/proc/{run.pid}/fd"], capture_output=True, text=True).stdout

        wait_until(lambda: writes_after(0.1) and "/sys/devices/system/cpu/online" in kept(), "a refresh")
        before = writes_after(0.2)
        self.assertIn(writes_after(0.5) - before, range(1, 6 * 3))
