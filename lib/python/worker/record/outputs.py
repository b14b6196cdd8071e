"""Turns what a run shows and leaves behind into outputs."""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Mapping
from typing import Any

from ..values.blobs import Blobs
from ..values.encoder import DEEPEST, Encoder, library_of
from ..values.handles import is_data
from ..values.scrub import Scrubber

Output = dict[str, Any]

CHARTS = {"plotly.BaseFigure", "altair.TopLevelMixin", "bokeh.LayoutDOM"}
FRAMES_A_LEVEL = 12


def is_chart(value: object) -> bool:
    return any(f"{library_of(base)}.{base.__name__}" in CHARTS for base in type(value).__mro__)


class Describer:
    def __init__(self, blobs: Blobs, scrubber: Scrubber) -> None:
        self._blobs, self._scrubber = blobs, scrubber

    def shown(self, value: object) -> Output | None:
        """None unless it is data through and through: what `plt.hist` returns is a way to draw."""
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

    def _describe(self, name: str, value: object) -> tuple[Output, Any, Encoder]:
        encoder = Encoder(self._blobs, self._scrubber)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + DEEPEST * FRAMES_A_LEVEL)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                node = encoder.named(name, value)
            tree = json.dumps(node, separators=(",", ":"), check_circular=False)
        finally:
            sys.setrecursionlimit(limit)
        output = {"tree": self._blobs.tree(tree), "unread": sorted(encoder.unread), "chart": is_chart(value)}
        return output, node, encoder
