"""The features that a model can name, each as the steps from an item to its views.

Work on one kind of input does not wait for another's libraries to load.
"""

from collections.abc import Callable
from dataclasses import dataclass

from handful.arrays import Floats
from handful.encoders import mel_features, sound_features
from handful.encoders.base import Views, audible_samples
from handful.encoders.preparing import Step
from handful.media.items import Item
from handful.media.kinds import Kind
from handful.media.notation import read_score
from handful.media.score import Score

MELODY_TRAITS = "melody-traits-1"


@dataclass(frozen=True)
class Features:
    """`steps` takes the last dimension of the model's input."""

    kind: Kind
    steps: Callable[[int], list[Step]]


def _sound_pictures(side: int) -> list[Step]:
    def pictures(windows: tuple[list[Floats], Floats]) -> Views:
        stretches, weights = windows
        return Views([sound_features.picture(stretch) for stretch in stretches], weights)

    return [
        lambda item: audible_samples(item, sound_features.RATE),
        sound_features.windows,
        pictures,
    ]


def _mel_seconds(side: int) -> list[Step]:
    def spectrograms(samples: Floats) -> Views:
        return Views.evenly([mel_features.mel_power(x) for x in mel_features.excerpts(samples)])

    return [lambda item: audible_samples(item, mel_features.RATE), spectrograms]


def _ink(side: int) -> list[Step]:
    from handful.encoders.image_features import ink_steps

    return [*ink_steps(side), Views.one]


def _photo(side: int) -> list[Step]:
    from handful.encoders.image_features import photo_square

    return [lambda item: photo_square(item, side), Views.one]


def _centre_crop(side: int) -> list[Step]:
    from handful.encoders.image_features import centre_crop

    return [lambda item: centre_crop(item, side), Views.one]


def _score(item: Item) -> Score:
    return read_score(item.file())


def _melody_traits(side: int) -> list[Step]:
    from handful.encoders.melody.features import score_features

    return [_score, score_features, Views.one]


def _melody_steps(side: int) -> list[Step]:
    from handful.encoders.melody.steps import one_hot_steps

    return [_score, one_hot_steps, Views.one]


# Users' files hold models that name their features, so a name never changes its meaning.
FEATURES = {
    "sound-picture-1": Features("sound", _sound_pictures),
    "mel-second-1": Features("sound", _mel_seconds),
    "ink-1": Features("image", _ink),
    "photo-1": Features("image", _photo),
    "centre-crop-1": Features("image", _centre_crop),
    MELODY_TRAITS: Features("melody", _melody_traits),
    "melody-steps-1": Features("melody", _melody_steps),
}
