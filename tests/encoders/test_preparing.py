import time

from handful.encoders.preparing import stepped
from handful.errors import UnreadableError
from handful.media.items import Item


def numbers(count):
    return [Item(str(n), b"", "image") for n in range(count)]


def test_a_blank_or_unreadable_item_leaves_its_neighbours_in_place():
    def halved(number):
        if number == 3:
            raise UnreadableError("odd")
        return number / 2 if number else None

    items = [*numbers(5), Item("a.wav", b"", "sound")]
    results = stepped([lambda item: int(item.name), halved, lambda half: [half]], items, "image")
    assert results == [None, [0.5], [1], "odd", [2], "the encoder reads images, not sounds"]


def test_items_that_are_slow_to_decode_are_not_held_together():
    order = []

    def decode(item):
        time.sleep(0.03)
        order.append("decode")
        return item

    stepped([decode, lambda item: order.append("measure")], numbers(3), "image")
    assert order == ["decode", "measure"] * 3
