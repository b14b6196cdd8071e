"""In a fresh Python: the notebook's own rows must get the notebook's predictions, whatever other rows come with them."""

from __future__ import annotations

import importlib
import os
import pickle
import sys
import warnings
from typing import Any, Iterator

from ..channel import Channel
from .blame import first_difference, line_that_raised
from .bundle import as_table
from .confidence import Confidence

MOST_COLUMNS = 6
BATCH = 200
CODE = (".py", ".pyc", ".so", ".pyd", ".dll", ".dylib")


class Unproven(Exception):
    def __init__(self, problem: str, line: str | None = None) -> None:
        self.problem, self.line = problem, line


class Service:
    def __init__(self, channel: Channel) -> None:
        warnings.simplefilter("ignore")

    def prove(self, folder: str, path: list[str], package: str, hidden: list[str]) -> dict[str, Any]:
        """`package` is the folder of the code, and `hidden` are the folders and files that hold the data."""
        sys.path[:], sys.dont_write_bytecode = path, True
        opened = _refuse_files(hidden, folder)
        try:
            with open(os.path.join(folder, "rows.pickle"), "rb") as file:
                rows, expected, singles, total = pickle.load(file)
            predictor = importlib.import_module("joblib").load(os.path.join(folder, "predictor.joblib"))
            Proof(predictor, rows, expected, package).run(singles)
        except Unproven as unproven:
            return {"problem": unproven.problem, "line": unproven.line}
        except Exception as error:
            problem = f"it reads {opened[0]}" if opened else f"it stops with {_described(error)}"
            return {"problem": problem, "line": line_that_raised(error, package)}
        if opened:
            return {"problem": f"it reads {opened[0]}"}
        return {"rows": len(rows), "of": total, "alone": len(singles)}


