"""A kernel that refuses to be traced."""
# guest-run: --append lockdown=confidentiality
from harness import Case, needs_bpf


class Lockdown(Case):
    def test_it_shows_counters_and_names_the_cause(self):
        window = self.window("--time=0.2")
        self.assertEqual(window["source"], "counters")
        (note,) = [note["text"] for note in window["notes"] if note["key"] == "not_traced"]
        self.assertIn("lockdown", note)

    @needs_bpf
    def test_the_bpf_source_names_the_cause(self):
        self.assertIn("lockdown", self.waketop("--source=bpf", "--json=-", status=1).stderr)
