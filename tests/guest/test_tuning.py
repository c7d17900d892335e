"""Tuning and undoing, on the emulated laptop. Every test leaves the settings as it found them."""
import json
import re
import subprocess
from glob import glob
from pathlib import Path

from harness import GUEST_KERNEL, SOURCE, Case, needs_program, wait_until

KEYBOARD, MOUSE, STICK = (Path(f"/sys/bus/usb/devices/{port}/power/control")
                          for port in ["1-1", "1-2", "2-3"])
WRITEBACK = Path("/proc/sys/vm/dirty_writeback_centisecs")
NIC = Path("/sys/class/net/eth1/device/power")
FILES = [Path(name) for pattern in [
    "/sys/bus/pci/devices/*/power/control", "/sys/bus/pci/devices/*/ata*/power/control",
    "/sys/bus/usb/devices/*/power/control", "/sys/bus/i2c/devices/*/device/power/control",
    "/sys/block/*/device/power/control", "/sys/bus/usb/devices/*/power/wakeup",
    "/sys/class/scsi_host/*/link_power_management_policy", "/sys/class/graphics/fbcon/cursor_blink",
    "/sys/module/snd_hda_intel/parameters/power_save", "/proc/sys/kernel/nmi_watchdog",
    "/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs", str(WRITEBACK),
] for name in glob(pattern)]
# What other tools say of each netlink setting, and how they set it.
NETLINK = {
    "wlan0": ("iw dev wlan0 get power_save", "iw dev wlan0 set power_save"),
    "wlan1": ("iw dev wlan1 get power_save", "iw dev wlan1 set power_save"),
    "eth1": ("ethtool eth1", "ethtool -s eth1 wol"),
}


def run(*command):
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          capture_output=True).stdout


def value(key):
    if key in NETLINK:
        return re.search(r"(?:Power save|\tWake-on): (\w+)", run(*NETLINK[key][0].split()))[1]
    return key.read_text().strip()


def settings():
    return {key: value(key) for key in [*NETLINK, *FILES]}


def restore(wanted):
    for key, now in settings().items():
        if now != wanted[key]:
            if key in NETLINK:
                run(*NETLINK[key][1].split(), wanted[key])
            else:
                key.write_text(wanted[key])


def changed(before, after):
    return {key: after[key] for key in before if before[key] != after[key]}


