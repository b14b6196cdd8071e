"""Runs the pipeline once for each set of parameters, on Dask."""

from __future__ import annotations

import argparse
import glob
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
from dask import delayed
from dask.distributed import Client, as_completed, get_worker

from ..support.project import project_folder
from . import task
from .bundle import PACKAGE, Bundle
from .runs import Run, write_summary
from .sets import read_sets


def main() -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {PACKAGE.name}.sweep", description=__doc__)
    add = parser.add_argument
    add("sets", type=Path, help="a TOML or JSON file with a table of parameters for each run")
    add("--out", type=Path, metavar="DIR", required=True, help="gets a folder for each run, and summary.csv")
    add("--scheduler", metavar="ADDRESS", help="a running Dask scheduler (default: a local cluster)")
    add("--jobs", type=int, metavar="N", help="runs at a time on the local cluster (default: one a core)")
    add("--retries", type=int, metavar="N", default=0, help="times that Dask tries a failed run again")
    add("--input", action="append", metavar="GLOB", default=[], help="more files to give each run")
    add(
        "--cwd",
        type=Path,
        metavar="DIR",
        default=project_folder(),
        help="inputs are here (default: %(default)s)",
    )
    add("--force", action="store_true", help="also run again those that finished")
    options = parser.parse_args()
    if options.retries < 0 or (options.jobs is not None and options.jobs < 1):
        parser.error("--jobs must be 1 or more, and --retries 0 or more")
    try:
        out, folder = options.out.resolve(), options.cwd.resolve(strict=True)
        runs = [Run(out / name, parameters) for name, parameters in read_sets(options.sets).items()]
        for run in runs:
            run.check_folder()
        bundle = Bundle(folder, [*options.input, *files_named(runs, folder)], out)
        out.mkdir(parents=True, exist_ok=True)
        waiting = [run for run in runs if options.force or not run.is_finished(bundle.hashes)]
        say(f"{len(waiting)} to run, {len(runs) - len(waiting)} finished before.")
        if waiting:
            with connect(options.scheduler, options.jobs) as client:
                for number, (run, outcome) in enumerate(
                    outcomes(client, waiting, bundle, options.retries), 1
                ):
                    run.save(outcome, bundle.hashes)
                    say(f"[{number}/{len(waiting)}] {run.folder.name}: {run.row()['error'] or 'finished'}")
        write_summary(runs, out / "summary.csv")
    except (ValueError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        return 130
    failed = [run for run in runs if run.row()["error"]]
    say(f"{len(runs) - len(failed)} finished, {len(failed)} failed. See {out / 'summary.csv'}")
    if failed:
        say("A failed run's log.txt says why. If it missed a file, name that with --input.")
    return 1 if failed else 0


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def files_named(runs: list[Run], folder: Path) -> list[str]:
    values = [value for run in runs for value in run.parameters.values()]
    texts = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [glob.escape(text) for text in texts if isinstance(text, str) and os.path.isfile(folder / text)]


def connect(scheduler: str | None, jobs: int | None) -> Any:
    if scheduler:
        return Client(scheduler)
    # Threads will do, since each run is a process of its own.
    return Client(
        processes=False,
        n_workers=1,
        threads_per_worker=jobs,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def outcomes(client: Any, runs: list[Run], bundle: Bundle, retries: int) -> Iterator[tuple[Run, Any]]:
    """Each run with its results or its error, as they come in."""
    cloudpickle.register_pickle_by_value(task)
    run_once, package, folder = task.run_once, PACKAGE.name, bundle.folder

    # A local function travels by value, so the workers need not import this package.
    def pipeline_run(content: bytes, parameters: str) -> bytes:
        return run_once(content, package, folder, parameters, get_worker().local_directory)

    # Part of the graph, and not scattered, so that it outlives any worker.
    content = delayed(bundle.content)
    calls = [delayed(pipeline_run)(content, json.dumps(run.parameters)) for run in runs]
    pending = dict(zip(client.compute(calls, retries=retries), runs))
    for future in as_completed(list(pending)):
        try:
            outcome = future.result()
        except Exception as error:
            outcome = error
        yield pending.pop(future), outcome
