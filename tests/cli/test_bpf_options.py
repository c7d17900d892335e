"""--source=bpf beside options that it cannot serve."""
from harness import Case


class BpfOptions(Case):
    def test_an_option_that_needs_single_events_is_refused_by_name(self):
        for option in ["--record=file", "--timeline=file", "--stacks", "--event=sched:sched_switch",
                       "--probe=/bin/sh:a:b", "--counter=cycles"]:
            done = self.waketop("--source=BPF", option, status=2)
            self.assertIn(f"{option.split('=')[0]} needs single events", done.stderr)
        self.assertEqual(list(self.scratch.iterdir()), [])
