"""The rules of blame on the guest's kernels. Its CPUs take turns, so only counts are exact."""
from harness import BUILD, Case

LOAD = BUILD / "tests/support/load"


class Blame(Case):
    def test_a_chain_is_charged_to_its_head(self):
        window = self.window("-w", f"{LOAD} --name a --cpu 0 --other-cpu 1 chain 20 3 >count")
        count = int((self.scratch / "count").read_text())
        rows = {row["name"]: row for row in window["consumers"]}
        self.assertEqual(window["notes"], [])
        self.assertEqual(window["lost_events"], 0)
        for column in ("wakeups", "caused_wakeups"):
            self.assertEqual(sum(row[column] for row in window["consumers"]), window["wakeups"])
        self.assertNear(rows["a-c"]["activations"], count, 0.15)
        downstream = sum(rows[name]["wakeups"] for name in ("a", "a-b", "a-c"))
        self.assertGreater(downstream, count)
        self.assertGreater(rows["a"]["caused_wakeups"], 0.7 * downstream)
        self.assertIn("timer", [row["kind"] for name, row in rows.items() if name.startswith("tick_")])
