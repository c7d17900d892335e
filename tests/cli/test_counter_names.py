"""Counters by name, on a PMU that libpfm4 is told to assume."""
import os
import platform
import re
import unittest

from harness import BUILD, Case

SKYLAKE = {**os.environ, "LIBPFM_FORCE_PMU": "skl"}


@unittest.skipUnless("#define HAVE_PFM 1" in (BUILD / "config.h").read_text(), "built without libpfm4")
@unittest.skipUnless(platform.machine() == "x86_64", "Skylake's tables are only in x86 builds")
class CounterNames(Case):
    def test_masks_are_listed_and_encode_as_in_intels_tables(self):
        lines = self.waketop("--list-events=l2_rqsts:", env=SKYLAKE).stdout.splitlines()[1:]
        rows = [re.fullmatch(r"  (\S+) +(0x\w+)  (\S.*)", line) for line in lines]
        configs = {row[1]: int(row[2], 16) for row in rows}
        # Event 24H, with unit mask 3FH and 21H.
        self.assertEqual(configs["L2_RQSTS:MISS"], 0x3F24)
        self.assertEqual(configs["L2_RQSTS:DEMAND_DATA_RD_MISS"], 0x2124)
        self.assertEqual(len({row.start(3) for row in rows}), 1)

    def test_a_wrong_mask_lists_the_right_ones(self):
        for name in ("l2_rqsts:mis", "skl::L2_RQSTS.mis"):
            message = self.waketop(f"--counter={name}", status=1, env=SKYLAKE).stderr
            self.assertIn("unit mask", message)
            self.assertIn("DEMAND_DATA_RD_MISS, ", message)

    def test_other_mistakes(self):
        for arguments, status, cause in [
            (["--counter=nonesuch"], 1, "--list-events"),
            (["--counter=page-faults:x"], 1, "takes none"),
            (["--counter=page-faults,cs"], 2, "once for each"),
            (["--counter=cs"] * 9, 2, "8"),
            (["--counter=cs", "--source=counters"], 2, "tracing"),
            (["--counter=cs", "--replay=x"], 2, "--counter"),
            (["--list-events=nonesuch"], 1, "matches"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.waketop(*arguments, status=status).stderr)
