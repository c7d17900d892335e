"""A run on this machine and its replay."""
import os
import shutil
import subprocess

import tape
from harness import BUILD, WAKETOP, Case, needs_program, needs_root

LOAD = BUILD / "tests/support/load"


@needs_root
class Recording(Case):
    def command(self, *arguments):
        return super().command("--state-dir=state", *arguments)

    def assertReplays(self, *options, status=0):
        live = self.waketop("--record=run", "--json=-", *options, status=status).stdout
        self.assertEqual(self.waketop("--replay=run", "--json=-").stdout, live)
        self.assertIn('"consumers":[{', live)

    def test_traced_and_counted_windows_with_tasks_coming_and_going(self):
        self.start([LOAD, "forks", 200, 60], stdout=subprocess.DEVNULL)
        self.assertReplays("--source=perf", "-t0.2", "-i3")
        self.assertReplays("--source=counters", "-t0.2", "-i2", "--sample=0.05")

    def test_a_workload_that_fails(self):
        self.assertReplays(f"--workload={LOAD} chain 100 0.3; exit 7", status=7)

    def test_a_gate_on_the_workload_and_its_timeline(self):
        done = self.waketop(f"--workload={LOAD} --name gated nanosleep 200 0.5", "--record=run",
                            "--timeline=live", "--json=out", "--budget=workload:activation_count<50",
                            "--budget=workload:activation_count<150", status=3)
        self.assertRegex(done.stderr, r"(?s)<50: over budget, at \d+: gated .*<150: within")
        self.waketop("--replay=run", "--timeline=again")
        self.assertEqual((self.scratch / "live").read_text(), (self.scratch / "again").read_text())

    def test_command_lines_only_when_both_runs_ask(self):
        self.start([LOAD, "--name", "x" * 15 + "hunter2", "nanosleep", 100, 60],
                   stdout=subprocess.DEVNULL)
        for options in ([], ["--show-args"]):
            self.window("-t0.2", "--record=run", *options)
            entries = tape.entries((self.scratch / "run").read_bytes())
            self.assertEqual(b"hunter2" in tape.contents(entries), bool(options))
            self.assertEqual("hunter2" in str(self.window("--replay=run", "--show-args")),
                             bool(options))
            self.assertNotIn("hunter2", str(self.window("--replay=run")))

    def test_after_a_crash(self):
        run = self.start(self.command("-t0.1", "-i1000", "--record=run", "--json=-"),
                         stdout=subprocess.PIPE, text=True)
        first = run.stdout.readline() + run.stdout.readline()
        run.kill()
        run.wait()
        done = self.waketop("--replay=run", "--json=-")
        self.assertIn("cut short", done.stderr)
        self.assertTrue(done.stdout.startswith(first))

    @needs_program("setpriv")
    def test_another_user_replays_it_once_it_is_theirs(self):
        live = self.waketop("-t0.1", "--record=run", "--json=-").stdout
        self.scratch.chmod(0o755)
        shutil.copy(WAKETOP, self.scratch)

        def replay():
            return subprocess.run(["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                   "./waketop", "--replay=run", "--json=-"], cwd=self.scratch,
                                  capture_output=True, encoding="utf-8")

        self.assertIn("chown", replay().stderr)
        os.chown(self.scratch / "run", 65534, 65534)
        self.assertEqual(replay().stdout, live)
        self.assertIn("others could read it", self.waketop("--record=run", status=1).stderr)

    def test_another_users_link_is_not_followed(self):
        (self.scratch / "victim").write_text("precious")
        (self.scratch / "run").symlink_to("victim")
        os.lchown(self.scratch / "run", 65534, 65534)
        self.assertIn("symbolic link", self.waketop("--record=run", status=1).stderr)
        self.assertEqual((self.scratch / "victim").read_text(), "precious")
