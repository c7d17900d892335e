"""The CPUs of real machines, from their captured trees."""
import csv
import gzip

from harness import DATA, Case, needs_data


@needs_data
class Machines(Case):
    def read(self, name, shape, subroot=""):
        """`shape` is the number of packages, cores and CPUs."""
        tree = self.unpack_machine(name) / subroot
        window = self.window("--sysroot", tree, "--time", 0.05)
        self.assertEqual(tuple(len(window[key]) for key in ["packages", "cores", "cpus"]), shape)
        # Nothing moves in a copy, so nothing is known.
        self.assertIsNone(window["wakeups"])
        for cpu in window["cpus"]:
            self.assertIsNone(cpu["awake_seconds"])
        return window

    def assertTypes(self, window, types):
        self.assertEqual([cpu["type"] for cpu in window["cpus"]], types)

    def test_alder_lake(self):
        window = self.read("intel-alderlake-pair", (1, 12, 16), "before")
        self.assertTypes(window, ["P-core"] * 8 + ["E-core"] * 8)
        self.assertEqual([len(core["cpus"]) for core in window["cores"]], [2] * 4 + [1] * 8)

    def test_lunar_lake(self):
        window = self.read("intel-lunarlake", (1, 8, 8))
        self.assertTypes(window, ["P-core"] * 4 + ["E-core"] * 4)
        self.assertEqual([state["name"] for state in window["cpus"][0]["idle"]],
                         ["POLL", "C1_ACPI", "C2_ACPI", "C3_ACPI"])
        self.assertEqual(window["machine"]["idle_driver"], "intel_idle")

    def test_epyc(self):
        window = self.read("amd-epyc7451-2s", (2, 48, 96))
        self.assertTypes(window, [None] * 96)
        self.assertEqual([core["cpus"] for core in window["cores"]],
                         [[cpu, cpu + 48] for cpu in range(48)])
        self.assertEqual(window["machine"]["cpu_model"], "AMD EPYC 7451 24-Core Processor")

    def test_arm(self):
        window = self.read("arm-a510-a710-a715-x3", (3, 8, 8))
        self.assertTypes(window, ["Cortex-A510"] * 3 + ["Cortex-A715"] * 2 + ["Cortex-A710"] * 2
                         + ["Cortex-X3"])
        self.assertNear(window["cpus"][0]["capacity_percent"], 100 * 280 / 1024, 0.001)
        self.assertFalse(window["cpus"][0]["idle"][0]["polling"])

    def test_absent_cpus_are_left_out(self):
        window = self.read("intel-dell-e4310", (1, 2, 4))
        self.assertEqual([core["cpus"] for core in window["cores"]], [[0, 2], [1, 3]])
        self.assertEqual(window["machine"]["idle_governor"], "menu")

    def test_power9(self):
        window = self.read("power9-sparse", (2, 8, 32))
        self.assertEqual({package["package"]: package["cpus"] for package in window["packages"]},
                         {0: list(range(16)), 8: list(range(88, 104))})

    def test_a_tree_without_cpus(self):
        self.read("node-exporter-composite", (0, 0, 0))

    def test_alder_lake_agrees_with_turbostat(self):
        pair = self.unpack_machine("intel-alderlake-pair")
        before, after = (sum(int((name.parent / "usage").read_text())
                             for name in (pair / side).glob("sys/devices/system/cpu/*/cpuidle/*/name")
                             if name.read_text() == "C10\n") for side in ("before", "after"))
        swap = f"cd {pair} && mv before/sys old && mv after/sys before/sys"
        window = self.window("--sysroot", pair / "before", "--workload", swap)
        with gzip.open(DATA / "power/adl0-turbostat.txt.gz", "rt") as log:
            lines = [line for line in log if line.startswith("Time_Of_Day") or line.count("\t") > 9]
        totals = [row for row in csv.DictReader(lines, delimiter="\t") if row["CPU"] == "-"]
        states = [state for cpu in window["cpus"] for state in cpu["idle"]]
        deepest = [state for state in states if state["name"] == "C10"]

        # The two readings lie outside turbostat's two minutes, and take in its start and end.
        self.assertEqual(sum(state["entries"] for state in deepest), after - before)
        self.assertGreater(after - before, sum(int(row["C10"]) for row in totals))
        self.assertNear(100 * sum(state["sleep_seconds"] for state in deepest)
                        / sum(state["sleep_seconds"] for state in states),
                        sum(float(row["C10%"]) for row in totals) / len(totals), 0.005)
        for cpu in window["cpus"]:
            self.assertGreaterEqual(cpu["awake_seconds"], 0)
            self.assertNear(cpu["awake_seconds"] + sum(state["seconds"] for state in cpu["idle"]),
                            window["seconds"], 0.001)
