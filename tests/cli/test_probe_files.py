"""What --event and --probe say before they need the kernel."""
import os
import subprocess
import unittest

from harness import BUILD, SOURCE, Case, needs_program

EXAMPLE = BUILD / "examples/phases"


class Options(Case):
    def test_wrong_usage(self):
        for words, cure in [(["--event=sched_switch"], "SYSTEM:NAME"), (["--event=a:b,c:d"], "once for each"),
                            (["--probe=./a"], "FILE:PROVIDER:NAME"), (["--probe=./a::b"], "FILE:PROVIDER:NAME"),
                            (["--event=a:b", "--source=counters"], "leave out --source"),
                            (["--probe=a:b:c", "--replay=tape"], "leave out --probe")]:
            self.assertIn(cure, self.waketop(*words, status=2).stderr)


@unittest.skipUnless(EXAMPLE.exists(), "sys/sdt.h or libelf is not installed")
class Files(Case):
    def refusal(self, name, contents=None, probes="*:*"):
        if contents is not None:
            (self.scratch / name).write_bytes(contents)
        return self.waketop(f"--probe={name}:{probes}", "-t0.01", status=1).stderr

    def test_each_fault_is_named(self):
        whole = EXAMPLE.read_bytes()
        os.mkfifo(self.scratch / "pipe")
        self.assertIn("No such file", self.refusal("absent"))
        self.assertIn("no regular file", self.refusal("pipe"))
        self.assertIn("no ELF program", self.refusal("empty", b""))
        self.assertIn("interpreter", self.refusal("script", b"#!/bin/sh\n"))
        self.assertIn("cut short", self.refusal("cut", whole[:len(whole) // 2]))
        self.assertIn("another processor", self.refusal("sparc", whole[:18] + b"\2\0" + whole[20:]))
        self.assertIn("has no USDT probes", self.refusal("/bin/true"))
        self.assertRegex(self.refusal("with:colon", whole, "demo:pulled"), "choose from:.* demo:polled")

    @needs_program("objcopy")
    def test_a_probe_is_never_set_on_other_code(self):
        subprocess.run(["objcopy", "--only-keep-debug", EXAMPLE, self.scratch / "debug"], check=True)
        self.assertIn("only debug information", self.refusal("debug"))
        changed = EXAMPLE.read_bytes().replace(b"\x90", b"\x50").replace(b"\x1f\x20\x03\xd5", b"\0" * 4)
        self.assertIn("damaged", self.refusal("changed", changed))

    def test_an_event_takes_one_value_for_each_field(self):
        def compiles(values):
            source = ("#include <waketop/probe.h>\n"
                      "WAKETOP_EVENT_CLASS(p, c, WAKETOP_NUMBER(int, a), WAKETOP_STRING(b));\n"
                      f"WAKETOP_EVENT(p, e, c);\nvoid f(void) {{ WAKETOP_EMIT(p, e, {values}); }}\n")
            return subprocess.run(["cc", "-Werror", "-fsyntax-only", f"-I{SOURCE}/include", "-xc", "-"],
                                  input=source, text=True, capture_output=True).returncode == 0

        self.assertEqual([compiles(values) for values in ('1, "x"', "1", '1, "x", 2', '"x", 1')],
                         [True, False, False, False])
