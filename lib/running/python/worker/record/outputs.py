"""Turns what a run shows and leaves behind into outputs."""

from __future__ import annotations

import contextlib
import gc
import json
import sys
import warnings
from collections.abc import Mapping
from typing import Any, Callable, Dict

from ..values.blobs import Blobs
from ..values.encoder import DEEPEST, Encoder, Node, library_of
from ..values.handles import is_data
from ..values.ids import with_numbered_ids
from ..values.scrub import Scrubber

Output = Dict[str, Any]

CHARTS = {"plotly.BaseFigure", "altair.TopLevelMixin", "bokeh.LayoutDOM"}
FRAMES_A_LEVEL = 12


def is_chart(value: object) -> bool:
    return any(f"{library_of(base)}.{base.__name__}" in CHARTS for base in type(value).__mro__)


def readers_of(format: int) -> tuple[type[Encoder], type[Scrubber]]:
    """An old format's are loaded only for a reference of that format."""
    if format == 1:
        from ..values.format_1 import Format1, Format1Scrubber

        return Format1, Format1Scrubber
    if format == 2:
        from ..values.format_2 import Format2, Format2Scrubber

        return Format2, Format2Scrubber
    return Encoder, Scrubber


class Describer:
    def __init__(self, blobs: Blobs, scrubber: Scrubber, new_encoder: type[Encoder]) -> None:
        self._blobs, self._scrubber, self._new_encoder = blobs, scrubber, new_encoder

    def shown(self, value: object) -> Output | None:
        """None unless it is data. A value that holds a plot's artists, as `plt.hist` returns, is not."""
        secrets = len(self._scrubber.secrets)
        output, node, encoder = self._describe("", value)
        if secrets != len(self._scrubber.secrets):
            return self.shown(value)
        only_a_name = type(node) is dict and node["kind"] == "opaque" and node["why"] == "opaque"
        return output if is_data(node) and not encoder.has_plot_handle and not only_a_name else None

    def variables(self, values: Mapping[str, object], wanted: set[str]) -> dict[str, Output]:
        """Those that hold data, and the `wanted` ones whatever they hold."""
        secrets = len(self._scrubber.secrets)
        outputs = {}
        for name, value in values.items():
            output, node, encoder = self._describe(name, value)
            if is_data(node) or name in wanted:
                can_change = type(node) is dict and not isinstance(value, (tuple, frozenset, bytes, complex))
                identity = {"identity": str(id(value))} if can_change else {}
                outputs[name] = {
                    **output,
                    **identity,
                    "models": {str(at): kind for at, kind in encoder.models.items()},
                }
        # A secret found late may be a part of a string that was described early.
        return outputs if secrets == len(self._scrubber.secrets) else self.variables(values, wanted)

    def file(self, path: str) -> Output:
        """A file's `content` is None unless a library can read all of it, so that its bytes decide."""
        from ..values.files import packed_text

        hidden = self._scrubber.times_hidden
        content = self._whole(lambda encoder: encoder.file(path))[0]
        if self._scrubber.secrets:
            self._scrubber.clean(packed_text(path))
        is_left_out = bool(content and any(why == "secret" for why, _ in content["unread"]))
        return {"content": content, "holdsSecret": is_left_out or self._scrubber.times_hidden > hidden}

    def plotted(self, figure: object) -> tuple[Output | None, Node]:
        """What a matplotlib figure plots. None unless all of it can be read, so that its pixels decide."""
        return self._whole(lambda encoder: encoder.figure(figure))

    def pages(self, figures: list[Node]) -> Output | None:
        """What a PDF of several pages plots, from the node of each."""
        node = {"kind": "sequence", "type": "pages", "items": figures} if all(figures) else None
        return self._whole(lambda _: node)[0]

    def undrawn(self, error: Exception) -> Output:
        return self._encode(lambda encoder: encoder.failed("figure", error))[0]

    def _whole(self, encode: Callable[[Encoder], Node]) -> tuple[Output | None, Node]:
        with contextlib.suppress(Exception):
            output, node, encoder = self._encode(encode)
            if node is not None and all(why not in ("opaque", "error") for why, _ in encoder.unread):
                return output, node
        return None, None

    def _describe(self, name: str, value: object) -> tuple[Output, Node, Encoder]:
        output, node, encoder = self._encode(lambda encoder: encoder.named(name, value))
        return {**output, "chart": is_chart(value)}, node, encoder

    def _encode(self, encode: Callable[[Encoder], Node]) -> tuple[Output, Node, Encoder]:
        encoder = self._new_encoder(self._blobs, self._scrubber)
        limit, collects = sys.getrecursionlimit(), gc.isenabled()
        # Nodes are many and are no garbage. The collector's passes would take more time than making them.
        gc.disable()
        sys.setrecursionlimit(limit + DEEPEST * FRAMES_A_LEVEL)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                node = encode(encoder)
                encoder.finish()
            tree = json.dumps(node, separators=(",", ":"), check_circular=False)
        finally:
            sys.setrecursionlimit(limit)
            if collects:
                gc.enable()
        tree = with_numbered_ids(tree, encoder.generated_ids)
        return {"tree": self._blobs.tree(tree), "unread": sorted(set(encoder.unread))}, node, encoder
