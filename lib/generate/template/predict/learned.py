"""What the preparation learns from the training rows, so that new rows are prepared in the very same way."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .following import Following
from .rows import RowsError, examples, guess_format, is_text, refuse_unseen


class Learned(Following):
    """Each method stands in for a call that learns and applies in one go, and keeps what it learned under `name`."""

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
            refuse_unseen(values, codes == -1)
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
                refuse_unseen(values, unseen)
        return result

    def rescaled(self, name: str, scale: Any, data: Any, *arguments: Any, **options: Any) -> Any:
        """A function that shifts and stretches each column by its own statistics, such as `zscore`."""
        given = np.asarray(data, dtype=float)
        if self.fitting:
            result = scale(data, *arguments, **options)
            self._values[name] = _scaling(given, np.asarray(result, dtype=float)), hasattr(result, "index")
            return result
        (shift, divisor, base), has_labels = self._values[name]
        return ((data if has_labels else given) - shift) / divisor + base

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
        return self.once(name, lambda: guess_format(values, dayfirst))


def _as_category(values: Any, known: Any, others: bool) -> Any:
    codes = known.categories.get_indexer(values)
    unseen = codes == -1
    if others and unseen.any():
        new = pd.Index(np.asarray(values)[unseen]).dropna().unique()
        known = pd.CategoricalDtype(known.categories.append(new), known.ordered) if len(new) else known
        codes = known.categories.get_indexer(values)
    else:
        refuse_unseen(values, unseen)
    result = pd.Categorical.from_codes(codes, dtype=known)
    return pd.Series(result, values.index, name=values.name) if isinstance(values, pd.Series) else result


def _scaling(given: Any, scaled: Any) -> tuple[Any, Any, Any]:
    """Three values with which `(given - shift) / divisor + base` is `scaled`."""
    mean, spread = np.nanmean(given, axis=0), np.nanstd(given, axis=0)
    # The usual formula comes first, since it also rounds alike, and that can decide a tie between neighbours.
    if spread.all() and np.allclose((given - mean) / spread, scaled, rtol=1e-12, atol=1e-12, equal_nan=True):
        return mean, spread, 0
    shift, base = np.nanmin(given, axis=0), np.nanmin(scaled, axis=0)
    before, after = np.nanmax(given, axis=0) - shift, np.nanmax(scaled, axis=0) - base
    return shift, np.where(before == 0, 1, before / np.where(before == 0, 1, after)), base


def _group_key(key: Any) -> tuple[Any, ...]:
    return tuple(None if pd.isna(one) else one for one in (key if isinstance(key, tuple) else (key,)))
