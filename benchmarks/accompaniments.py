"""Stand-in multitrack songs: the styles of MMA (Debian's `mma`) over seeded chord progressions.

The chords say nothing of the genre and there is no lead, so only the band can be judged.
"""

import random
import re
import subprocess
from pathlib import Path

LIBRARY = Path("/usr/share/mma/lib")
GENRES = {
    "blues": r"blues|boogie|boggie",
    "country": r"country|bluegrass|western",
    "dance": r"trance|techno|house|rave|dance\d|dancepop|hip|triphop",
    "jazz": r"bebop|jazz(?!rock|rhumba|bossa|country)|bigband|easyswing|fastswing",
    "latin": r"bossa|salsa|mambo|samba|rhumba|chacha|merengue|cuban|^son|bolero",
    "pop": r"^pop(?!rock|waltz|polka|spirit)|8beatpop|0spop|^8beat\d|^16beat\d|electricpop",
    "rock": r"rock(?!waltz|ballad)|metal",
    "soul": r"soul|funk|r\+b|rb$|motown",
}
PROGRESSIONS = ["C Am F G", "C F C G7", "Am F C G", "Dm7 G7 C C", "C Bb F C", "Am Dm E7 Am"]


def write_songs(folder):
    """One song per style file, at a tempo that says nothing of the genre either."""
    rng = random.Random(0)
    for file in sorted(LIBRARY.glob("*/*.mma")):
        genre = next((g for g, form in GENRES.items() if re.search(form, file.stem.lower())), None)
        grooves = re.findall(r"(?im)^\s*DefGroove\s+(\S+)", file.read_text(errors="replace"))
        grooves = [name for name in grooves if not re.search(r"(?i)intro|end|fill", name)]
        if not genre or not grooves or file.parent.name == "zoom":
            continue
        lines = [f"RndSeed 1\nUse {file}\nTempo {rng.randint(90, 150)}"]
        for _ in range(4):
            lines += [f"Groove {rng.choice(grooves)}", *rng.choice(PROGRESSIONS).split() * 2]
        source = folder / genre / f"{file.parent.name}-{file.stem}.mma"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text("\n".join(lines) + "\n")
        subprocess.run(["mma", source], capture_output=True, check=False)
        source.unlink()
    return folder
