import hypothesis
import pytest
from helpers import photo, rock_beat, saved, symbol, write

import handful
from handful.encoders.onnx import OnnxEncoder
from handful.media.demo_library import write_demo_library
from handful.media.midi_writing import midi_bytes

hypothesis.settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDFUL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("HANDFUL_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return write_demo_library(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def examples(demo):
    return demo[0]


@pytest.fixture(scope="session")
def samples(demo):
    return demo[1]


@pytest.fixture(scope="session")
def kit_file(examples):
    path = examples.parent / "kit.handful"
    handful.teach(examples).save(path)
    return path


@pytest.fixture
def kit(kit_file):
    return handful.load(kit_file)


@pytest.fixture
def decoded(monkeypatch):
    """The names of the items that the shipped encoder decodes."""
    names, prepare = [], OnnxEncoder.prepare

    def recorded(encoder, items):
        names.extend(item.name for item in items)
        return prepare(encoder, items)

    monkeypatch.setattr(OnnxEncoder, "prepare", recorded)
    return names


@pytest.fixture(scope="session")
def symbols(tmp_path_factory):
    folder = tmp_path_factory.mktemp("symbols")
    for name in ("sharp", "flat", "natural", "treble clef", "bass clef", "fermata"):
        for seed in range(6):
            write(folder / name / f"{seed}.png", saved(symbol(name, seed)))
    return folder


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    hues = {"red": (200, 60, 60), "green": (60, 200, 60), "blue": (60, 60, 200), "grey": (128,) * 3}
    for name, hue in hues.items():
        for seed in range(4):
            write(folder / name / f"{seed}.jpg", saved(photo(hue, seed), "JPEG"))
    return folder


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """A tiny, untrained DINOv2 in a local folder."""
    import transformers

    folder = tmp_path_factory.mktemp("backbone")
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "patch_size": 8, "image_size": 32}
    transformers.set_seed(0)
    transformers.Dinov2Model(
        transformers.Dinov2Config(num_hidden_layers=5, **sizes)
    ).save_pretrained(folder)
    transformers.BitImageProcessor(crop_size=32).save_pretrained(folder)
    return f"hf:{folder}"


@pytest.fixture(scope="session")
def drum_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drums")
    for seed in range(12):
        style, cymbal = ("tight", 42) if seed % 2 else ("washy", 51)
        write(folder / style / f"{seed}.mid", midi_bytes(rock_beat(6, cymbal, seed)))
    return folder
