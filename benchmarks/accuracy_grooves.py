"""How drummer-like the grooves are, from full taps and from a person's, beside the truth."""

import numpy as np
from common import heading, parser, row

import handful
from handful.fewshot.methods import METHODS
from handful.grooves import kit
from handful.grooves.dataset import DrumData
from handful.grooves.evaluation import as_score
from handful.grooves.grid import HIT, on_grid
from handful.grooves.hits import Hits
from handful.grooves.metrics import groove_figures, velocity_map
from handful.grooves.slots import moments_of
from handful.media.notation import read_score

STYLES = ("rock", "funk", "jazz", "latin", "hiphop")


def played(taps, window, seed=0, **options):
    made = handful.groove(as_score(taps, window), seed=seed, **options)
    return Hits.of_drums(read_score(made.midi()))


def accents(window):
    """The kicks and backbeats, at one velocity, 15 ms off on average."""
    hits, rng = window.hits, np.random.default_rng(window.first)
    loud = hits.velocities > 0.6 * hits.velocities.max()
    hits = hits[(hits.voices == kit.KICK) | (loud & np.isin(hits.voices, (kit.SNARE, kit.STICK)))]
    hits = hits.loudest(hits.steps) if len(hits) else window.taps
    slips = rng.normal(0, 0.019 * window.performance.bar.bpm / 60, len(hits))
    return Hits.sorted(hits.beats + slips, 0 * slips + 0.8, hits.voices)


def three_handed(hits):
    moments = hits.moments(0.06)
    hands = {(m, v) for m, v in zip(moments, hits.voices, strict=True) if v in kit.HANDS}
    return int((np.bincount([m for m, _ in hands], minlength=1) > 2).sum())


def switches(hits):
    """How often the cymbal changes between ride and hat, by the stick."""
    cymbals = hits.voices[np.isin(hits.voices, (kit.RIDE, kit.CLOSED, kit.OPEN))]
    return int(np.count_nonzero(np.diff(cymbals == kit.RIDE)))


def likeness(windows):
    truth = np.stack([on_grid(window.hits) for window in windows])
    level = lambda w: Hits(w.taps.beats, 0 * w.taps.beats + 0.8, w.taps.voices)  # noqa: E731
    ways = {
        "the truth": lambda w, n: w.hits,
        "full taps, temperature 0": lambda w, n: played(w.taps, w, temperature=0),
        "full taps": lambda w, n: played(w.taps, w, n),
        "one velocity": lambda w, n: played(level(w), w, n),
        "sloppy accents, with fill": lambda w, n: played(accents(w), w, n, fill=True),
    }
    heading("taps", "F1", "heat map r", *kit.SCORED_VOICES, "three hands", "ride-hat switches")
    for name, way in ways.items():
        outputs = [way(window, number) for number, window in enumerate(windows)]
        grids = np.stack(list(map(on_grid, outputs)))
        fit = np.corrcoef(velocity_map(grids).ravel(), velocity_map(truth).ravel())[0, 1]
        row(
            name,
            f"{groove_figures(grids, truth)['f1']:.3f}",
            f"{fit:.3f}",
            *(f"{density:.2f}" for density in 16 * grids[..., HIT].mean(axis=(0, 1))),
            sum(map(three_handed, outputs)),
            f"{np.mean(list(map(switches, outputs))):.2f}",
        )


def styles(drums, windows):
    """A classifier fitted to real training bars names the style that was asked for."""
    rng = np.random.default_rng(0)
    row_of = lambda hits: on_grid(hits)[..., :2].reshape(2, -1).mean(axis=0)  # noqa: E731
    real = [w for w in drums.windows("train")[::3] if w.performance.style in STYLES]
    labels = np.array([STYLES.index(w.performance.style) for w in real])
    score = METHODS["kernel"].fit(np.array([row_of(w.hits) for w in real], float), labels)

    def balanced(rows, truth):
        right = score(np.array(rows, float)).argmax(axis=1) == truth
        return f"{np.mean([right[truth == n].mean() for n in set(truth)]):.0%}"

    heading("styles told apart (chance: 20%)", "accuracy")
    own = [w for w in windows if w.performance.style in STYLES]
    truth = np.array([STYLES.index(w.performance.style) for w in own])
    row("real bars", balanced([row_of(w.hits) for w in own], truth))
    chosen = [windows[n] for n in rng.choice(len(windows), 500)]
    asked = np.arange(len(chosen)) % len(STYLES)
    for name, taps, fill in (("full taps", lambda w: w.taps, False), ("accents", accents, True)):
        pairs = enumerate(zip(chosen, asked, strict=True))
        rows = [row_of(played(taps(w), w, n, style=STYLES[s], fill=fill)) for n, (w, s) in pairs]
        row(f"any style's {name}, in the style asked for", balanced(rows, asked))


def tempos(windows):
    """Eight bars of accents in seconds, with no tempo given."""
    right = near = count = 0
    for window in (w for w in windows if w.first % 16 == 0 and w.performance.bars >= w.first + 8):
        start, bpm = 4 * window.first, window.performance.bar.bpm
        taps = accents(
            type(window)(window.performance, 0, window.performance.hits.between(start, start + 32))
        )
        if abs(taps.beats[0]) < 0.2:
            ratio = handful.groove([(0.5 + 60 * beat / bpm, 100) for beat in taps.beats]).bpm / bpm
            right, count = right + (abs(ratio - 1) < 0.04), count + 1
            near += min(abs(ratio / octave - 1) for octave in (0.5, 1, 2)) < 0.04
    print(f"\nTempo of {count} takes: {right / count:.0%} right, {near / count:.0%} up to doubling")


def kept(drums):
    """A note is kept if its stroke is one that can be played."""
    playable = {tuple(np.flatnonzero(stroke)) for stroke in kit.STROKES}
    lost = total = 0
    for take in drums.performances:
        ends = np.flatnonzero(np.diff(moments_of(take.hits, take.bar))) + 1
        strokes = [tuple(sorted(voices)) for voices in np.split(take.hits.voices, ends)]
        for stroke in (stroke for stroke in strokes if stroke not in playable):
            lost += min(len(set(stroke) - set(possible)) for possible in playable)
        total += len(take.hits)
    print(f"The representation keeps {1 - lost / total:.2%} of {total:,} notes.")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--split", default="test")
    arguments.add_argument("--every", type=int, default=1, help="take every n-th window")
    options = arguments.parse_args()
    data = DrumData(options.data / "groove-v1.0.0-midionly.zip")
    measured = data.windows(options.split)
    likeness(measured[:: options.every])
    styles(data, measured)
    tempos(measured)
    kept(data)
