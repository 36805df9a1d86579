"""The kinds of input, and how a file's name or first bytes tell them apart."""

import re
from collections import Counter
from typing import Literal

Kind = Literal["sound", "image", "melody"]

SIGNATURE_BYTES = 12
BLANK: dict[Kind, str] = {
    "sound": "it is silent",
    "image": "it is blank",
    "melody": "it has no notes",
}

_SUFFIXES: dict[Kind, str] = {
    "sound": (
        "wav wave bwf w64 rf64 aif aiff aifc caf au flac wv ape mp3 ogg oga opus m4a aac wma amr"
    ),
    "image": "png jpg jpeg jfif webp tif tiff bmp gif heic heif",
    "melody": "mid midi kar rmi smf abc musicxml mxl",
}
_KIND_OF_SUFFIX = {suffix: kind for kind, text in _SUFFIXES.items() for suffix in text.split()}
_SIGNATURES: dict[Kind, bytes] = {
    "sound": rb"RIFF....WAVE|FORM....AIF[FC]|fLaC|OggS|ID3[\x02-\x04]|\xff[\xfb\xf3]|....ftypM4A",
    "image": rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP|GIF8[79]a|....ftyphei[cx]",
    "melody": rb"MThd|RIFF....RMID",
}


def kind_of_name(name: str) -> Kind | None:
    _, dot, suffix = name.rpartition(".")
    return _KIND_OF_SUFFIX.get(suffix.lower()) if dot else None


def kind_of_start(start: bytes) -> Kind | None:
    found = (kind for kind, pattern in _SIGNATURES.items() if re.match(pattern, start, re.DOTALL))
    return next(found, None)


def prevailing(counts: Counter[Kind | None]) -> Kind:
    """The commonest, but sample packs come with cover art and with MIDI, so sounds are favoured."""
    if counts["melody"] > 10 * counts["sound"] + counts["image"]:
        return "melody"
    return "image" if counts["image"] > counts["sound"] else "sound"


def plural(kind: Kind | None) -> str:
    return {None: "sounds, melodies or images", "melody": "melodies"}.get(kind, f"{kind}s")
