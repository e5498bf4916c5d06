import numpy as np
import psutil
import pytest

import fastpqa
from fastpqa._support import memory

MB = 10**6
V1 = "memory.limit_in_bytes", "rss 1\ntotal_cache 9000000\ntotal_rss 3000000\ntotal_shmem 1000000\n"
V2 = "memory.max", "anon 3000000\nfile 9000000\nshmem 1000000\n"


@pytest.mark.parametrize(
    ("own", "limits", "files"),
    [
        ("0::/", {".": 20 * MB}, V2),
        ("0::/job/step", {"job": 20 * MB, "job/step": "max"}, V2),
        ("5:cpu,cpuacct:/\n4:memory:/docker/a:b\n0::/", {"memory": 20 * MB}, V1),
        ("4:memory:/job", {"memory": 2**63 - 4096, "memory/job": 20 * MB}, V1),
    ],
    ids=["container", "batch job", "old container", "old batch job"],
)
def test_the_tightest_control_group_counts(own, limits, files, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path)
    memory.check_memory(17 * MB, "Work", "Do less.")
    (tmp_path / "cgroup").write_text(own)
    for group, limit in limits.items():
        (tmp_path / group).mkdir(exist_ok=True)
        (tmp_path / group / files[0]).write_text(f"{limit}\n")
        (tmp_path / group / "memory.stat").write_text(files[1])
    memory.check_memory(16 * MB, "Work", "Do less.")
    with pytest.raises(ValueError, match=r"^Work .* 17 MB .* 16 MB is free .*container.* Do less"):
        memory.check_memory(17 * MB, "Work", "Do less.")


@pytest.mark.skipif(not psutil.LINUX, reason="other systems do not enforce these limits")
@pytest.mark.parametrize(("name", "use"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_linkage_heeds_the_limits_of_the_process(name, use):
    process, kind = psutil.Process(), getattr(psutil, name)
    before = process.rlimit(kind)
    process.rlimit(kind, (getattr(process.memory_info(), use) + 200 * MB, before[1]))
    try:
        with pytest.raises(ValueError, match=r"6,000 items needs about 306 MB .*ulimit"):
            fastpqa.linkage(np.zeros((6000, 2)), "average")
    finally:
        process.rlimit(kind, before)
