"""The rules of blame on the guest's kernels. Its CPUs take turns, so only counts are exact."""
import json
import shlex

from harness import BUILD, SOURCES, Case

LOAD = BUILD / "tests/support/load"


class Blame(Case):
    def test_a_chain_is_charged_to_its_head(self):
        """Each source's run is the workload of the next, so that all see the same load."""
        workload = f"{LOAD} --name a --cpu 0 --other-cpu 1 chain 20 3 >count"
        for source in SOURCES:
            arguments = [f"--source={source}", f"--json={source}.json", "-w", workload]
            workload = shlex.join(self.command(*arguments))
        self.waketop(*arguments)
        count = int((self.scratch / "count").read_text())
        figures = [self.check_chain(json.loads((self.scratch / f"{source}.json").read_text()), count)
                   for source in SOURCES]
        print(f"{figures} ", end="")
        for first, last in zip(figures[0], figures[-1]):
            self.assertLessEqual(abs(first - last), max(0.02 * first, 2))

    def check_chain(self, window, count):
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
        return [rows[name][key] for name in ("a", "a-b", "a-c")
                for key in ("activations", "wakeups", "caused_wakeups")]
