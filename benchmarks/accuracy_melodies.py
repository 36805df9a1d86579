"""Few-shot accuracy and honesty on melodies, songs and drum styles, beside n-grams."""

import collections
import itertools
import logging
import shutil
from pathlib import Path

import numpy as np
from accompaniments import write_songs
from common import heading, parser, row, scratch

import handful
from handful.fewshot.evaluation import score_episodes
from handful.fewshot.methods import METHODS
from handful.grooves.dataset import DrumData
from handful.media.collection import read_collection
from handful.media.items import Item
from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score
from handful.media.walk import gather


def n_grams(examples):
    """TF-IDF of 1- and 2-grams of interval, gap and place in the beat, over every track."""
    counts = []
    for example in examples:
        score, found = read_score(example.item.file()), collections.Counter()
        for part in np.unique(score.part_numbers):
            notes = score.only(score.part_numbers == part)
            ticks = np.rint(12 * notes.starts).astype(int)
            for kind, values in enumerate((np.diff(notes.pitches), np.diff(ticks), ticks % 12)):
                values = values.tolist()
                found.update((kind, value) for value in values)
                found.update((kind, *pair) for pair in itertools.pairwise(values))
        counts.append(found)
    seen = collections.Counter(gram for found in counts for gram in found)
    grams = [gram for gram, files in seen.items() if files > 1]
    table = np.log1p([[found[gram] for gram in grams] for found in counts])
    table *= 1 + np.log(len(counts) / np.array([seen[gram] for gram in grams]))
    return table / np.linalg.norm(table, axis=1, keepdims=True)


def measure(name, data, taught=8):
    scores = handful.evaluate(data)
    vectors, episodes = n_grams(scores.examples), scores.episodes
    baseline = score_episodes(METHODS["ridge"], vectors, episodes, scores.classes)[0].mean()
    answers = []
    for episode in episodes[:taught]:
        classes = collections.defaultdict(list)
        for example in (scores.examples[n] for n in episode.support):
            classes[example.label].append(example.item)
        asked = [scores.examples[n] for n in episode.query]
        given = handful.teach(classes).classify([example.item for example in asked])
        for example, p in zip(asked, given, strict=True):
            best = max(p.scores, key=p.scores.get)
            answers.append((best == example.label, p.scores[best], p.label is None))
    right, sure, refused = (f"{100 * share:.1f}" for share in np.mean(answers, axis=0))
    accuracy = f"{100 * scores.accuracy:.1f}"
    row(name, len(scores.classes), accuracy, f"{100 * baseline:.1f}", f"{sure} / {right}", refused)


def shortened(folder, notes):
    classes = collections.defaultdict(list)
    for example in read_collection(folder):
        data = midi_bytes(read_score(example.item.file()).only(slice(notes)))
        classes[example.label].append(Item(example.source, data, "melody"))
    return classes


def drum_styles(archive):
    """The beats of each style that has fifteen or more."""
    items, classes = {item.name: item for item in gather(archive)}, collections.defaultdict(list)
    for played in DrumData(archive).performances:
        if played.is_beat and "eval_session" not in played.source:
            classes[played.style].append(items[played.source])
    return {style: beats for style, beats in classes.items() if len(beats) >= 15}


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("more", nargs="*", type=Path, help="further labelled melodies")
    options = arguments.parse_args()
    logging.disable(logging.WARNING)
    styles = options.data / "melodies" / "styles"
    heading("set", "classes", "accuracy", "n-grams", "confidence / right", "none of these")
    measure("styles", styles)
    for count in (32, 16, 8):
        measure(f"styles, first {count} notes", shortened(styles, count))
    measure("Groove MIDI's styles", drum_styles(options.data / "groove-v1.0.0-midionly.zip"))
    if shutil.which("mma"):
        with scratch() as folder:
            measure("MMA accompaniments", write_songs(Path(folder)))
    for folder in options.more:
        measure(folder.name, folder)
