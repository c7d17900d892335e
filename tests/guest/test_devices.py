"""Device stats and findings on the emulated laptop."""
import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios
from pathlib import Path

from harness import BUILD, Case, wait_until

MOUSE = Path("/sys/bus/usb/devices/1-2")
STICK = Path("/sys/bus/usb/devices/2-3")
SMBUS = Path("/sys/bus/pci/devices/0000:00:1f.3")
CPUS = Path("/sys/devices/system/cpu")
BACKLIGHT = Path("/sys/class/backlight/acpi_video0")


def read(path):
    return Path(path).read_text().strip()


def by_id(window):
    return {device["id"]: device for device in window["devices"]}


def by_key(window):
    return {finding["key"]: finding for finding in window["findings"]}


class DeviceCase(Case):
    def set(self, path, value):
        """Change a setting until the test ends."""
        self.addCleanup(Path(path).write_text, read(path))
        Path(path).write_text(str(value))

    def hold(self, node, data=b""):
        """Start a process called "sleep" that has the node open."""
        with open(node, "r+b" if data else "rb", buffering=0) as file:
            if data:
                file.write(data)
            return self.start(["sleep", 300], stdin=file)


class Devices(DeviceCase):
    def test_devices_of_every_kind_and_no_findings_when_idle(self):
        self.set(BACKLIGHT / "brightness", 3)
        holder = self.hold("/dev/nvme0n1")
        window = self.window("-t", 3)
        devices = by_id(window)

        self.assertEqual(window["findings"], [])
        self.assertLessEqual({"backlight", "gpu", "usb", "pci", "sata", "nvme", "audio", "radio",
                              "network", "thermal"}, {d["kind"] for d in devices.values()})
        self.assertEqual({id[4:] for id in devices if id.startswith("pci:")},
                         set(os.listdir("/sys/bus/pci/devices")))
        self.assertNear(devices["backlight:acpi_video0"]["active_percent"],
                        300 / int(read(BACKLIGHT / "max_brightness")), 1e-6)
        self.assertNear(devices["thermal:thermal_zone0"]["celsius"],
                        int(read("/sys/class/thermal/thermal_zone0/temp")) / 1000, 1e-6)
        self.assertIn("Mouse", devices["usb:1-2"]["name"])
        self.assertEqual(devices["usb:1-2"]["driver"], "usbhid")
        self.assertIn("82574L", devices[devices["net:eth0"]["part_of"]]["name"])
        self.assertRegex(devices["net:wlan0"]["policy"], "^power_save o")
        self.assertEqual([(h["pid"], h["name"]) for h in devices["disk:nvme0n1"]["holders"]],
                         [(holder.pid, "sleep")])

    def test_devices_count_the_disk_requests_of_a_workload(self):
        window = self.window("-w", "dd if=/dev/nvme0n1 of=/dev/null bs=4k count=200 iflag=direct")
        disk = by_id(window)["disk:nvme0n1"]
        self.assertNear(disk["operations_per_second"] * window["seconds"], 200, 0.01)

    def test_devices_come_and_go(self):
        interface = Path("/sys/class/net/eth1")
        card = (interface / "device").resolve()
        driver = (card / "driver").resolve()
        self.addCleanup(lambda: interface.exists() or (driver / "bind").write_text(card.name))
        waketop = self.start(self.command("--json=-", "-t", 0.3, "-i", 200), stdout=subprocess.PIPE)

        def is_listed():
            return "net:eth1" in by_id(json.loads(waketop.stdout.readline()))

        self.assertTrue(is_listed())
        (driver / "unbind").write_text(card.name)
        wait_until(lambda: not is_listed(), "the interface to go")
        (driver / "bind").write_text(card.name)
        wait_until(is_listed, "the interface to return")

    def test_devices_that_swap_names_are_not_confused(self):
        def link(*arguments):
            subprocess.run(["busybox", "ip", "link", "set", *arguments], check=True)

        def swap():
            for old, new in [("eth0", "spare"), ("eth1", "eth0"), ("spare", "eth1")]:
                link(old, "name", new)

        def is_up(name):
            return by_id(json.loads(waketop.stdout.readline())).get(f"net:{name}", {}).get("active_percent") == 100

        waketop = self.start(self.command("--json=-", "-t", 0.2, "-i", 200), stdout=subprocess.PIPE)
        # By now it keeps their files open.
        self.assertEqual([is_up("eth0") for _ in range(3)], [False] * 3)
        swap()
        self.addCleanup(swap)
        link("eth0", "up")
        self.addCleanup(link, "eth0", "down")
        wait_until(lambda: is_up("eth0"), "the renamed interface to be up")
        self.assertFalse(is_up("eth1"))


