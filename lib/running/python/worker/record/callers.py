"""Tells on whose behalf the standard library acts."""

from __future__ import annotations

from types import FrameType
from typing import NamedTuple

from ..values.objects import STANDARD_LIBRARY, is_library_path

OWN_CODE = "<_nbproof"
HOOKS = ("<_nbproof.record.files", "<_nbproof.record.import_hooks", "<_nbproof.audit_events")


class Caller(NamedTuple):
    #: "user", "library" or "nbproof".
    kind: str
    #: The top-level module of the caller, and of each frame of the standard library that it called.
    modules: set[str]
    #: The names of those frames.
    through: set[str]
    #: The top-level module of the caller.
    package: str = ""


def caller_of(frame: FrameType | None) -> Caller:
    """The nearest frame outside the standard library, from `frame` up."""
    modules: set[str] = set()
    through: set[str] = set()
    while frame:
        file = frame.f_code.co_filename
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        modules.add(package)
        if file.startswith(OWN_CODE):
            return Caller("nbproof", modules, through)
        is_standard = file.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages" not in file
        if not is_standard:
            return Caller("library" if is_library_path(file) else "user", modules, through, package)
        through.add(frame.f_code.co_name)
        frame = frame.f_back
    return Caller("library", modules, through)


def above_hooks(frame: FrameType | None) -> FrameType | None:
    """The frame whose call set off one of our hooks."""
    while frame and frame.f_code.co_filename.startswith(HOOKS):
        frame = frame.f_back
    return frame
