"""Refuse work that cannot fit in memory, before it starts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each version of Linux's control groups, by the name that /proc gives its controller: the
# file with the limit, and the uses that count. Cached files do not, as they make way.
_GROUP_FILES = {
    "": ("memory.max", ("anon", "shmem")),
    "memory": ("memory.limit_in_bytes", ("total_rss", "total_shmem")),
}


def check_memory(n_bytes: int, work: str, advice: str) -> None:
    """Raise a ValueError that starts with `work` and ends with `advice`, unless `n_bytes` fit."""
    free, where = min(_free_memory())
    if n_bytes > free:
        raise ValueError(
            f"{work} needs about {_amount(n_bytes)} of memory, and {_amount(max(free, 0))} is free "
            f"{where}. {advice}"
        )


def _free_memory() -> Iterator[tuple[int, str]]:
    import psutil

    yield psutil.virtual_memory().available, "on this machine"
    process = psutil.Process()
    if psutil.LINUX:
        used = process.memory_info()
        for kind, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken, "under this process's limit (ulimit)"
    for folder, limit_file, uses in _control_groups():
        with suppress(OSError, ValueError):  # It is hidden, or its limit is "max".
            limit = int((folder / limit_file).read_text())
            stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            taken = sum(int(stat.get(use, 0)) for use in uses)
            yield limit - taken, "under this container's or job's limit"


def _control_groups() -> Iterator[tuple[Path, str, tuple[str, ...]]]:
    """This process's group and all above it. A container sees its own group as the top one."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controller, name = line.split(":", 2)
            if controller in _GROUP_FILES:
                group = Path(name.lstrip("/"))
                for level in (group, *group.parents):
                    yield _ALL_GROUPS / controller / level, *_GROUP_FILES[controller]


def _amount(n_bytes: int) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"
