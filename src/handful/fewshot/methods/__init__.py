"""Few-shot methods. Each is a function from examples and labels to a scorer of queries."""

from collections.abc import Callable
from dataclasses import dataclass

from handful.arrays import Floats, Ints
from handful.errors import HandfulError
from handful.fewshot.methods import (
    bdcspn,
    finetune,
    kernel,
    laplacianshot,
    matching,
    prototype,
    ptmap,
    ridge,
    simpleshot,
    tim,
)
from handful.fewshot.methods.shared import Scorer


@dataclass(frozen=True)
class Method:
    """A transductive method also learns from the queries, so its answers depend on the batch."""

    name: str
    fit: Callable[[Floats, Ints], Scorer]
    transductive: bool = False


METHODS = {
    method.name: method
    for method in (
        Method("kernel", kernel.fit),
        Method("prototype", prototype.fit),
        Method("simpleshot", simpleshot.fit),
        Method("matching", matching.fit),
        Method("ridge", ridge.fit),
        Method("finetune", finetune.fit),
        Method("bd-cspn", bdcspn.fit, transductive=True),
        Method("laplacianshot", laplacianshot.fit, transductive=True),
        Method("tim", tim.fit, transductive=True),
        Method("pt-map", ptmap.fit, transductive=True),
    )
}
DEFAULT_METHOD = "kernel"


def choose_method(name: str | None) -> Method:
    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    for method in METHODS.values():
        if plain(method.name) == plain(name or DEFAULT_METHOD):
            return method
    raise HandfulError(f"no method {name!r}. The methods are: {', '.join(METHODS)}.")
