"""What a program opened under /sys and /proc, as strace saw it."""
import re
from pathlib import Path

TRACE_OPENS = ["strace", "-f", "--seccomp-bpf", "-y", "-e", "trace=open,openat,openat2,creat"]


def system_files(log):
    """Those opened for writing, in order, and the calls whose reading would wake a PCI device."""
    calls = [line for line in Path(log).read_text().split("\n")
             if re.search(r'["<]/(sys|proc|dev/cpu)', line)]
    assert any("runtime_status" in call for call in calls), "strace saw no device being read"
    return {"written": [call.split('"')[1] for call in calls
                        if re.search(r"O_WRONLY|O_RDWR|creat\(", call)],
            "waking": [call for call in calls if re.search(r'/config"|current_link', call)]}
