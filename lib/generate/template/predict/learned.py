"""What the preparation learns from the training rows, so that new rows are prepared in the very same way."""

from __future__ import annotations

import copy
import io
from typing import Any, Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from .rows import Progress, RowsError, Table, examples, is_text, positions_in

POSITION = "__position__"


class NotLearned(RowsError, AttributeError):
    pass


class Learned:
    """While `fitting`, `learned.median = ...` keeps a copy of a value. On new rows, `learned.median` gives it back.

    The methods stand in for calls that learn and apply in one go. Each takes a name under which it keeps what it learned.
    """

    _values: dict[Any, Any]
    _progress: Progress

    def __init__(self, values: dict[Any, Any] | None = None, progress: Progress | None = None) -> None:
        vars(self).update(_values={} if values is None else values, _progress=progress or Progress())

    @property
    def fitting(self) -> bool:
        return self._progress.fitting

    def __setattr__(self, name: str, value: Any) -> None:
        # Later code may change the value in place, as a second `fit` of one encoder does.
        try:
            self._values[name] = copy.deepcopy(value)
        except (TypeError, copy.Error):
            self._values[name] = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            raise NotLearned(f"These rows need `{name}`, which training never came to learn.")
        return self._values[name]

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        if self.fitting:
            setattr(self, name, compute())
        return getattr(self, name)

    def part(self, *key: Any) -> Learned:
        """A store of its own, for code that runs several times."""
        return Learned(
            self._values.setdefault(key, {}) if self.fitting else self._values[key], self._progress
        )

    def turns(self, name: str, items: Callable[[], Iterable[Any]]) -> Iterator[tuple[Any, Learned]]:
        """Each item that a loop had in training, with a store for that turn."""
        if not self.fitting:
            yield from ((item, Learned(values, self._progress)) for item, values in self._values[name])
            return
        turns = self._values[name] = []
        for item in items():
            turn = Learned(None, self._progress)
            turns.append((item, turn._values))
            yield item, turn

    def fit_transform(
        self, name: str, step: Any, *data: Any, method: str = "fit_transform", **options: Any
    ) -> Any:
        result = getattr(step, method)(*data, **options)
        setattr(self, name, step)
        return result

    def categories(self, name: str, data: Any, columns: Any = None, others: bool = False) -> Any:
        """`data` with the categories of training. With `others`, new ones follow those, and are no error."""
        if not isinstance(data, pd.DataFrame):
            known = self.once(name, lambda: pd.Categorical(data).dtype)
            return _as_category(data, known, others)
        if self.fitting:
            chosen = columns
            if columns is None:
                chosen = [
                    one for one, kind in data.dtypes.items() if is_text(kind) or kind.name == "category"
                ]
            self._values[name] = {one: pd.Categorical(data[one]).dtype for one in chosen}
        data = data.copy(deep=False)
        for column, known in self._values[name].items():
            data[column] = _as_category(data[column], known, others)
        return data

    def factorize(self, name: str, values: Any, *arguments: Any, **options: Any) -> tuple[Any, Any]:
        if self.fitting:
            codes, self._values[name] = pd.factorize(values, *arguments, **options)
        else:
            codes = pd.Index(np.asarray(self._values[name])).get_indexer(values)
            _refuse_unseen(values, codes == -1)
        return codes, self._values[name]

    def bins(self, name: str, cut: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        """`pd.cut` or `pd.qcut`. A value beyond the edges that were worked out in training falls in the outer bin."""
        wants_edges = options.pop("retbins", False)
        bins = [*arguments, options.get("bins")][0]
        if cut is pd.cut and np.ndim(bins):
            return cut(values, *arguments, retbins=wants_edges, **options)
        if self.fitting:
            result, edges = cut(values, *arguments, retbins=True, **options)
            self._values[name] = edges, result.dtype
        else:
            edges, kind = self._values[name]
            is_right = [*arguments[1:2], options.get("right", True)][0] if cut is pd.cut else True
            gaps = np.asarray(pd.isna(values))
            codes = pd.Index(edges[1:-1]).searchsorted(values, side="left" if is_right else "right")
            if kind.name == "category":
                result = pd.Categorical.from_codes(np.where(gaps, -1, codes), dtype=kind)
            else:
                result = np.where(gaps, np.nan, codes) if gaps.any() else codes.astype(kind)
            if isinstance(values, pd.Series):
                result = pd.Series(result, values.index, name=values.name)
        return (result, edges) if wants_edges else result

    def per_group(self, name: str, groups: Any, statistic: Any, *arguments: Any, **options: Any) -> Any:
        """`groups.transform(statistic)`, with the value that each group had in training."""
        members = {_group_key(key): positions for key, positions in groups.indices.items()}
        if self.fitting:
            result = groups.transform(statistic, *arguments, **options)
            table = result.iloc[[positions[0] for positions in members.values()]].reset_index(drop=True)
            self._values[name] = {key: number for number, key in enumerate(members)}, table
            return result
        numbers, table = self._values[name]
        codes = np.full(len(groups.obj), -1)
        for key, positions in members.items():
            if key not in numbers and None not in key:
                raise RowsError(f"`{name}` has no value for {examples([key])}, which training never saw.")
            codes[positions] = numbers.get(key, -1)
        result = table.reindex(codes)
        result.index = groups.obj.index
        return result

    def mapped(self, name: str, values: Any, table: Any, **options: Any) -> Any:
        """`values.map(table)`. If the table covered every value in training, one that it lacks is an error."""
        result = values.map(table, **options)
        if isinstance(table, (dict, pd.Series)) and not hasattr(table, "__missing__"):
            unseen = np.asarray(result.isna() & values.notna())
            if unseen.any():
                unseen = unseen & ~np.asarray(values.isin(list(table.keys())))
            if self.once(name, lambda: not unseen.any()):
                _refuse_unseen(values, unseen)
        return result

    def rescaled(self, name: str, scale: Any, data: Any, *arguments: Any, **options: Any) -> Any:
        """A function that shifts and stretches each column by its own statistics, such as `zscore`."""
        given = np.asarray(data, dtype=float)
        if self.fitting:
            result = scale(data, *arguments, **options)
            scaled = np.asarray(result, dtype=float)
            lows = np.nanmin(given, axis=0), np.nanmin(scaled, axis=0)
            before, after = np.nanmax(given, axis=0) - lows[0], np.nanmax(scaled, axis=0) - lows[1]
            stretch = np.where(before == 0, 1, after / np.where(before == 0, 1, before))
            self._values[name] = lows, stretch, hasattr(result, "index")
            return result
        lows, stretch, has_labels = self._values[name]
        return ((data if has_labels else given) - lows[0]) * stretch + lows[1]

    def same_columns(self, name: str, frame: Any, fill: Any = None) -> Any:
        """`frame` with the columns that it had in training."""
        columns = self.once(name, lambda: frame.columns)
        if self.fitting:
            return frame
        if fill is None:
            return frame.reindex(columns=columns).astype({one: object for one in columns if one not in frame})
        return frame.reindex(columns=columns, fill_value=fill)

    def aligned(self, name: str, frames: Any) -> Any:
        """Notes the columns that `align` gave two frames."""
        setattr(self, name, frames[0].columns)
        return frames

    def date_format(self, name: str, values: Any, dayfirst: bool = False) -> Any:
        """pandas guesses the format from the first date, so another batch could swap days and months."""
        return self.once(name, lambda: _guess_format(values, dayfirst))

    # The methods below follow which row is which, so that each prediction gets the label of its row.

    def input(self, table: Any, format: str, **options: Any) -> Any:
        """Notes the training table as it was read."""
        self._progress.start(table)
        self._progress.source = Table(table, format, options)
        return table

    @property
    def rows(self) -> Any:
        """The new rows."""
        return self._progress.table

    def kept(self, before: Any, after: Any) -> Any:
        """Notes that of the rows `before`, those of `after` go on."""
        if self._progress.follows(before):
            self._progress.keep(positions_in(before, after))
        return after

    def split(self, split: Any, *tables: Any, sides: int = 2, scored: int = 1, **options: Any) -> Any:
        """`train_test_split`, noting which rows are on the side that is scored."""
        rows = np.shape(tables[0])[0]
        parts = split(*tables, np.arange(rows), **options)
        if self._progress.follows(tables[0]):
            self._progress.keep(parts[-sides:][scored])
        return parts[:-sides]

    def merge(
        self, name: str, rows: Any, table: Any, *arguments: Any, complete: bool = False, **options: Any
    ) -> Any:
        """`rows.merge(table)`. If it was `complete` in training, a row with no match is an error."""
        merged = rows.assign(**{POSITION: np.arange(len(rows))}).merge(
            table.to_frame() if isinstance(table, pd.Series) else table, *arguments, **options
        )
        positions = merged.pop(POSITION).fillna(-1).to_numpy(dtype=int)
        if complete:
            key = options.get("on") or options.get("left_on") or [one for one in rows if one in table]
            matched = rows.assign(**{POSITION: np.arange(len(rows))}).merge(
                table, **{**options, "how": "inner"}
            )[POSITION]
            unseen = ~np.isin(np.arange(len(rows)), matched)
            if self.once(name, lambda: not unseen.any()):
                _refuse_unseen(rows[key], unseen)
        if not self.fitting and (positions < 0).any():
            merged, positions = merged[positions >= 0].reset_index(drop=True), positions[positions >= 0]
        if self._progress.follows(rows):
            self._progress.keep(positions)
        return merged

    def concat(self, name: str, tables: Any, own: int, *arguments: Any, **options: Any) -> Any:
        """`pd.concat`, where the rows to score are those of table number `own`."""
        result = pd.concat(tables, *arguments, **options)
        setattr(self, name, result.iloc[:0])
        if self._progress.follows(tables[own]):
            self._progress.keep(
                np.concatenate(
                    [
                        np.arange(len(one)) if at == own else np.full(len(one), -1)
                        for at, one in enumerate(tables)
                    ]
                )
            )
        return result

    def as_concatenated(self, name: str, table: Any) -> Any:
        """New rows with the columns and types that `concat` gave in training."""
        like = self._values[name]
        if isinstance(like, pd.Series):
            return table
        table = table.reindex(columns=like.columns)
        wider = {one: kind for one, kind in like.dtypes.items() if is_text(kind) or kind.kind == "f"}
        return table.astype({one: kind for one, kind in wider.items() if table[one].dtype != kind})

    def reloaded(self, name: str, table: Any, format: str, **options: Any) -> Any:
        """Notes a table that the code wrote to a file, as it was read back."""
        self._values[name] = Table(table, format, options) if format == "csv" else None
        return table

    def hand_over(self, file: str, data: Any, format: str, **options: Any) -> None:
        """Stands in for writing `file`. Text really is written, in memory, since reading it back changes types."""
        if format == "csv":
            options.pop("compression", None)
            data = data.to_csv(**options)
        elif format == "numpy":
            data = np.array(data)
        elif format == "feather" or options.get("index") is False:
            data = data.reset_index(drop=True)
        self._progress.files[file] = copy.copy(data)

    def take_over(self, name: str, file: str) -> Any:
        data, table = self._progress.files[file], self._values[name]
        return table.conformed(table.read(io.StringIO(data), "csv")) if table else copy.copy(data)


def _as_category(values: Any, known: Any, others: bool) -> Any:
    codes = known.categories.get_indexer(values)
    unseen = codes == -1
    if others and unseen.any():
        new = pd.Index(np.asarray(values)[unseen]).dropna().unique()
        known = pd.CategoricalDtype(known.categories.append(new), known.ordered) if len(new) else known
        codes = known.categories.get_indexer(values)
    else:
        _refuse_unseen(values, unseen)
    result = pd.Categorical.from_codes(codes, dtype=known)
    return pd.Series(result, values.index, name=values.name) if isinstance(values, pd.Series) else result


def _refuse_unseen(values: Any, is_unknown: Any) -> None:
    if not is_unknown.any():
        return
    unseen = pd.DataFrame(values)[is_unknown].dropna().drop_duplicates()
    if len(unseen):
        columns = ", ".join(f"`{one}`" for one in unseen.columns if one != 0) or "A column"
        raise RowsError(
            f"{columns} has {examples(unseen.itertuples(index=False))}, which training never saw."
        )


def _group_key(key: Any) -> tuple[Any, ...]:
    return tuple(None if pd.isna(one) else one for one in (key if isinstance(key, tuple) else (key,)))


def _guess_format(values: Any, dayfirst: bool) -> Any:
    # Before version 2, pandas read each date on its own.
    if int(pd.__version__.split(".")[0]) < 2 or not isinstance(values, pd.Series):
        return None
    from pandas._libs.tslibs.parsing import guess_datetime_format

    first = next(iter(values.dropna()), None)
    return (guess_datetime_format(first, dayfirst=dayfirst) or "mixed") if isinstance(first, str) else None
