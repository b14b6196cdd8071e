"""The command line. Its options are the keywords of `run()`."""

import argparse
import inspect
import json
import sys
from pathlib import Path
from typing import Any


def main(run: Any, out: Any = None, savers: Any = (), about: str = "") -> None:
    parser = argparse.ArgumentParser(__package__, description=about, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=out, help="gets the results")
    options, keywords = parse(parser, run, sys.argv[1:])
    results = run(**keywords)
    if options.out:
        save(results, options.out, savers)


def parse(parser: Any, run: Any, words: "list[str]", taken: Any = ("out",)) -> Any:
    for name, keyword in inspect.signature(run).parameters.items():
        flag = f"--param_{name}" if name in (*taken, "help") else f"--{name}"
        flags = dict.fromkeys([flag.replace("_", "-"), flag])
        usual = f"default: {keyword.default!r}".replace("%", "%%")
        read = reader(keyword)
        parser.add_argument(*flags, dest=f"_{name}", metavar="X", type=read, help=usual)
    options = parser.parse_args(words)
    del sys.argv[1:]  # Code that parses arguments of its own must not see ours.
    given = [(key, one) for key, one in vars(options).items() if one is not None]
    return options, {key[1:]: one for key, one in given if key.startswith("_")}


def reader(keyword: inspect.Parameter) -> Any:
    """Turns what is typed into a value. A path starts at the shell's folder."""
    kind = type(keyword.default)

    def value(text: str) -> Any:
        try:
            found = json.loads(text.lower() if kind is bool else text)
        except ValueError:
            found = text
        found = tuple(found) if kind is tuple and isinstance(found, list) else found
        if keyword.default is not None and type(found) is not kind:
            raise argparse.ArgumentTypeError(f"give a {kind.__name__} as JSON")
        return found

    if "Path" in str(keyword.annotation):
        return lambda text: str(Path(text).absolute())
    return kind if kind in (int, float, str) else value


def save(results: Any, out: Path, savers: Any = ()) -> None:
    """A table goes to a CSV file. What no saver takes goes to results.json."""
    out.mkdir(parents=True, exist_ok=True)
    rest = {}
    for name, value in getattr(results, "__dict__", results).items():
        if hasattr(type(value), "to_csv"):
            value.to_csv(out / f"{name}.csv")
        elif not any(saver(name, value, out) for saver in savers):
            rest[name] = plain(value)
    (out / "results.json").write_text(json.dumps(rest, indent=2), encoding="utf-8")


def plain(value: Any) -> Any:
    value = value.tolist() if hasattr(type(value), "tolist") else value
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    is_finite = isinstance(value, float) and abs(value) < float("inf")
    return value if is_finite or isinstance(value, (int, type(None))) else str(value)
