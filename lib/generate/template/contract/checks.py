"""Checks an input table against its schema in contract.py, and says what is wrong in the file's own terms."""

from __future__ import annotations

import os
from typing import Any

import pandas as pd

try:
    import pandera.pandas as pa
except ImportError:  # Before version 0.24.
    import pandera as pa

__all__ = ["BOOLEAN", "DATE", "NUMBER", "TEXT", "ContractError", "checked", "pa"]


class ContractError(ValueError):
    """An input table lacks something that the code needs."""


def _holds(is_kind: Any, convert: Any) -> Any:
    """The rows that are at fault are those that cannot be converted. If all can, the whole column has another type."""

    def check(values: pd.Series) -> Any:
        if is_kind(values) or values.isna().all():
            return True
        fits = convert(values).notna() | values.isna()
        return values.isna() if fits.all() else fits

    return check


def _is_number(values: pd.Series) -> Any:
    return pd.api.types.is_numeric_dtype(values) or pd.api.types.infer_dtype(values, skipna=True) == "decimal"


NUMBER = pa.Check(
    _holds(_is_number, lambda values: pd.to_numeric(values, errors="coerce")), error="must hold numbers"
)
DATE = pa.Check(
    _holds(pd.api.types.is_datetime64_any_dtype, lambda values: pd.to_datetime(values, errors="coerce")),
    error="must hold dates",
)
BOOLEAN = pa.Check(lambda values: values.isin([True, False]) | values.isna(), error="must hold true or false")
TEXT = pa.Check(lambda values: values.isna() | (not _is_number(values)), error="must hold text")


def checked(table: Any, source: Any, *schemas: Any) -> Any:
    """Gives `table` back unchanged. Where one line reads several tables, the file's name or its columns pick the schema."""
    file = os.fspath(source) if isinstance(source, (str, os.PathLike)) else schemas[0].name
    schema = max(
        schemas, key=lambda one: (one.name == os.path.basename(file), len(set(one.columns) & set(table)))
    )
    try:
        schema.validate(table.reset_index(drop=True), lazy=True)
    except pa.errors.SchemaErrors as errors:
        problems = _problems(errors.failure_cases, table)
        raise ContractError("\n  ".join([f"{file} does not meet its contract:", *problems])) from None
    return table


def _problems(failures: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    is_missing = failures["check"] == "column_in_dataframe"
    problems = [f"The column `{name}` is missing." for name in failures.loc[is_missing, "failure_case"]]
    if problems:
        problems.append(f"It has: {', '.join(map(str, table.columns[:30]))}.")
    for (column, check), cases in failures[~is_missing].groupby(["column", "check"], sort=False):
        rule = "must not repeat, or a join would double rows" if "uniqueness" in check else check
        rows = [(row, value) for row, value in zip(cases["index"], cases["failure_case"]) if pd.notna(row)]
        shown = [f"row {int(row) + 1} has '{value}'" for row, value in rows[:5]]
        more = [f"and {len(rows) - 5} more"] if len(rows) > 5 else []
        problems.append(f"The column `{column}` {rule}{': ' if rows else ''}{', '.join(shown + more)}.")
    return problems
