"""Scores a file of new rows with a saved predictor, and writes the rows with their predictions."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

import joblib
import pandas as pd


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__name__.split('.')[0]} predict", description=__doc__)
    parser.add_argument("rows", type=Path, help="a file like the training file; it needs no target column")
    parser.add_argument("--model", type=Path, default="results/predictor.joblib", help="default: %(default)s")
    parser.add_argument("--out", type=Path, required=True, help="a .csv or .parquet file")
    options = parser.parse_args(arguments)
    if not options.model.is_file():
        sys.exit(
            f"There is no file {options.model}. `python -m {__name__.split('.')[0]} --out DIR` saves one in DIR."
        )
    if options.out.resolve() in (options.rows.resolve(), options.model.resolve()):
        sys.exit(f"{options.out} is an input of this command. Pass --out with another file.")
    predictor = joblib.load(options.model)
    try:
        rows = predictor.read(options.rows) if hasattr(predictor, "read") else pd.read_csv(options.rows)
        rows = rows.reset_index(drop=rows.index.names == [None])
        predictions = predictor.predict(rows)
        if hasattr(predictor, "read") and options.out.suffix != ".parquet":
            # 00123 must not come out as 123, nor 72 as 72.0.
            rows = predictor.read(options.rows, as_text=True).reset_index(drop=True)
    except (OSError, ValueError) as error:
        sys.exit(f"{options.rows}: {error}")
    write(with_predictions(rows, predictions, getattr(predictor, "name", "prediction")), options.out)
    dropped = len(rows) - len(predictions)
    note = f" The preparation drops {dropped} more, which have no prediction." if dropped else ""
    print(f"Scored {len(predictions)} rows into {options.out}.{note}")


def with_predictions(rows: pd.DataFrame, predictions: Any, name: str) -> pd.DataFrame:
    table = predictions.to_frame(name) if predictions.ndim == 1 else predictions.add_prefix(f"{name}_")
    # Beside the gaps of dropped rows, class 1 would become 1.0.
    whole = {"i": "Int64", "u": "UInt64", "b": "boolean"}
    table = table.astype({one: whole[kind.kind] for one, kind in table.dtypes.items() if kind.kind in whole})
    return rows.drop(columns=[one for one in table if one in rows]).join(table)


def write(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        table.to_parquet(path, index=False)
    else:
        table.to_csv(path, index=False)
