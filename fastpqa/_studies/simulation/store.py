"""A simulation on disk: a CSV file that only grows, beside a JSON file of its settings."""

import io
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._studies.simulation.grid import Grid
from fastpqa._support.output import check_outputs, replacing
from fastpqa._support.version import __version__

# See docs/simulation.md.
FORMAT_VERSION = 1


class Store:
    def __init__(self, path: Path) -> None:
        self.path, self.settings_path = path, path.with_name(path.name + ".json")
        check_outputs([path, self.settings_path], [])
        if path.suffix.lower() in (".gz", ".h5ad", ".json", ".parquet", ".tsv", ".xlsx"):
            raise ValueError(f"The table is written as plain CSV, so give {path} the suffix .csv.")
        self.stored = self._read_settings()
        self._end = 0

    def open(self, settings: dict[str, Any], grid: Grid, columns: list[str]) -> np.ndarray:
        """Start the files, or check that they are from this run. Returns the rows they hold."""
        if self.stored is None or not self.path.stat().st_size:
            about = {"format_version": FORMAT_VERSION, "version": __version__}
            with replacing(self.settings_path) as scratch:
                scratch.write_text(json.dumps(about | {"n_rows": grid.n_rows} | settings) + "\n")
        elif changed := [name for name in settings if settings[name] != self.stored.get(name)]:
            was = ", ".join(f"{name} was {str(self.stored.get(name))[:60]}" for name in changed)
            raise ValueError(
                f"{self.path} was started with different settings: {was}. Use those to resume "
                "it, or choose another file."
            )
        self.path.touch()
        data = self.path.read_bytes()
        self._end = data.rfind(b"\n") + 1  # A run that was killed may have left half a row.
        if not self._end:
            return np.empty((0, len(columns)))
        return self._checked_rows(data[: self._end], grid, columns)

    def append(self, table: pd.DataFrame) -> None:
        text = table.to_csv(index=False, header=not self._end, lineterminator="\n")
        # At a known offset, so that a second copy of the run writes the same bytes over them.
        with self.path.open("r+b") as file:
            file.seek(self._end)
            self._end += file.write(text.encode())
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

    def _checked_rows(self, data: bytes, grid: Grid, columns: list[str]) -> np.ndarray:
        try:
            # Before pandas 3.1, its own parser may miss the last bit of a float.
            exact = dict.fromkeys(["imbalance", "noise", *columns], lambda x: float(x or "nan"))
            table = pd.read_csv(io.BytesIO(data), converters=exact)
            keys = grid.keys(0, min(len(table), grid.n_rows))
            is_intact = list(table) == [*keys, *columns] and all(
                np.array_equal(table[name], keys[name]) for name in keys
            )
            if is_intact:
                return table[columns].to_numpy(float)
        except ValueError:
            pass
        raise ValueError(
            f"{self.path} was changed after the simulation wrote it, so it cannot be resumed. "
            "Choose another file."
        )