class Tuning(Case):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.first = settings()
        self.addCleanup(restore, dict(self.first))
        self.journal = self.scratch / "state/journal.json"

    def command(self, *arguments):
        return super().command(f"--state-dir={self.scratch}/state", *arguments)

    def tune(self, *arguments, **options):
        return self.waketop("--auto-tune", "--config=/dev/null", *arguments, **options)

    def turn_on_wake_on_lan(self):
        run("ethtool", "-s", "eth1", "wol", "g")
        self.first["eth1"] = "g"

    def assertAsAtFirst(self):
        self.assertEqual(changed(self.first, settings()), {})

    @needs_program("powertop")
    def test_tunes_all_that_powertop_does_but_input_devices(self):
        self.turn_on_wake_on_lan()
        log = self.tune().stdout
        ours = settings()
        self.assertEqual([ours[key] for key in NETLINK], ["on", "on", "d"])
        self.assertRegex(log, r"skipped +usb:\S+@1-1: .*input")
        if GUEST_KERNEL == "6.12":
            self.assertRegex(log, "failed +sata:host0: the kernel refused .*not supported")
        else:
            self.assertRegex(log, "changed +sata:host0: max_performance -> med_power_with_dipm")

        self.tune()
        self.waketop("--undo")
        self.assertAsAtFirst()

        run("powertop", "--auto-tune")
        theirs = changed(self.first, settings())
        self.assertGreater(len(theirs), 20)
        # PowerTOP also sets the audio timeout to 1 where it is 10, which is already good.
        self.assertEqual({key for key in theirs if ours[key] != theirs[key]
                          and key.name != "power_save"}, {KEYBOARD, MOUSE})

    def test_the_dump_changes_nothing_and_its_script_does_the_same(self):
        self.turn_on_wake_on_lan()
        script = self.waketop("--auto-tune-dump", "--config=/dev/null", "--include=input").stdout
        self.assertAsAtFirst()
        self.assertFalse(self.journal.parent.exists())
        self.tune("--include=input")
        tuned = settings()
        self.assertEqual(tuned[KEYBOARD], "auto")
        self.waketop("--undo")
        subprocess.run(["sh"], input=script, text=True, capture_output=True)
        self.assertEqual(changed(tuned, settings()), {})

    def killed(self, call, number, *arguments):
        """Whether waketop got as far as that system call, and was killed on entering it."""
        done = subprocess.run(
            ["strace", "-o", "/dev/null", "-e", f"trace={call}", "-e",
             f"inject={call}:signal=KILL:when={number}", *self.command(*arguments)],
            capture_output=True)
        self.assertIn(done.returncode, [0, -9], done.stderr)
        return done.returncode != 0

    @needs_program("strace")
    def test_undo_after_a_kill_at_each_write(self):
        # Few settings keep this short: each step of the journal, and each kind of write.
        tune = ["--auto-tune", "--config=/dev/null", "-q",
                "--exclude=pci,ata,disk,sata,wlan1,cursor-blink,khugepaged"]
        kills = 0
        for call in ["write", "renameat"]:
            number = 1
            while self.killed(call, number, *tune):
                self.waketop("--undo")
                self.assertEqual([value(key) for key in [WRITEBACK, STICK, "wlan0"]],
                                 [self.first[key] for key in [WRITEBACK, STICK, "wlan0"]])
                number += 1
                kills += 1
            self.assertEqual(value(STICK), "auto")
            self.assertTrue(self.killed("write", 2, "--undo"))
            self.waketop("--undo")
        self.assertGreaterEqual(kills, 6)
        self.assertAsAtFirst()

    def test_undo_leaves_a_third_value_and_a_device_that_came_back(self):
        port = Path("/sys/bus/usb/devices/usb1/authorized")
        self.tune("--include=input", "--exclude=pci,ata,sata")
        WRITEBACK.write_text("777")
        port.write_text("0")
        port.write_text("1")
        wait_until(lambda: KEYBOARD.exists() and MOUSE.exists() and
                   glob("/sys/bus/usb/devices/1-2:1.0/*/input"), "the keyboard and the mouse")
        MOUSE.write_text("auto")
        log = self.waketop("--undo").stdout
        self.assertRegex(log, "left +kernel:writeback: .*777")
        self.assertRegex(log, r"left +usb:\S+@1-2: .*replaced")
        self.assertEqual(changed(self.first, settings()), {WRITEBACK: "777", MOUSE: "auto"})

    def test_a_version_1_journal_is_undone_only_in_its_own_boot(self):
        sample = json.loads((SOURCE / "tests/samples/journal-1.json").read_text())
        this_boot = value(Path("/proc/sys/kernel/random/boot_id"))
        self.journal.parent.mkdir()
        WRITEBACK.write_text("1500")
        for boot, expected in [(sample["boot_id"], "1500"), (this_boot, "700")]:
            self.journal.touch(0o600)
            self.journal.write_text(json.dumps({**sample, "boot_id": boot}))
            self.waketop("--undo")
            self.assertEqual(value(WRITEBACK), expected)

    def test_a_bad_config_tunes_nothing(self):
        (self.scratch / "conf").write_text("exclude = usb\nexclde = pci\n")
        self.assertIn("line 2", self.tune("--config=conf", status=2).stderr)
        self.assertAsAtFirst()

    @needs_program("strace")
    def test_measuring_writes_nothing_and_wakes_no_network_card(self):
        (NIC / "control").write_text("auto")
        STICK.write_text("auto")
        self.waketop("--json=/dev/null", "--time=0.1", "--iteration=2", "--source=counters", prefix=[
            "strace", "-f", "-o", "calls", "-e", "trace=open,openat,openat2,sendmsg"])
        calls = (self.scratch / "calls").read_text()
        self.assertIn("dirty_writeback_centisecs", calls)
        self.assertEqual(re.findall(r'"/(?:sys|proc)/.*O_(?:WRONLY|RDWR).*', calls), [])
        self.assertFalse(self.journal.parent.exists())

    @needs_program("tmux")
    def test_enter_toggles_through_the_journal(self):
        def tmux(*words):
            return run("tmux", "-S", self.scratch / "tmux", "-f", "/dev/null", *words)

        def shows(text):
            wait_until(lambda: text in tmux("capture-pane", "-p"), text)

        def pick(text, then):
            tmux("send-keys", "/", text, "Enter")
            tmux("send-keys", "Enter")
            shows(then)

        WRITEBACK.write_text("6000")
        self.first[WRITEBACK] = "6000"
        tmux("new-session", "-d", "-x", "160", "-y", "40",
             *self.command("--source=counters", "--time=30"))
        self.addCleanup(tmux, "kill-server")
        shows("WakeUp")
        tmux("send-keys", "BTab")
        shows("What may wake")
        pick("Mouse", "disabled -> enabled")
        self.assertEqual(value(MOUSE.with_name("wakeup")), "enabled")
        tmux("send-keys", "BTab")
        pick("writebacks", "6000 -> 500")
        tmux("send-keys", "Enter")
        shows("500 -> 6000")
        self.waketop("--undo")
        self.assertAsAtFirst()
