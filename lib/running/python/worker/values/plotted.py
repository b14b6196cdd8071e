"""What a matplotlib figure plots: data, colours, text and scales. Fonts, sizes and automatic ticks are left out."""

from __future__ import annotations

import copy
import datetime
from numbers import Real
from typing import Any, Callable

import numpy as np
from matplotlib import colors, dates, ticker

from .encoder import library_of


def plotted(figure: Any) -> dict[str, Any]:
    """Raises when a part cannot be read."""
    titles = [getattr(figure, name, None) for name in ("_suptitle", "_supxlabel", "_supylabel")]
    parts = _drawn(figure, [figure.patch, *figure.axes, *titles], None)
    return {
        "titles": [title and title.get_text() for title in titles],
        "axes": [_axes(axes) for axes in figure.axes if axes.get_visible()],
        **parts,
    }


def _axes(axes: Any) -> dict[str, Any]:
    if axes.name not in ("rectilinear", "polar") or library_of(type(axes)) != "matplotlib":
        raise TypeError("its projection is not known")
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    if hasattr(axes, "_colorbar") or axes.get_label() == "<colorbar>":
        # Its colours are those of the artist that it explains.
        return {"colorbar": [*titles, _axis(axes, "x", False), _axis(axes, "y", False)]}
    frame = [axes.patch, axes.xaxis, axes.yaxis, *axes.spines.values(), *axes.child_axes]
    return {
        "projection": axes.name,
        "shows axes": axes.axison,
        "title": titles,
        **{name: _axis(axes, name, not getattr(axes, f"get_autoscale{name}_on")()) for name in "xy"},
        "insets": [*map(_axes, axes.child_axes)],
        **_drawn(axes, [*frame, axes.title, axes._left_title, axes._right_title], axes),
    }


def _axis(axes: Any, name: str, has_set_limits: bool) -> dict[str, Any]:
    axis = getattr(axes, f"{name}axis")
    limits = [*map(float, axis.get_view_interval())]
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    parts = {"label": axis.get_label_text(), "scale": axis.get_scale(), "inverted": limits[0] > limits[1]}
    # Some plots set limits that only repeat the range of their data.
    if has_set_limits and not np.allclose(sorted(limits), axis.get_data_interval(), rtol=1e-9, atol=0):
        parts["limits"] = [limit - _origin(axis) for limit in limits]
    if isinstance(locator, ticker.FixedLocator) or "Category" in type(locator).__name__:
        places = [*map(float, locator())]
        parts["ticks"] = [*zip([place - _origin(axis) for place in places], formatter.format_ticks(places))]
    elif isinstance(formatter, FORMATS_OF_THE_USER):
        parts["format"] = formatter.format_ticks(limits)
    return parts


def _drawn(owner: Any, frame: list[Any], axes: Any) -> dict[str, Any]:
    """The artists of a figure or an axes, by group, in the order in which they are drawn."""
    groups: dict[str, list[Any]] = {}
    skipped = set(map(id, frame))
    for artist in sorted(owner.get_children(), key=lambda artist: artist.get_zorder()):
        if id(artist) in skipped or not artist.get_visible():
            continue
        kinds = [base.__name__ for base in type(artist).__mro__ if base.__name__ in ARTISTS]
        if library_of(type(artist)) != "matplotlib" or not kinds:
            raise TypeError("it may draw anything")
        group, describe = ARTISTS[kinds[0]]
        parts = describe(artist, axes)
        # An artist without points only lends its look to a legend.
        if "x" not in parts or len(parts["x"]):
            groups.setdefault(group, []).append(parts)
    return groups


def _points(points: Any, transform: Any, axes: Any) -> dict[str, Any]:
    """In the units of the data, where the artist is placed by those."""
    points = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2)
    in_data = axes is not None and transform.contains_branch(axes.transData)
    if in_data and transform is not axes.transData:
        points = (transform - axes.transData).transform(points)
    if in_data:
        points = points - [_origin(axes.xaxis), _origin(axes.yaxis)]
    return {"x": points[:, 0], "y": points[:, 1], "in data units": bool(in_data)}


def _origin(axis: Any) -> float:
    """Where positions count from. Versions differ in that for dates, and for bars that only their labels name."""
    locator = axis.get_major_locator()
    if isinstance(locator, ticker.FixedLocator) and axis.get_scale() == "linear" and len(locator.locs):
        has_own_labels = not isinstance(axis.get_major_formatter(), ticker.ScalarFormatter)
        return float(locator.locs[0]) if has_own_labels else 0.0
    has_dates = isinstance(locator, dates.DateLocator)
    return float(dates.date2num(datetime.datetime(1970, 1, 1))) if has_dates else 0.0


