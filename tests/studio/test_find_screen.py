import re

import numpy as np
import pytest
from helpers import RATE, samples_of, write
from playwright.sync_api import expect

import handful
from handful.media.marks import read_marks
from handful.media.notation import read_score

SECONDS, STARTS = 13, 0.5 + 0.5 * np.arange(24)
WAVE, FIRST_LANE = 150, 266


@pytest.fixture
def take(samples, tmp_path):
    beat = np.zeros(SECONDS * RATE)
    for number, start in enumerate(STARTS):
        hit = samples_of(samples / f"{('kick', 'snare')[number % 2]}-6.wav")[: RATE // 2]
        beat[round(start * RATE) :][: len(hit)] = hit * (0.6 + number % 3 / 10)
    return write(tmp_path / "take.wav", beat)


def click(page, second, y):
    timeline = page.locator("#timeline")
    timeline.click(position={"x": timeline.bounding_box()["width"] * second / SECONDS, "y": y})


def test_a_few_marks_find_the_rest_which_are_corrected_and_downloaded(studio, take):
    page, summary = studio.page, studio.page.locator("#summary")
    studio.start("Find")
    studio.choose(studio.button("Choose a file"), take)
    page.get_by_label("Class name").fill("kick")
    for start in STARTS[:8:2]:
        click(page, start + 0.04, WAVE)
    studio.button("Add a class").click()
    page.keyboard.type("snare\n")
    for start in STARTS[1:8:2]:
        click(page, start - 0.04, WAVE)
    studio.button("Find the rest").click()
    expect(summary).to_contain_text("8 marks, and 16 more found")
    marks = read_marks(studio.download("Labels"))
    assert [mark.label for mark in marks] == ["kick", "snare"] * 12
    assert np.allclose([mark.start for mark in marks], STARTS, atol=0.02)

    click(page, STARTS[20] + 0.02, FIRST_LANE)
    expect(page.locator("#chosen")).to_contain_text(re.compile(r"kick at 0:10\.[45]"))
    page.keyboard.press("Delete")
    expect(summary).to_contain_text("8 marks, and 15 more found")
    page.keyboard.press("Enter")
    expect(summary).to_contain_text("9 marks, and 14 more found")
    page.get_by_label("Class name").last.fill("sd")
    with page.expect_response("**/find/search"):
        page.keyboard.press("Enter")
    page.reload()
    expect(summary).to_contain_text("9 marks, and 14 more found")
    assert sorted(read_score(studio.download("MIDI")).pitches) == [36] * 11 + [38] * 12
    assert len(handful.load(studio.download("Classifier")).find(take)) >= 23


def test_taught_examples_find_without_marks_and_a_bad_file_loses_nothing(studio, take, tmp_path):
    page = studio.page
    studio.start("Try the demo", "Find")
    studio.choose(studio.button("beat.wav"), write(tmp_path / "notes.wav", b"no sound"))
    studio.button("Replace").click()
    expect(page.locator(".toast")).to_contain_text("notes.wav: ")
    page.reload()
    expect(page.locator("#summary")).to_contain_text("12 marks")

    studio.choose(studio.button("beat.wav"), take)
    studio.button("Replace").click()
    expect(studio.button("Find the rest")).to_be_disabled()
    page.get_by_label("Use the examples from Teach too").check()
    studio.button("Find the rest").click()
    expect(page.locator("#summary")).to_contain_text("more found")
    kicks = [mark.start for mark in read_marks(studio.download("Labels")) if mark.label == "kick"]
    assert np.allclose(kicks, STARTS[::2], atol=0.05)
