"""New rows: reading them as the training table was read, and following which of them the preparation keeps."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable

import numpy as np
import pandas as pd

FORMATS = {".parquet": "parquet", ".pq": "parquet", ".feather": "feather", ".xlsx": "excel", ".json": "json"}
# These chose rows or columns of the training file.
NOT_FOR_NEW_ROWS = ("nrows", "usecols", "columns", "filters", "skipfooter", "compression")

ABOUT_VALUES = ("parse_dates", "date_format", "date_parser", "converters", "index_col", "na_values")
# In place of a position: a row of another table, and one that a resampler made up.
ELSEWHERE, MADE_UP = -1, -2


class RowsError(ValueError):
    """The rows cannot be scored, for a reason that lies in them."""


class NoRowsLeft(Exception):
    """The preparation dropped every row, and most models refuse an empty table."""


class Table:
    """The columns and types of a training table, and how it was read. It holds none of its rows."""

    def __init__(self, table: pd.DataFrame, format: str, options: dict[str, Any]) -> None:
        self.types = dict(table.dtypes.items())
        self.index = [name for name in table.index.names if name is not None]
        self.texts = [
            name
            for name, kind in self.types.items()
            if is_text(kind) and pd.api.types.infer_dtype(table[name].head(1000), skipna=True) == "string"
        ]
        self.format, self.options = format, dict(options)
        #: pandas guesses the format of dates from the first, so another file could swap days and months.
        self.date_formats: dict[Any, str] = {}
        source = self.options.pop("source", None)
        if isinstance(source, (str, Path)) and format in ("csv", "table"):
            kinds = {**self.types, table.index.name: table.index.dtype}
            texts = self.read(source, format, as_text=True, rows=1000)
            for name in [name for name in texts if name in kinds and kinds[name].kind == "M"]:
                spelling = guess_format(texts[name][texts[name] != ""], options.get("dayfirst", False))
                self.date_formats.update({name: spelling} if spelling else {})
            if self.date_formats:
                self.options.setdefault("date_format", self.date_formats)

    def read(
        self, source: Any, format: str | None = None, as_text: bool = False, rows: int | None = None
    ) -> pd.DataFrame:
        """With `as_text`, each cell of a delimited file stays as it is spelled."""
        is_delimited = self.format in ("csv", "table", "fwf")
        format = (
            format or FORMATS.get(Path(source).suffix.lower()) or (self.format if is_delimited else "csv")
        )
        options = dict(self.options) if format == self.format else {}
        for name in NOT_FOR_NEW_ROWS:
            # Without a header, only `usecols` tells which name goes with which column.
            if name != "usecols" or "names" not in options:
                options.pop(name, None)
        if as_text and format in ("csv", "table"):
            options = {name: one for name, one in options.items() if name not in ABOUT_VALUES}
            options.update(dtype=str, na_filter=False, nrows=rows)
        elif format in ("csv", "table") and isinstance(options.get("dtype", {}), dict):
            # A code such as 007 is text, even in a file where every value looks like a number.
            texts = {name: str for name in self.texts if name not in options.get("converters", ())}
            options["dtype"] = {**texts, **options.get("dtype", {})}
        return getattr(pd, f"read_{format}")(source, **options)

    def conformed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The training table's columns, in its order and with its types, which pandas guesses anew for each file."""
        missing = [name for name in self.types if name not in rows.columns]
        if missing:
            raise RowsError(f"The rows lack {examples(missing)}, which the training table had as columns.")
        rows = private_copy(rows if list(rows.columns) == list(self.types) else rows[list(self.types)])
        for name, kind in self.types.items():
            if rows[name].dtype != kind:
                try:
                    rows[name] = self._converted(rows[name], kind)
                except (TypeError, ValueError) as error:
                    raise RowsError(
                        f"`{name}` held {kind} in training, and now it does not: {error}"
                    ) from None
        return rows

    def as_dates(self, values: pd.Series) -> pd.Series:
        return pd.to_datetime(
            values, format=self.date_formats.get(values.name), dayfirst=self.options.get("dayfirst", False)
        )

    def _converted(self, values: pd.Series, kind: Any) -> pd.Series:
        if values.name in self.texts:
            return values.astype(object).map(_as_text, na_action="ignore").astype(kind)
        if kind.name == "category":
            unseen = values[values.notna() & ~values.isin(kind.categories)]
            if len(unseen):
                raise ValueError(f"training never saw {examples(unseen.unique())}")
        elif kind.kind == "M":
            values = self.as_dates(values)
        elif kind.kind in "iuf":
            gaps = self.options.get("na_values", [])
            gaps = gaps.get(values.name, []) if isinstance(gaps, dict) else gaps
            values = pd.to_numeric(values.mask(values.isin(np.ravel(gaps))) if np.size(gaps) else values)
        if is_whole(kind) and not fits(values, kind).all():
            return values
        return values.astype(kind)


