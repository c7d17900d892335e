"""Devices from a captured tree, through the whole program."""
from harness import Case, needs_data, write_tree

USB = "/sys/bus/usb/devices/1-1"


class Devices(Case):
    def tree(self, files):
        return write_tree(self.scratch / "tree", {"/sys/devices/system/cpu/online": "0", **files})

    def test_a_name_stays_text_and_a_still_counter_is_no_share(self):
        tree = self.tree({f"{USB}/product": b"Pad\x1b[2J\xff\n",
                          f"{USB}/power/runtime_status": "suspended",
                          f"{USB}/power/runtime_active_time": 5,
                          f"{USB}/power/runtime_suspended_time": 900})
        (device,) = self.window("--sysroot", tree, "-t", 0.01)["devices"]
        self.assertEqual((device["name"], device["state"], device["active_percent"]),
                         ("Pad\x1b[2J\ufffd", "asleep", None))
        self.assertIn("Pad\\x1b[2J", self.waketop("--sysroot", tree, "-t", 0.01).stdout)

    def test_pci_devices_are_named(self):
        tree = self.tree({"/sys/bus/pci/devices/0000:01:00.0/vendor": "0x8086",
                          "/sys/bus/pci/devices/0000:01:00.0/device": "0x10d3"})
        (device,) = self.window("--sysroot", tree, "-t", 0.01)["devices"]
        self.assertEqual(device["name"], "Intel Corporation 82574L Gigabit Network Connection")

    @needs_data
    def test_the_fans_and_zones_of_a_captured_machine(self):
        tree = self.unpack_machine("node-exporter-composite")
        window = self.window("--sysroot", tree, "-t", 0.01)
        speeds = [int(file.read_text()) for file in tree.glob("sys/devices/**/fan*_input")]
        self.assertTrue(speeds)
        self.assertCountEqual([d["rpm"] for d in window["devices"] if d["kind"] == "fan"], speeds)
        self.assertEqual([d["celsius"] for d in window["devices"] if d["kind"] == "thermal"],
                         [int((tree / "sys/class/thermal/thermal_zone0/temp").read_text()) / 1000])
