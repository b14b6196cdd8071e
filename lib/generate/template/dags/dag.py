"""The pipeline's steps as an Airflow DAG. Each task runs one step, in the package's own Python."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from airflow.sdk import Param, dag, get_current_context, task

PACKAGE = "package"
NEEDS: dict[str, list[str]] = {}
DEFAULTS: dict[str, Any] = {}
ROOT_OPTION = "--root"
FROM_PACKAGE = ".."
FOLDER = Path(__file__).resolve().parent.parent


def setting(name: str, usual: object) -> str:
    return os.environ.get(f"{PACKAGE.upper()}_{name}", str(usual))


def run_step(name: str) -> str:
    """Gives the path of the step's folder. No data passes through Airflow."""
    context = get_current_context()
    own_python = FOLDER / ".venv" / "bin" / "python"
    python = setting("PYTHON", own_python if own_python.exists() else "python")
    root = Path(setting("ROOT", (FOLDER / FROM_PACKAGE).resolve()))
    work = Path(setting("WORK", root / ".steps" / PACKAGE)) / re.sub(r"[^\w-]", "_", context["run_id"])
    keywords = {keyword: context["params"][keyword] for keyword in DEFAULTS}
    options = ["--work", str(work), ROOT_OPTION, str(root), "--params", "-"]
    command = [python, "-m", PACKAGE, "step", name, *options]
    subprocess.run(command, input=json.dumps(keywords), text=True, cwd=root, check=True)
    return str(work / name)


def pipeline() -> None:
    tasks = {name: task(task_id=name)(run_step)(name) for name in NEEDS}
    for name, needs in NEEDS.items():
        for need in needs:
            tasks[need] >> tasks[name]


PARAMS = {name: Param(default) for name, default in DEFAULTS.items()}
# Two runs at once would write the same files.
dag(dag_id=PACKAGE, schedule=None, catchup=False, max_active_runs=1, params=PARAMS)(pipeline)()
