"""Plotly, Altair and Bokeh, by specification and data, without generated ids."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

from .encoder import Encode, Encoder, Node
from .objects import or_by_state

ALTAIR_ID = re.compile(r"\b(param|view|selector|data)[_-]?(\d+|[0-9a-f]{16,}(_\d+)?)(?![0-9a-z])")


def _plain(value: Any) -> Any:
    """A chart is the same whether its data came as a list, a tuple or an array."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist") and hasattr(value, "dtype"):
        kind = getattr(value.dtype, "kind", "O")
        value = (value.astype(str) if kind in "mM" else value).tolist()
        if kind in "biuf":
            return value
    return [*map(_plain, value)] if isinstance(value, (list, tuple)) else value


def _plotly(encoder: Encoder, figure: Any) -> Node:
    frames = [frame.to_plotly_json() for frame in figure.frames]
    traces = [{key: item for key, item in trace.items() if key != "uid"} for trace in figure._data]
    parts = {"data": traces, "layout": figure._layout, "frames": frames}
    node = encoder.mapping("Plotly chart", _plain(parts).items())
    for entry in node["entries"]:
        if entry[0] == "layout":
            entry[1] = encoder.marked(entry[1], ["template"])
    return node


def _altair(encoder: Encoder, chart: Any) -> Node:
    transformers = sys.modules["altair"].data_transformers
    with transformers.enable("default", max_rows=None):
        spec = chart.to_dict(validate=False)
    datasets = spec.pop("datasets", {})
    spec.pop("$schema", None)
    generated = {*datasets, *_own_names(spec)}
    numbers: dict[str, str] = {}

    def renumber(found: re.Match[str]) -> str:
        name = found[0]
        return numbers.setdefault(name, f"{found[1]}_{len(numbers) + 1}") if name in generated else name

    spec = json.loads(ALTAIR_ID.sub(renumber, json.dumps(spec, sort_keys=True)))
    spec["datasets"] = {numbers.get(name, name): rows for name, rows in datasets.items()}
    return encoder.mapping("Altair chart", spec.items())


def _own_names(spec: Any) -> list[str]:
    """What the specification names its own parts, as opposed to the data's columns."""
    parts = spec.values() if isinstance(spec, dict) else spec if isinstance(spec, list) else []
    name = spec.get("name") if isinstance(spec, dict) else None
    return [
        *([name] if isinstance(name, str) else []),
        *(name for part in parts for name in _own_names(part)),
    ]


def _bokeh(encoder: Encoder, model: Any) -> Node:
    properties = model.properties_with_values(include_defaults=False)
    return encoder.fields(type(model).__name__, _plain(properties))


ENCODERS: dict[str, Encode] = {
    "plotly.BaseFigure": _plotly,
    "plotly.BasePlotlyType": lambda e, part: e.mapping(
        type(part).__name__, _plain(part.to_plotly_json()).items()
    ),
    # A layer that gets its data from the chart that it is put in has no specification of its own.
    "altair.TopLevelMixin": or_by_state(_altair),
    # A selection's generated name depends on how many were made before it. Its chart locks it.
    "altair.Parameter": lambda encoder, _: ["handle", "resource"],
    "bokeh.HasProps": _bokeh,
    "bokeh.Document": lambda encoder, _: ["handle", "resource"],
}
