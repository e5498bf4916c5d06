"""A simulation on disk: a CSV file that only grows, beside a JSON file of its settings."""

import dataclasses
import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from fastpqa._null.options import Options
from fastpqa._studies.simulation.grid import Grid
from fastpqa._studies.simulation.study import COLUMNS, ROW
from fastpqa._support.output import check_outputs, replacing, writing
from fastpqa._support.version import __version__

# See docs/simulation.md.
FORMAT_VERSION = 1
_ROWS_AT_ONCE = 50_000


class Store:
    """A context in which no other run can write to these files."""

    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self.settings_path, self.grid = path, path.with_name(path.name + ".json"), grid
        check_outputs([path, self.settings_path], [])
        if path.suffix.lower() in (".gz", ".h5ad", ".json", ".parquet", ".tsv", ".xlsx"):
            raise ValueError(f"The table is written as plain CSV, so give {path} the suffix .csv.")
        target = path.resolve()
        self._lock = FileLock(target.with_name(f".{target.name}.lock"), blocking=False)
        self._end = 0

    def __enter__(self) -> "Store":
        try:
            self._lock.acquire()
        except Timeout:
            raise ValueError(
                f"Another simulation is writing {self.path}. Wait for it, or choose another file."
            ) from None
        try:
            self.stored = self._read_settings()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure: object) -> None:
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()
        self._lock.release()

    def open(self, options: Options) -> Iterator[np.ndarray]:
        """Start the files, or check that they are from this run. Yields the rows they hold."""
        settings = dataclasses.asdict(self.grid) | options._asdict()
        del settings["workers"]
        if self.stored is None or not self.path.stat().st_size:
            about = {"format_version": FORMAT_VERSION, "version": __version__}
            with replacing(self.settings_path) as scratch:
                scratch.write_text(
                    json.dumps(about | {"n_rows": self.grid.n_rows} | settings) + "\n"
                )
        elif changed := [name for name in settings if settings[name] != self.stored.get(name)]:
            was = ", ".join(f"{name} was {str(self.stored.get(name))[:60]}" for name in changed)
            raise ValueError(
                f"{self.path} was started with different settings: {was}. Use those to resume "
                "it, or choose another file."
            )
        self.path.touch()
        with self.path.open("rb") as file:
            header, done = file.readline(), 0
            # A run that was killed may have left half a row.
            while lines := [x for x in islice(file, _ROWS_AT_ONCE) if x.endswith(b"\n")]:
                yield self._checked_rows(done, b"".join([header, *lines]))
                self._end = (self._end or len(header)) + sum(map(len, lines))
                done += len(lines)

    def append(self, start: int, rows: np.ndarray) -> None:
        text = self.grid.table(start, rows).to_csv(
            index=False, header=not start, lineterminator="\n"
        )
        with writing(self.path), self.path.open("r+b") as file:
            file.seek(self._end)
            self._end += file.write(text.encode())
            file.truncate()
            file.flush()
            os.fsync(file.fileno())

    def _read_settings(self) -> dict[str, Any] | None:
        if not self.settings_path.exists():
            if self.path.exists() and self.path.stat().st_size:
                raise ValueError(
                    f"{self.path} exists, and there is no {self.settings_path.name} to show that "
                    "it is from this simulation. Choose another file."
                )
            return None
        try:
            stored = json.loads(self.settings_path.read_bytes())
            is_known = stored["format_version"] <= FORMAT_VERSION and "seed" in stored
        except (ValueError, LookupError, TypeError):
            is_known = False
        if not is_known:
            raise ValueError(
                f"{self.settings_path} is damaged, or not from this or an earlier fastpqa. "
                "Choose another file."
            )
        return stored if self.path.exists() else None

    def _checked_rows(self, start: int, data: bytes) -> np.ndarray:
        columns = list(COLUMNS)
        try:
            # Before pandas 3.1, its own parser may miss the last bit of a float.
            exact = dict.fromkeys(["imbalance", "noise", *columns], lambda x: float(x or "nan"))
            table = pd.read_csv(io.BytesIO(data), converters=exact)
            keys = self.grid.keys(start, min(start + len(table), self.grid.n_rows))
            is_intact = list(table) == [*keys, *columns] and all(
                np.array_equal(table[name], keys[name]) for name in keys
            )
            if is_intact:
                return np.ascontiguousarray(table[columns], float).view(ROW)[:, 0]
        except ValueError:
            pass
        raise ValueError(
            f"{self.path} was changed after the simulation wrote it, so it cannot be resumed. "
            "Choose another file."
        )
