#!/usr/bin/env python3
"""Idle residency from a trace's text, worked out with nothing of waketop's: residency.py FILE."""
import re
import sys
from collections import Counter

EVENT = re.compile(r"\[(\d+)\].*? (\d+)\.(\d+): +(?:\w+:)?(\w+): *(.*)")
EXIT = 4294967295


def residency(text: str) -> dict[tuple[int, int], float]:
    """Seconds by CPU and state. A sleep that has not ended lasts until the trace's last event."""
    totals: Counter[tuple[int, int]] = Counter()
    asleep: dict[int, tuple[int, int]] = {}
    now = 0

    def wake(cpu: int) -> None:
        if cpu in asleep:
            state, since = asleep.pop(cpu)
            totals[cpu, state] += now - since

    for cpu, whole, fraction, name, rest in EVENT.findall(text):
        now = int(whole + fraction.ljust(9, "0"))
        if name in ("cpu_idle", "power_start", "power_end"):
            fields = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", rest)}
            target = fields.get("cpu_id", int(cpu))
            wake(target)
            if fields.get("state", EXIT) != EXIT:
                asleep[target] = fields["state"], now
    for cpu in list(asleep):
        wake(cpu)
    return {key: ns / 1e9 for key, ns in totals.items()}


if __name__ == "__main__":
    with open(sys.argv[1], errors="replace") as file:
        for (number, index), seconds in sorted(residency(file.read()).items()):
            print(f"CPU {number} state {index}: {seconds:.9f} s")
