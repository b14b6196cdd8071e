"""Types that a library describes better than their attributes do."""

from __future__ import annotations

import copy
import enum
import json
import os
import pathlib
import re
import sys
import tempfile
from typing import Any

from .encoder import Encode, Encoder, Node
from .handles import is_data
from .ids import declared_ids, with_numbered_ids
from .media import medium, raw_display
from .objects import class_attributes, is_from_library, or_by_state, own_state, private_names


def _class(encoder: Encoder, kind: type) -> Node:
    """The data of the user's own class, as in `class CFG: rate = 0.1`."""
    data = {name: item for name, item in class_attributes(kind).items() if not _is_method(item)}
    if issubclass(kind, enum.Enum) and not is_from_library(kind):
        data.update((name, member.value) for name, member in kind.__members__.items())
    fields = encoder.fields("class", data)["fields"]
    if not any(map(is_data, fields.values())):
        return ["class", kind.__name__]
    return {"kind": "object", "type": "class", "fields": {"__name__": kind.__name__, **fields}}


def _is_method(item: Any) -> bool:
    """A library's function in a class is a setting, as in `metric = np.mean`."""
    return hasattr(type(item), "__get__") and not (callable(item) and is_from_library(item))


def _tree(encoder: Encoder, tree: Any) -> Node:
    splits = ("children_left", "children_right", "feature", "threshold", "missing_go_to_left")
    names = (*splits, "impurity", "n_node_samples", "weighted_n_node_samples")
    arrays = {name: getattr(tree, name) for name in names if hasattr(tree, name)}
    # A classifier's were counts before scikit-learn 1.4, and are shares since.
    arrays["value"] = (
        tree.value / tree.value.sum(axis=2, keepdims=True) if tree.max_n_classes > 1 else tree.value
    )
    return encoder.fields("Tree", arrays, private=arrays.keys() & {"missing_go_to_left"})


def _window(encoder: Encoder, window: Any) -> Node:
    """What is rolled over and how. Versions differ in the settings that they leave unset."""
    settings = {name: getattr(window, name) for name in ("obj", "_selection", *window._attributes)}
    given = {name: item for name, item in settings.items() if item is not None}
    return encoder.fields(type(window).__name__, given, private=given.keys() & {"axis", "method"})


def _xgboost(encoder: Encoder, booster: Any) -> Node:
    return encoder.fields("Booster", json.loads(booster.save_raw("json"))["learner"])


def _lightgbm(encoder: Encoder, booster: Any) -> Node:
    # A copy forgets which iteration was the best, which is the last unless training stopped early.
    best = booster.best_iteration if booster.best_iteration > 0 else booster.current_iteration()
    dump = {**booster.dump_model(num_iteration=-1), "best_iteration": best}
    return encoder.fields("Booster", dump, private=["version"])


def _catboost(encoder: Encoder, model: Any) -> Node:
    """Its trees and its statistics of categories, without its random id and the time of training."""
    fitted = {}
    if model.is_fitted():
        with tempfile.TemporaryDirectory(dir=os.path.dirname(encoder.blobs.folder)) as folder:
            path = pathlib.Path(folder, "model.json")
            model.save_model(str(path), format="json")
            fitted = {**json.loads(path.read_bytes()), "classes": model.classes_}
        del fitted["model_info"]
    return encoder.fields(type(model).__name__, {"params": model.get_params(), **fitted})


def _torch_module(encoder: Encoder, module: Any) -> Node:
    base = vars(sys.modules["torch"].nn.Module())
    state = {name: item for name, item in own_state(module).items() if name not in base}
    parts = dict([*module._parameters.items(), *module._buffers.items(), *module._modules.items()])
    # A Sequential runs its layers in this order.
    order = {"layer order": [name for name, _ in module._modules.items()]} if len(module._modules) > 1 else {}
    fields = {**state, **parts, **order, "training": module.training}
    return encoder.fields(type(module).__name__, fields, private_names(type(module), state))


def _keras(encoder: Encoder, layer: Any) -> Node:
    """Keras numbers the names of layers by how many the process has made."""
    numbers: dict[str, str] = {}
    text = json.dumps(layer.get_config(), default=lambda other: type(other).__name__)
    for name, stem in re.findall(r'"name": ("([^"]*?)(?:_\d+)?")', text):
        numbers.setdefault(name, f'"{stem} #{len(numbers) + 1}"')
    text = re.sub(r', "shared_object_id": \d+', "", text)
    config = json.loads(re.sub(r'"[^"]*"', lambda found: numbers.get(found[0], found[0]), text))
    weights = [one.numpy() for one in getattr(layer, "weights", None) or getattr(layer, "variables", [])]
    return encoder.fields(type(layer).__name__, {"config": config, "weights": weights})