class Progress:
    """Where each row that is still being prepared stood in the input."""

    def __init__(self, fitting: bool = True) -> None:
        self.fitting = fitting
        self.source: Any = None
        self.table: Any = None
        self.positions: Any = None
        self._earlier: dict[int, Any] = {}
        self.files: dict[str, Any] = {}

    def start(self, table: pd.DataFrame) -> None:
        self.table = private_copy(table) if self.fitting else table
        self.positions = np.arange(len(table))

    def follows(self, data: Any) -> bool:
        """Each turn of a loop may start again from one table. In training, the code may also prepare other tables."""
        rows = np.shape(data)[0]
        if self.positions is not None and rows != len(self.positions):
            self.positions = self._earlier.get(rows, self.positions)
        return self.positions is not None and rows == len(self.positions)

    def keep(self, chosen: Any) -> None:
        self._earlier[len(self.positions)] = self.positions
        self.positions = np.append(self.positions, [MADE_UP, ELSEWHERE])[chosen]
        if not self.fitting and not len(chosen):
            raise NoRowsLeft


def positions_in(before: Any, after: Any, repeats: bool = False) -> Any:
    """Where each row of `after` stands in `before`: by its label if that tells, and else by its values."""
    if isinstance(getattr(after, "index", None), pd.Index) and before.index.is_unique:
        return before.index.get_indexer(after.index)
    if isinstance(before, pd.DataFrame):
        after = pd.DataFrame(after)
        before = before[after.columns]
    known, wanted = _fingerprints(before), _fingerprints(after)
    if repeats:
        first = known.drop_duplicates()
        return np.append(first.index, ELSEWHERE)[pd.Index(first).get_indexer(wanted)]
    # Of rows that are alike, the first goes with the first, and so on.
    numbered = [pd.MultiIndex.from_arrays([one, one.groupby(one).cumcount()]) for one in (known, wanted)]
    return numbered[0].get_indexer(numbered[1])


def _fingerprints(data: Any) -> pd.Series:
    if hasattr(data, "tocsr"):
        data = data @ np.random.RandomState(0).rand(data.shape[1], 2)
    frame = pd.DataFrame(data)
    frame = frame.astype({name: str for name, kind in frame.dtypes.items() if kind.name == "object"})
    return pd.util.hash_pandas_object(frame, index=hasattr(data, "iloc")).reset_index(drop=True)


def private_copy(table: pd.DataFrame) -> pd.DataFrame:
    # From version 3, pandas copies a column when it is first changed.
    return table.copy(deep=int(pd.__version__.split(".")[0]) < 3)


def is_text(kind: Any) -> bool:
    return kind.name in ("object", "str", "string")


def is_whole(kind: Any) -> bool:
    """Whether it is a type that has no room for a gap or a fraction."""
    return isinstance(kind, np.dtype) and kind.kind in "iub"


def fits(values: pd.Series, kind: Any) -> Any:
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    low, high = (0, 1) if kind.kind == "b" else (np.iinfo(kind).min, np.iinfo(kind).max)
    return np.asarray((numbers % 1 == 0) & numbers.between(low, high))


def examples(values: Iterable[Any]) -> str:
    shown = [", ".join(f"'{part}'" for part in (one if isinstance(one, tuple) else [one])) for one in values]
    return "; ".join(shown[:5]) + (f" and {len(shown) - 5} more" if len(shown) > 5 else "")


def _as_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def refuse_unseen(values: Any, is_unknown: Any) -> None:
    if not is_unknown.any():
        return
    unseen = pd.DataFrame(values)[is_unknown].dropna().drop_duplicates()
    if len(unseen):
        columns = ", ".join(f"`{one}`" for one in unseen.columns if one != 0) or "A column"
        raise RowsError(
            f"{columns} has {examples(unseen.itertuples(index=False))}, which training never saw."
        )


def guess_format(values: Any, dayfirst: bool) -> Any:
    # Before version 2, pandas read each date on its own.
    if int(pd.__version__.split(".")[0]) < 2 or not isinstance(values, pd.Series):
        return None
    from pandas._libs.tslibs.parsing import guess_datetime_format

    first = next(iter(values.dropna()), None)
    return (guess_datetime_format(first, dayfirst=dayfirst) or "mixed") if isinstance(first, str) else None
