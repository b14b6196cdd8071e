"""The folder of each run, and the table that sums them up."""

from __future__ import annotations

import csv
import io
import json
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .parameters import DEFAULTS


@dataclass
class Run:
    folder: Path
    parameters: dict[str, Any]

    def read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_text(encoding="utf-8")))
        except (OSError, TypeError, ValueError):
            return {}

    def check_folder(self) -> None:
        if self.folder.exists() and any(self.folder.iterdir()) and "sha256" not in self.read("run.json"):
            raise ValueError(f"{self.folder} is not the folder of an earlier run; choose another --out")

    def is_finished(self, hashes: dict[str, str]) -> bool:
        """Whether it finished with these parameters, and none of the code or inputs that it had has changed."""
        record = self.read("run.json")
        return (
            record.get("status") == "finished"
            and json.dumps(record["parameters"], sort_keys=True)
            == json.dumps(self.parameters, sort_keys=True)
            and all(hashes.get(name, known) == known for name, known in record["sha256"].items())
        )

    def save(self, outcome: bytes | BaseException, hashes: dict[str, str]) -> None:
        """The folder appears whole or not at all, so a sweep may be stopped at any time."""
        record: dict[str, Any] = {"status": "finished", "parameters": self.parameters}
        with tempfile.TemporaryDirectory(prefix=".", dir=self.folder.parent) as scratch:
            made = Path(scratch, "run")
            made.mkdir()
            if isinstance(outcome, bytes):
                zipfile.ZipFile(io.BytesIO(outcome)).extractall(made)
            else:
                log = str(outcome).strip() or type(outcome).__name__
                (made / "log.txt").write_text(f"{log}\n", encoding="utf-8")
                record.update(status="failed", error=log.splitlines()[-1])
            (made / "run.json").write_text(
                json.dumps({**record, "sha256": hashes}, indent=2), encoding="utf-8"
            )
            if self.folder.exists():
                shutil.move(str(self.folder), Path(scratch, "earlier"))
            made.rename(self.folder)

    def row(self) -> dict[str, Any]:
        record = self.read("run.json")
        values = {**DEFAULTS, **self.read("results.json"), **DEFAULTS, **self.parameters}
        own = {"run": self.folder.name, "status": record.get("status"), "error": record.get("error")}
        return own | {
            f"{name}_" if name in own else name: json.dumps(value)
            if isinstance(value, (list, tuple, dict))
            else value
            for name, value in values.items()
            if not name.startswith("displayed_cell_")
        }


def write_summary(runs: list[Run], path: Path) -> None:
    rows = [run.row() for run in runs]
    columns = [name for name in dict.fromkeys(name for row in rows for name in row) if name != "error"]
    with open(path, "w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, [*columns, "error"])
        table.writeheader()
        table.writerows(rows)
