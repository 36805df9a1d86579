"""Loading pretrained models with Transformers, which also wraps timm's."""

import sys
from typing import Any

import torch
import transformers

from handful import progress
from handful.errors import HandfulError
from handful.files import user_path


def load_pretrained(name: str, processor_class: str, purpose: str) -> tuple[Any, Any]:
    """A model's preprocessor and the model, from Hugging Face or from a local folder."""
    library: Any = transformers
    library.logging.set_verbosity_error()
    # Its bar for a download is welcome on a terminal; the one for every load is noise in a log.
    if not (progress.shown and sys.stderr.isatty()):
        library.logging.disable_progress_bar()
    location = user_path(name) if name.startswith("~") else name
    try:
        # A .handful file can name any model, so neither its code nor its pickles are run.
        processor = getattr(library, processor_class).from_pretrained(
            location, trust_remote_code=False
        )
        config = library.AutoConfig.from_pretrained(location, trust_remote_code=False)
        # timm records the size of its head, which the wrapper then sets a second time.
        (getattr(config, "model_args", None) or {}).pop("num_classes", None)
        model = library.AutoModel.from_pretrained(
            location,
            config=config,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise HandfulError(f"cannot load {name} as an {purpose} model: {reason}") from error
    return processor, model.eval()
