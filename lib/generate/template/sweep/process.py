"""The process of one run, which a worker starts."""

import json
import os
import sys
import threading
from pathlib import Path


def end_with_worker() -> None:
    """The worker holds the other end of stdin. If it dies, Dask starts the run again elsewhere."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    end_with_worker()
    from ..__main__ import SAVERS, run
    from ..command import save
    from .files import FOLDER_KEYWORD
    from .parameters import checked

    root = Path(sys.argv[1])
    given = json.loads((root / "parameters.json").read_text(encoding="utf-8"))
    os.chdir(root / sys.argv[2])
    # Stages that parse arguments of their own must not see ours.
    del sys.argv[1:]
    keywords = {name: checked(name, value) for name, value in given.items()}
    save(run(**keywords, **{FOLDER_KEYWORD: Path.cwd()}), root / "out", SAVERS)
