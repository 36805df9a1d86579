"""An ABC file to its tunes, each a text that stands alone."""

import re
from typing import NamedTuple

_NUMBER = re.compile(r"^[ \t]*X:", re.MULTILINE)
_KEY = re.compile(r"^[ \t]*K:", re.MULTILINE)
_TITLE = re.compile(r"^[ \t]*T:[ \t]*([^%\n]*)", re.MULTILINE)
_INHERITED = re.compile(r"^[LMQ]:.{0,80}\n", re.MULTILINE)


class Tune(NamedTuple):
    title: str
    text: str


def split_tunes(text: str) -> list[Tune]:
    """Empty if the text is not ABC. A lone tune may leave out its `X:` line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    header, *bodies = _NUMBER.split(text)
    if not bodies:
        header, bodies = "", ["1\n" + text] if _KEY.search(text) else []
    shared = "".join({line[0]: line for line in _INHERITED.findall(header)}.values())
    tunes = []
    for body in bodies:
        number, _, rest = body.partition("\n")
        title = _TITLE.search(rest)
        tunes.append(Tune(title[1].strip()[:100] if title else "", f"X:{number}\n{shared}{rest}"))
    return tunes