class LeavesNoTrace(DeviceCase):
    def strace(self):
        return ["strace", "-f", "--seccomp-bpf", "-y", "-e", "trace=open,openat,openat2,creat",
                "-o", self.scratch / "opens"]

    def assertOnlyReads(self):
        opens = [line for line in read(self.scratch / "opens").split("\n")
                 if re.search(r'["<]/(sys|proc|dev/cpu)', line)]
        self.assertTrue(any("runtime_status" in line for line in opens))
        self.assertEqual([line for line in opens
                          if re.search(r'O_WRONLY|O_RDWR|creat\(|/config"|current_link', line)], [])

    def test_devices_report_opens_nothing_for_writing(self):
        self.waketop("-t", 0.5, "--json=a.json", "--markdown=a.md", prefix=self.strace())
        self.assertEqual(json.loads(read(self.scratch / "a.json"))["source"], "perf")
        self.assertOnlyReads()

    def test_devices_stay_suspended_under_every_tab(self):
        sleepers = [MOUSE, Path("/sys/block/sda/device"), Path("/sys/block/sdb/device"), STICK, SMBUS]
        for device in sleepers:
            self.set(device / "power/autosuspend_delay_ms", 100)
            self.set(device / "power/control", "auto")
        wait_until(lambda: all(read(d / "power/runtime_status") == "suspended" for d in sleepers),
                   "the devices to suspend")
        before = [read(device / "power/runtime_active_time") for device in sleepers]

        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 60, 160, 0, 0))
        screen = self.start([*self.strace(), *self.command("-t", 0.5)], stdin=theirs, stdout=theirs,
                            env={**os.environ, "TERM": "xterm"})
        self.addCleanup(os.close, theirs)
        shown = bytearray()

        def has_shown(text):
            while select.select([ours], [], [], 0)[0]:
                shown.extend(os.read(ours, 65536))
            return text in shown

        def refreshes():
            has_shown(b"")
            return read(self.scratch / "opens").count('"/dev/cpu_dma_latency"')

        wait_until(lambda: has_shown(b"Device stats"), "the screen")
        for _ in range(8):
            seen = refreshes()
            os.write(ours, b"\t")
            wait_until(lambda: refreshes() > seen, "a refresh")
        os.write(ours, b"q")
        wait_until(lambda: has_shown(b"") and screen.poll() is not None, "it to quit")

        self.assertEqual(screen.returncode, 0)
        self.assertIn(b"asleep", shown)
        self.assertEqual([read(device / "power/runtime_active_time") for device in sleepers], before)
        self.assertOnlyReads()


class Findings(DeviceCase):
    def start_poller(self):
        poller = self.start([BUILD / "tests/support/load", "--name", "poller", "nanosleep", 1000, 300])
        wait_until(lambda: read(f"/proc/{poller.pid}/comm") == "poller", "the poller")
        return poller

    def test_findings_name_a_poller_and_then_a_latency_holder_too(self):
        poller = self.start_poller()
        finding = by_key(self.window("-t", 1.5))["polling"]
        self.assertEqual(finding["title"], f"poller (PID {poller.pid}) polls.")

        holder = self.hold("/dev/cpu_dma_latency", struct.pack("i", 0))
        window = self.window("-t", 1.5)
        findings = by_key(window)
        self.assertEqual(window["cpu_limits"]["latency_seconds"], 0)
        self.assertIn(f"sleep (PID {holder.pid})", findings["latency-request"]["title"])
        self.assertEqual(findings["polling"]["pid"], poller.pid)

    def test_findings_name_limits_and_a_device_held_awake(self):
        self.set(MOUSE / "power/control", "auto")
        self.set(CPUS / "cpu0/cpuidle/state3/disable", 1)
        self.set(CPUS / "cpu1/power/pm_qos_resume_latency_us", "n/a")
        holder = self.hold(f"/dev/bus/usb/001/{int(read(MOUSE / 'devnum')):03}")
        findings = by_key(self.window("-t", 15.1))

        self.assertEqual(set(findings),
                         {"device-held-awake", "idle-state-disabled", "cpu-latency-limit"})
        self.assertEqual(findings["device-held-awake"]["device"], "usb:1-2")
        self.assertEqual(findings["device-held-awake"]["pid"], holder.pid)
        self.assertIn("C3", findings["idle-state-disabled"]["evidence"])
        self.assertIn("/cpu1/", findings["cpu-latency-limit"]["advice"])
