"""Where the pipeline's paths start."""

from pathlib import Path

INPUTS: "list[str]" = []
FROM_PACKAGE = ".."


def project_folder(given: "Path | str | None" = None) -> Path:
    """Unless one is given: the nearest folder with the inputs, else this code's."""
    if given is not None:
        return Path(given).resolve()
    for folder in [Path.cwd(), *Path.cwd().parents]:
        if INPUTS and all(any(folder.glob(name)) for name in INPUTS):
            return folder
    package = Path(__file__).resolve().parents[3]
    is_source = (package / "pyproject.toml").exists()
    return (package / FROM_PACKAGE).resolve() if is_source else Path.cwd()
