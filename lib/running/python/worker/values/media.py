"""What a notebook shows that is no text: pictures, sound and video that its code made, and raw MIME bundles."""

from __future__ import annotations

import array
import io
from typing import Any

from .encoder import Encoder, Node
from .standard import display_object

# A longer text cannot be a path, so it is the medium itself in base64.
LONGEST_PATH = 260
LOUDEST = 32767


class RawDisplay:
    """What `display(bundle, raw=True)` was given."""

    def __init__(self, bundle: object) -> None:
        self.bundle = bundle


def raw_display(encoder: Encoder, shown: RawDisplay) -> Node:
    return encoder.node(shown.bundle)


def medium(encoder: Encoder, value: Any) -> Node:
    """One that the code made is a result. One from a file is locked as that file."""
    name = type(value).__name__
    if name not in ("Image", "Audio", "Video") or not _is_made(value):
        return display_object(encoder, value)
    # IPython turns samples into a WAV file at once. A generated package's stand-in keeps them.
    holds_samples = name == "Audio" and not isinstance(value.data, bytes)
    return encoder.fields(name, {"data": _wav_of(value) if holds_samples else value.data})


def _is_made(value: Any) -> bool:
    if getattr(value, "filename", None) or getattr(value, "url", None):
        return False
    if isinstance(value.data, str):
        return len(value.data) > LONGEST_PATH and "://" not in value.data
    return hasattr(value.data, "__len__")


def _wav_of(sound: Any) -> bytes:
    """The file that IPython makes of these samples: 16 bits each, with a row for each channel."""
    import wave

    rows = sound.data.tolist() if hasattr(sound.data, "tolist") else list(sound.data)
    channels = rows if hasattr(rows[0], "__len__") else [rows]
    samples = [float(sample) for frame in zip(*channels) for sample in frame]
    peak = (max(map(abs, samples)) or 1) if sound.normalize else 1
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setnchannels(len(channels))
        writer.setframerate(sound.rate)
        writer.setsampwidth(2)
        writer.writeframes(array.array("h", (int(sample / peak * LOUDEST) for sample in samples)))
    return file.getvalue()
