"""The page for a groove: taps and drums as a velocity heat map, with playback."""

from collections.abc import Sequence
from typing import Any

from handful.files import PathLike
from handful.grooves.drummer import Groove
from handful.grooves.hits import Hit
from handful.grooves.kit import VOICES
from handful.grooves.playback import Sampler, audio_bytes, choose_kit, rendered
from handful.reports.page import write_page
from handful.reports.previews import data_url

PLAYED_SECONDS = 300

_ROWS = ("crash", "ride", "open hat", "closed hat", "pedal hat", "high tom", "mid tom", "low tom")
ROWS = ("tap", *_ROWS, "side stick", "snare", "kick")
assert set(ROWS[1:]) == set(VOICES)


def report_groove(
    grooves: Groove | Sequence[Groove], path: PathLike, *, kit: PathLike | None = None
) -> None:
    """Writes one HTML page for a performance or its variations, up to five minutes in all.

    Example:
        handful.report_groove(handful.groove("x..x..X."), "page.html")
    """
    several = [grooves] if isinstance(grooves, Groove) else list(grooves)
    first, (sampler, _) = several[0], choose_kit(kit)
    first.check_output(path)
    lines = first.bar_lines
    shown = lines[:2] + [line for line in lines[2:] if line <= PLAYED_SECONDS / len(several)]
    data = {
        "kind": "sound",
        "rows": ROWS,
        "lines": shown,
        "beats": [beat for beat in first.beat_times if beat < shown[-1]],
        "taps": playable(first.taps, shown[-1], sampler),
        "takes": [
            playable(made.hits, shown[-1], sampler) | {"seed": made.seed} for made in several
        ],
    }
    write_page("groove.html", path, data=data, groove=first, bars=len(lines) - 1)


def playable(hits: Sequence[Hit], seconds: float, sampler: Sampler) -> dict[str, Any]:
    kept = [hit for hit in hits if hit.time < seconds]
    sound = audio_bytes(rendered(kept, min(seconds, PLAYED_SECONDS), sampler), ".mp3", 64_000)
    return {
        "hits": [[round(hit.time, 3), ROWS.index(hit.drum), hit.velocity] for hit in kept],
        "url": data_url("audio/mpeg", sound),
    }
