"""The lock: the pipeline must give the outputs that the notebook gave, which tests/reference holds."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Callable

import pytest

PROJECT = Path(__file__).resolve().parent.parent
PIPELINE = "src/package/pipeline.py:run"
REFERENCE = PROJECT / "tests" / "reference"
# One reference for the notebook's own values, and one for each locked set of parameters.
REFERENCES = [REFERENCE, *sorted(path for path in REFERENCE.glob("sets/*") if path.is_dir())]
# `nbproof pipeline --sample` puts cut-down inputs here, with their own reference.
SAMPLE = PROJECT / "tests" / "sample"
if SAMPLE.joinpath("reference").is_dir():
    REFERENCES.insert(0, SAMPLE)


def nbproof_command() -> list[str]:
    named = os.environ.get("NBPROOF_COMMAND")
    if named:
        return (
            [word.strip('"') for word in shlex.split(named, posix=False)]
            if os.name == "nt"
            else shlex.split(named)
        )
    installed = shutil.which("nbproof") or shutil.which("nbproof", path=os.path.dirname(sys.executable))
    if installed:
        return [installed]
    record = PROJECT / ".nbproof-local" / "command.json"
    if not record.exists():
        pytest.fail("nbproof was not found. Put it on the PATH, or set NBPROOF_COMMAND.", pytrace=False)
    return list(json.loads(record.read_text(encoding="utf-8")))


def nbproof(*arguments: str) -> str:
    """Runs nbproof in the package's folder, and fails the test unless it passes. Gives what it printed."""
    command = [*nbproof_command(), *arguments]
    try:
        done = subprocess.run(command, cwd=PROJECT, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        pytest.fail(
            f"nbproof did not start ({error}). Set NBPROOF_COMMAND to a command that does.", pytrace=False
        )
    if done.returncode != 0:
        pytest.fail(f"{done.stdout}\n{done.stderr}".strip(), pytrace=False)
    return done.stdout


def has_full_data() -> bool:
    if not REFERENCE.joinpath("manifest.json").exists():
        return False
    locked = json.loads(REFERENCE.joinpath("manifest.json").read_text(encoding="utf-8"))
    folder = REFERENCE / os.path.expanduser(locked["conditions"]["cwd"])
    inputs = [folder / os.path.expanduser(one["name"]) for one in locked["recording"]["inputs"]]
    # The notebook's folder, which these paths pass through, may be gone.
    return all(os.path.exists(os.path.normpath(path)) for path in inputs)


def usable(reference: Path) -> str:
    """The reference as nbproof takes it. Skips the test if it needs data that is not here."""
    if SAMPLE in REFERENCES and reference != SAMPLE and not has_full_data():
        warnings.warn("The full data or its reference is not here: only the sample was tested.", stacklevel=1)
        pytest.skip("only the sample was tested")
    return str(reference.relative_to(PROJECT))


each_reference: Callable[[Callable[[Path], None]], object] = pytest.mark.parametrize(
    "reference", REFERENCES, ids=lambda reference: reference.name
)


@each_reference
def test_outputs_match_the_notebook(reference: Path) -> None:
    options = ["--reference", usable(reference), "--strict", "--python", sys.executable]
    if "nbproof sync" in nbproof("verify", "--pipeline", PIPELINE, *options):
        warnings.warn(
            "The notebook has changed since this package was written. Run `nbproof sync`.", stacklevel=1
        )
