"""Few-shot accuracy, calibration, "none of these" and robustness on the five sets of sounds."""

import numpy as np
import soundfile
import soxr
from common import SOUND_SETS, heading, parser, row

import handful
from handful.encoders.choose import choose_encoder
from handful.fewshot.calibration import CalibratedMethod
from handful.fewshot.methods import METHODS, choose_method
from handful.fewshot.novelty import Novelty
from handful.media.encode import encode_audio
from handful.media.items import Item


def percent(values):
    return f"{100 * np.mean(values):.1f}"


def calibration_error(confidences, right):
    """The expected gap between confidence and accuracy, over ten bins."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - right)).sum() / len(right)


def answers(evaluation, stranger_similarity):
    """Over all episodes: confidence, whether the likeliest class is right, whether it is given."""
    (vectors,), parts = evaluation.vectors.values(), []
    for episode in evaluation.episodes:
        examples = (vectors[episode.support].astype(float), episode.support_targets)
        queries = vectors[episode.query]
        shares = CalibratedMethod(choose_method(None), *examples).probabilities(queries)
        labelled = Novelty(*examples, stranger_similarity)(queries) <= 0.5
        parts.append((shares.max(1), shares.argmax(1) == episode.query_targets, labelled))
    return np.concatenate(parts, axis=1)


def rejection(sounds, encoder, draws=30):
    """Five random instruments are taught, from five notes each."""
    rng, shares = np.random.default_rng(0), []
    notes = {
        folder.name: sorted(folder.iterdir())
        for folder in sorted((sounds / "instruments").iterdir())
    }
    for _ in range(draws):
        taught = {
            name: rng.permutation(notes[name])
            for name in rng.choice(list(notes), 5, False).tolist()
        }
        kit = handful.teach(
            {name: list(files[:5]) for name, files in taught.items()}, encoder=encoder
        )
        own = [file for files in taught.values() for file in files[5:]]
        untaught = [file for name in notes.keys() - taught.keys() for file in notes[name]]
        groups = (own, sounds / "everyday", untaught)
        shares.append([np.mean([p.label is None for p in kit.classify(g)]) for g in groups])
    own, everyday, untaught = np.transpose(shares)
    heading("five instruments taught", "mean %", "worst draw %")
    row("their other notes get a label", percent(1 - own), percent(1 - own.max()))
    row("everyday sounds get none", percent(everyday), percent(everyday.min()))
    row("untaught instruments get none", percent(untaught), percent(untaught.min()))


def compressed(codec, bit_rate):
    def change(samples, rate):
        return Item(
            codec, encode_audio(soxr.resample(samples, rate, 48_000), 48_000, codec, bit_rate)
        )

    return change


CHANGES = {
    "30 dB quieter, 16-bit": lambda x, rate: ((x * 1036).round().astype(np.int16), rate),
    "2 s of silence first": lambda x, rate: (np.pad(x, (2 * rate, 0)), rate),
    "resampled to 22,050 Hz": lambda x, rate: (soxr.resample(x, rate, 22_050), 22_050),
    "out-of-phase stereo": lambda x, rate: (np.stack([x, -x]), rate),
    "MP3, 128 kbit/s": compressed("libmp3lame", 128_000),
    "AAC, 96 kbit/s": compressed("aac", 96_000),
    "Opus, 64 kbit/s": compressed("libopus", 64_000),
}


def robustness(sounds, encoder):
    same = {name: [] for name in CHANGES}
    for name in ("instruments", "drums"):
        classes = {
            f.name: sorted(f.iterdir()) for f in sorted((sounds / name).iterdir()) if f.is_dir()
        }
        kit = handful.teach({c: files[::2][:5] for c, files in classes.items()}, encoder=encoder)
        clips = [soundfile.read(file) for files in classes.values() for file in files[1::2]]
        before = kit.classify(clips)
        for title, change in CHANGES.items():
            after = kit.classify([change(*clip) for clip in clips])
            same[title] += [a.label == b.label for a, b in zip(before, after, strict=True)]
    heading("change", "same label %")
    for title, values in same.items():
        row(title, percent(values))


def main():
    options = parser(__doc__)
    options.add_argument("--encoder")
    given = options.parse_args()
    sounds = given.data / "sounds"
    encoder = choose_encoder(given.encoder)
    sets = [handful.evaluate(sounds / n, encoder=encoder, method=list(METHODS)) for n in SOUND_SETS]
    heading("5-shot accuracy %", *SOUND_SETS)
    for index, method in enumerate(METHODS, 1):
        row(method, *(evaluation.table()[index][2] for evaluation in sets))
    # The folders `gi` and `ki` hold the same seven recordings.
    strokes = {f.name: f for f in sorted((sounds / "mridangam").iterdir()) if f.name != "gi"}
    print("\nmridangam without gi:", handful.evaluate(strokes, encoder=encoder).table()[1][2])
    given_answers = [answers(evaluation, encoder.stranger_similarity) for evaluation in sets]
    heading("default method, %", *SOUND_SETS)
    row("queries that get a label", *(percent(labelled) for _, _, labelled in given_answers))
    row("mean confidence", *(percent(confidence) for confidence, _, _ in given_answers))
    row("queries that are right", *(percent(right) for _, right, _ in given_answers))
    row("calibration error", *(percent(calibration_error(c, r)) for c, r, _ in given_answers))
    rejection(sounds, encoder)
    robustness(sounds, encoder)


if __name__ == "__main__":
    main()