def graph_data(encoder: Encoder, graph: Any) -> Node:
    edges = {node: dict(around) for node, around in graph.adjacency()}
    parts = {"graph": graph.graph, "nodes": dict(graph.nodes(data=True)), "edges": edges}
    return encoder.fields(type(graph).__name__, parts)


def _graph(encoder: Encoder, graph: Any) -> Node:
    """The order decides the rows of its matrix, and how its algorithms break ties."""
    order = {"node order": [*graph], "edge order": [other for node in graph for other in graph[node]]}
    if graph.is_directed():
        order["incoming order"] = [other for node in graph for other in graph.pred[node]]
    data = graph_data(encoder, graph)
    return encoder.fields(data["type"], order, **data["fields"])


def _widget(encoder: Encoder, widget: Any) -> Node:
    names = {*widget.keys, "value", "options"} - {"layout", "style"}
    traits = {name: getattr(widget, name) for name in names if name[0] != "_" and widget.has_trait(name)}
    return encoder.fields(type(widget).__name__, traits)


def _page(encoder: Encoder, element: Any) -> Node:
    """A part of a folium map, by the whole page. Rendering changes a map, so a copy is rendered."""
    page = copy.deepcopy(element).get_root().render()
    lines = [*filter(None, map(str.strip, with_numbered_ids(page, declared_ids(page)).splitlines()))]
    return encoder.fields(type(element).__name__, {}, html=encoder.sequence("lines", lines))


def _geometry(encoder: Encoder, shape: Any) -> Node:
    measures = {"include_m": True} if getattr(shape, "has_m", False) else {}
    points = sys.modules["shapely"].get_coordinates(shape, include_z=shape.has_z, **measures)
    # Its text, with the number of points in place of each run of them.
    parts = re.sub(r"(?<=\()[^()]+(?=\))", lambda found: str(found[0].count(",") + 1), shape.wkt)
    return encoder.fields(shape.geom_type, {"coordinates": points, "parts": parts})


def _lazy_frame(encoder: Encoder, frame: Any) -> Node:
    plan = frame.explain(optimized=False).splitlines()
    return encoder.fields(
        "LazyFrame", {"plan": plan}, private=["plan"], values=encoder.opaque("lazy LazyFrame")
    )


FORMS: dict[str, Encode] = {
    "builtins.type": _class,
    "sklearn.Tree": _tree,
    "pandas.BaseWindow": _window,
    "xgboost.Booster": _xgboost,
    "lightgbm.Booster": _lightgbm,
    "catboost.CatBoost": _catboost,
    "torch.Module": _torch_module,
    **dict.fromkeys(["keras.Layer", "keras.BaseOptimizer", "keras.Metric"], _keras),
    "keras.Variable": lambda encoder, variable: encoder.fields("Variable", {"values": variable.numpy()}),
    "keras.KerasTensor": lambda e, tensor: e.fields(
        "KerasTensor", {"shape": tensor.shape, "dtype": tensor.dtype}
    ),
    "networkx.Graph": _graph,
    **dict.fromkeys(
        [f"networkx.{view}View" for view in ("Node", "NodeData", "OutEdge", "OutEdgeData", "DiDegree")],
        lambda encoder, view: encoder.sequence(type(view).__name__, view),
    ),
    "ipywidgets.Widget": _widget,
    # The second is a generated package's stand-in.
    **dict.fromkeys(["*.DisplayObject", "*.BrowserOnly"], medium),
    "_nbproof.RawDisplay": raw_display,
    "branca.Element": _page,
    "shapely.BaseGeometry": _geometry,
    "pyproj.CRS": lambda encoder, crs: encoder.scalar("CRS", crs.to_string()),
    "polars.LazyFrame": _lazy_frame,
    **dict.fromkeys(
        ["ipywidgets.Output", "h5py.Group", "netCDF4.Dataset"], lambda *_: ["handle", "resource"]
    ),
}
ENCODERS = {name: or_by_state(encode) for name, encode in FORMS.items()}