class Proof:
    def __init__(self, predictor: Any, rows: Any, expected: Any, package: str) -> None:
        self.numpy = importlib.import_module("numpy")
        self.predictor, self.expected, self.package = predictor, expected, package
        self.targets = [name for name in getattr(predictor, "stand_ins", ()) if name in rows]
        # Labels that no code can take for positions, or for those of training.
        self.with_targets = rows.reset_index(drop=rows.index.names[0] is None)
        self.with_targets.index = 10**9 + 7 * self.numpy.arange(len(rows))[::-1]
        self.rows = self.with_targets.drop(columns=self.targets)
        self.chance = self.numpy.random.RandomState(0)
        self.confidence = Confidence(predictor) if _are_coarse(expected) else None
        #: The models' confidence for each of the rows, when all came together.
        self.together: Any = None

    def run(self, singles: list[int]) -> None:
        every = self.numpy.arange(len(self.rows))
        before = self.rows.copy()
        wrong = self.wrong(self.rows, every)
        if not self.rows.equals(before):
            raise Unproven("it changes the rows that it is given")
        if len(wrong):
            self.explain(every, wrong)
        self.together = self.confidence and self.confidence.of(len(every))
        self.refuse_fitting(self.rows.iloc[singles[:1]])
        self.check(self.chance.permutation(every), "in another order")
        for position in singles:
            self.check(self.numpy.array([position]), "on its own")
        for batch in self.lopsided_batches():
            self.check(batch, "among other rows")
        self.try_gaps()
        self.try_other_targets()

    def scored(self, rows: Any) -> tuple[Any, Any, Any]:
        """For each of the rows its place among the predictions, or -1. Then those, and the confidence in them."""
        if self.confidence:
            self.confidence.forget()
        given = self.predictor.predict(rows)
        if not hasattr(given, "iloc") or not given.index.is_unique or not given.index.isin(rows.index).all():
            raise Unproven("`predict` does not give a Series or a frame with the labels of its rows")
        return (
            given.index.get_indexer(rows.index),
            as_table(given),
            self.confidence and self.confidence.of(len(given)),
        )

    def wrong(self, rows: Any, positions: Any, may_drop: bool = False) -> Any:
        """Those of the `positions` whose `rows` do not get the notebook's predictions."""
        places, found, confidence = self.scored(rows)
        is_scored = places >= 0
        is_wrong = ~is_scored & (not may_drop)
        for now, before in ((found, self.expected), (confidence, self.together)):
            if now is not None and before is not None and is_scored.any():
                is_wrong[is_scored] |= ~_same(now[places[is_scored]], before, positions[is_scored])
        return positions[is_wrong]

    def check(self, positions: Any, how: str) -> None:
        rows = self.rows.iloc[positions]
        try:
            wrong = self.wrong(rows, positions)
        except Unproven:
            raise
        except Exception as error:
            line = self.blame(rows, self.rows, rows.index[-1]) or line_that_raised(error, self.package)
            raise Unproven(f"a row {how} stops it with {_described(error)}", line) from None
        if len(wrong):
            line = self.blame(rows, self.rows, self.rows.index[wrong[0]])
            raise Unproven(f"a row gets another prediction {how} than the notebook gave it", line)

    def explain(self, every: Any, wrong: Any) -> None:
        label = self.rows.index[wrong[0]]
        if self.targets and not len(self.wrong(self.with_targets, every)):
            line = self.blame(self.rows, self.with_targets, label)
            raise Unproven(f"the predictions depend on the target, `{self.targets[0]}`", line)
        line = self.blame(self.rows.loc[[label]], self.rows, label)
        raise Unproven(f"{len(wrong)} of the notebook's {len(every)} rows do not get its predictions", line)

    def blame(self, one: Any, other: Any, label: Any) -> str | None:
        """The first line at which a row comes out differently in two batches."""
        batches = [rows.loc[[*rows.index.drop(label)[:BATCH], label]] for rows in (one, other)]
        # The row also stands at another place, in case its place is what matters.
        batches[0] = batches[0].iloc[1:] if len(batches[0]) == len(batches[1]) > 1 else batches[0]
        return first_difference(self.predictor.predict, batches, self.package, self.targets)

    def refuse_fitting(self, rows: Any) -> None:
        fitted = []

        def notice(frame: Any, event: str, _: Any) -> None:
            if event == "call" and frame.f_code.co_name in (
                "fit",
                "fit_transform",
                "partial_fit",
                "fit_predict",
            ):
                fitted.append(type(frame.f_locals.get("self")).__name__)

        sys.setprofile(notice)
        try:
            self.predictor.predict(rows)
        except Exception:
            # The same row is tried again, and its error is then explained.
            pass
        finally:
            sys.setprofile(None)
        if fitted:
            raise Unproven(f"it fits a {fitted[0]} on the new rows")

    def lopsided_batches(self) -> Iterator[Any]:
        """Rows from one end of a column. Whatever is computed across a batch is then far from what training had."""
        size = min(BATCH, max(2, len(self.rows) // 3))
        order = (
            self.expected[:, 0]
            .astype(float if self.expected.dtype.kind in "fiub" else str)
            .argsort(kind="stable")
        )
        yield from (order[:size], order[::-1][:size])
        for name in self.some_columns()[:2]:
            yield self.by_value(name)[::-1][:size]

    def some_columns(self) -> list[int]:
        """Numbers first, since most statistics are of those."""
        shuffled = self.chance.permutation(self.rows.shape[1])
        return sorted(shuffled, key=lambda at: self.rows.dtypes.iloc[at].kind not in "fiu")[:MOST_COLUMNS]

    def by_value(self, at: int) -> Any:
        column = self.rows.iloc[:, at]
        known = self.numpy.flatnonzero(column.notna())
        values = column.iloc[known] if column.dtype.kind in "fiu" else column.iloc[known].astype(str)
        return known[self.numpy.asarray(values).argsort(kind="stable")]

    def try_gaps(self) -> None:
        """Code that fills gaps does nothing on rows that have none, so some are made."""
        floats = [at for at, kind in enumerate(self.rows.dtypes) if kind.kind == "f"]
        # The last try is for the columns of a wide table that had no turn.
        for columns in [*([at] for at in self.some_columns()), *([floats] if len(floats) > 1 else [])]:
            at = columns[0]
            order = self.by_value(at)
            size = min(BATCH // 4, len(order) // 3)
            if not size or self.rows.dtypes.iloc[at].kind in "iub":
                continue
            emptied = self.chance.permutation(order[size:-size])[:size]
            batches = []
            for others in (order[:size], order[-size:]):
                batch = self.rows.iloc[
                    self.numpy.column_stack([others[: len(emptied)], emptied]).ravel()
                ].copy()
                batch.iloc[1::2, columns] = self.numpy.nan
                batches.append(batch)
            labels = self.rows.index[emptied]
            try:
                (places, *first), (other_places, *second) = (self.scored(batch) for batch in batches)
            except Exception:
                # The notebook would stop at such a gap too.
                continue
            places, other_places = places[1::2], other_places[1::2]
            both = (places >= 0) & (other_places >= 0)
            is_different = (places >= 0) != (other_places >= 0)
            for one, other in zip(first, second):
                if one is not None and other is not None and both.any():
                    is_different[both] |= ~_same(one[places[both]], other, other_places[both])
            differing = labels[is_different]
            if len(differing):
                line = self.blame(batches[0], batches[1], differing[0])
                raise Unproven("a gap is filled from the other new rows", line)

    def try_other_targets(self) -> None:
        """A target that is given must change nothing. It may still decide whether a row is kept."""
        if not self.targets or len(self.rows) < 2:
            return
        rows = self.with_targets.iloc[: 5 * BATCH].copy()
        for name in self.targets:
            rows[name] = rows[name].iloc[self.chance.permutation(len(rows))].values
        wrong = self.wrong(rows, self.numpy.arange(len(rows)), may_drop=True)
        if len(wrong):
            line = self.blame(self.rows, rows, rows.index[wrong[0]])
            raise Unproven(f"the predictions depend on the target, `{self.targets[0]}`", line)


def _are_coarse(predictions: Any) -> bool:
    """Classes, or numbers that were rounded."""
    numpy = importlib.import_module("numpy")
    return predictions.dtype.kind != "f" or 2 * len(numpy.unique(predictions[:, -1])) <= len(predictions)


def _same(found: Any, table: Any, positions: Any) -> Any:
    """For each row of `found`, whether it is that row of `table`."""
    numpy, wanted = importlib.import_module("numpy"), table[positions]
    if found.shape != wanted.shape:
        return numpy.zeros(len(found), dtype=bool)
    if found.dtype.kind in "fiub" and wanted.dtype.kind == "f":
        tolerance = 1e-9 if wanted.dtype.itemsize >= 8 else 1e-5
        # Sums are taken in another order for another number of rows, so a value near zero has noise of its own.
        sizes = numpy.abs(table[numpy.isfinite(table)])
        noise = tolerance * float(numpy.median(sizes)) if len(sizes) else 0
        return numpy.isclose(found, wanted, tolerance, noise, equal_nan=True).all(axis=1)
    missing = importlib.import_module("pandas").isna
    found, wanted = (numpy.where(missing(one), None, one.astype(object)) for one in (found, wanted))
    return (found == wanted).all(axis=1)


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().splitlines()[0][:160] if str(error).strip() else ''}"


def _refuse_files(hidden: list[str], allowed: str) -> list[str]:
    """Makes the data unreadable. The list gets each file that is asked for."""
    opened: list[str] = []

    def is_in(path: str, folders: list[str]) -> bool:
        return any((path + os.sep).startswith(os.path.join(folder, "")) for folder in folders)

    own = [os.path.realpath(one) for one in (allowed, sys.prefix, sys.base_prefix)]

    def check(file: Any) -> None:
        if not isinstance(file, (str, bytes, os.PathLike)):
            return
        path = os.path.realpath(os.fsdecode(file))
        if is_in(path, hidden) and not is_in(path, own) and not path.endswith(CODE) and os.path.isfile(path):
            opened.append(os.path.basename(path))
            raise PermissionError(f"{opened[-1]} is not there when new rows are scored")

    sys.addaudithook(lambda event, details: check(details[0]) if event == "open" else None)
    return opened