def _colour(colour: Any, alpha: Any = None) -> str:
    return str(colors.to_hex(colors.to_rgba(colour, alpha), keep_alpha=True))


def _mapped(artist: Any) -> dict[str, Any]:
    """The values that an artist turns into colours, and how."""
    values = artist.get_array()
    if values is None:
        return {}
    # Scaling the figure's own norm would change what it draws later.
    norm = copy.deepcopy(artist.norm)
    norm.autoscale_None(values)
    steps = np.linspace(float(norm.vmin), float(norm.vmax), 33)
    return {
        "values": np.ma.filled(values.astype(float), np.nan)
        if np.ma.is_masked(values)
        else np.asarray(values),
        "range": steps[[0, -1]],
        "colormap": " ".join(map(_colour, artist.get_cmap()(norm(steps)))),
    }


def _line(line: Any, axes: Any) -> dict[str, Any]:
    has_marker = str(line.get_marker()).strip().lower() not in ("", "none")
    marker = [str(line.get_marker()), _colour(line.get_markerfacecolor())] if has_marker else None
    style = {"style": [line.get_linestyle(), line.get_drawstyle()], "marker": marker}
    points = _points(line.get_xydata(), line.get_transform(), axes)
    through = {"through": [line._xy1, line._xy2, line._slope]} if hasattr(line, "_xy1") else {}
    return {**(through or points), "color": _colour(line.get_color(), line.get_alpha()), **style}


def _patch(patch: Any, axes: Any) -> dict[str, Any]:
    look = {"color": _colour(patch.get_facecolor()), "edge": _colour(patch.get_edgecolor())}
    if hasattr(patch, "_posA_posB"):
        # An arrow's outline depends on the size of the figure.
        return {**look, **_points(patch._posA_posB, patch.get_transform(), axes)}
    if hasattr(patch, "theta2") and hasattr(patch, "r"):
        # Older versions worked out a pie's angles in single precision.
        return {
            **look,
            "wedge": np.float32([*patch.center, patch.r, patch.width or 0, patch.theta1, patch.theta2]),
        }
    outline = patch.get_patch_transform().transform(patch.get_path().vertices)
    # Versions differ in the corner at which a rectangle starts.
    corners = (
        np.unique(outline, axis=0) if len(outline) == 5 and (outline[0] == outline[4]).all() else outline
    )
    return {**look, **_points(corners, patch.get_data_transform(), axes), "hatch": patch.get_hatch()}


def _collection(collection: Any, axes: Any) -> dict[str, Any]:
    parts = _mapped(collection)
    if not parts:
        parts = {
            "colors": np.asarray(collection.get_facecolor()),
            "edges": np.asarray(collection.get_edgecolor()),
        }
    if hasattr(collection, "_coordinates"):
        mesh = _points(collection._coordinates, collection.get_transform(), axes)
        return {**parts, **mesh, "values": np.ravel(parts.get("values"))}
    parts.update(_points(collection.get_offsets(), collection.get_offset_transform(), axes))
    if type(collection).__name__ == "Quiver":
        return {**parts, "u": collection.U, "v": collection.V}
    if hasattr(collection, "_widths"):
        raise TypeError("the sizes of its ellipses are not public")
    outlines = [path.vertices for path in collection.get_paths()]
    shapes = _points(np.concatenate([np.empty((0, 2)), *outlines]), collection.get_transform(), axes)
    sizes = np.asarray(getattr(collection, "get_sizes", list)(), float)
    return {**parts, "shapes": {**shapes, "lengths": [*map(len, outlines)]}, "sizes": sizes}


def _text(text: Any, _: Any) -> dict[str, Any]:
    place = [*text.xy, *text.xyann] if hasattr(text, "xyann") else text.get_unitless_position()
    return {
        "text": text.get_text(),
        "at": [float(one) if isinstance(one, Real) else one for one in place],
        "color": _colour(text.get_color()),
    }


def _legend(legend: Any, _: Any) -> dict[str, Any]:
    keys = [line.get_color() for line in legend.get_lines()] + [
        one.get_facecolor() for one in legend.get_patches()
    ]
    texts = [text.get_text() for text in (legend.get_title(), *legend.get_texts())]
    return {"texts": texts, "colors": [*map(_colour, keys)]}


FORMATS_OF_THE_USER = (
    ticker.FuncFormatter,
    ticker.PercentFormatter,
    ticker.StrMethodFormatter,
    ticker.FormatStrFormatter,
)
ARTISTS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "Line2D": ("lines", _line),
    "Patch": ("patches", _patch),
    "Collection": ("collections", _collection),
    "Text": ("texts", _text),
    "Legend": ("legends", _legend),
    "AxesImage": (
        "images",
        lambda one, _: {**_mapped(one), "extent": [*map(float, one.get_extent())], "origin": one.origin},
    ),
}
