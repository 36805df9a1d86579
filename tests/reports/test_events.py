import shutil

import pytest
from beats import BAR, RATE, played
from helpers import encoded, write
from playwright.sync_api import sync_playwright

from handful.fewshot.finding.events import Event
from handful.reports import events as events_page

MARKUP = "</script><img src=x>"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        yield page
        assert problems == []


@pytest.mark.parametrize(("held", "source"), [(600, "data:"), (1.5, "file:")])
def test_the_page_lists_events_and_plays_them(page, tmp_path, monkeypatch, held, source):
    monkeypatch.setattr(events_page, "HELD_SECONDS", held)
    samples, truth = played(BAR * 2)
    take = str(write(tmp_path / "take.wav", encoded(samples, RATE)))
    events = [
        Event(start, start + 0.2, label.replace("snare", MARKUP), 0.6 + start / 20, 0, take)
        for start, _, label in truth
    ]
    events_page.report_events(events, tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("#rows tr").count() == len(events)
    page.locator("#classes button", has_text=MARKUP).click()
    assert page.locator("#rows tr").count() == 4
    page.locator("#rows tr").last.click()
    for _ in range(100):
        if page.evaluate("player.paused && playhead() > 3.8"):
            break
        page.wait_for_timeout(50)
    assert 3.8 < page.evaluate("playhead()") < 4.6
    assert page.evaluate("player.src").startswith(source)
    assert page.locator("img[src=x]").count() == 0
