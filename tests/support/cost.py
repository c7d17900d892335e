"""What a command costs, for the benchmarks of replay."""
import resource
import subprocess

ROUNDS = 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(*command: str) -> tuple[float, float]:
    """The least CPU seconds of a few runs, children included, and the most megabytes of a process."""
    runs = []
    for _ in range(ROUNDS):
        start = children_seconds()
        # GNU time, since a child of Python starts out with Python's peak memory.
        done = subprocess.run(["time", "-f", "%M", *command], check=True, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        runs.append((children_seconds() - start, int(done.stderr.split()[-1]) / 1024))
    return min(seconds for seconds, _ in runs), max(megabytes for _, megabytes in runs)
