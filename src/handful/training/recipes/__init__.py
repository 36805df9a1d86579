"""Recipes: each is a named learner with typed settings."""

from handful.errors import HandfulError
from handful.training.learner import Learner
from handful.training.recipes.drawings import DrawingsLearner
from handful.training.recipes.groove import GrooveLearner
from handful.training.recipes.images import ImagesLearner
from handful.training.recipes.melodies import MelodiesLearner
from handful.training.recipes.melody_dense import DenseLearner
from handful.training.recipes.omniglot import OmniglotLearner
from handful.training.recipes.sound_corpus import CorpusLearner
from handful.training.recipes.sounds import SoundsLearner
from handful.training.recipes.tap2drum import Tap2DrumLearner
from handful.training.recipes.tinysol import TutorialLearner

RECIPES: dict[str, type[Learner]] = {
    "sounds": SoundsLearner,
    "images": ImagesLearner,
    "tinysol": TutorialLearner,
    "omniglot": OmniglotLearner,
    "sound-corpus": CorpusLearner,
    "drawings": DrawingsLearner,
    "melodies": MelodiesLearner,
    "melody-dense": DenseLearner,
    "groove": GrooveLearner,
    "tap2drum": Tap2DrumLearner,
}


def choose_recipe(name: str) -> type[Learner]:
    if name not in RECIPES:
        raise HandfulError(f"no recipe {name!r}. The recipes are: {', '.join(RECIPES)}.")
    return RECIPES[name]
