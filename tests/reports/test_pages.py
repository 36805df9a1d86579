import shutil

import pytest
from helpers import write
from playwright.sync_api import sync_playwright

import handful
from handful.reports import predictions

MARKUP = "</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request))
    yield page
    assert page.locator("img[src=x]").count() == 0
    assert problems == []
    page.close()


def assert_plays(page):
    for _ in range(100):
        if page.evaluate("player.currentTime > 0"):
            return
        page.wait_for_timeout(50)
    pytest.fail("nothing played")


@pytest.fixture
def classes(examples):
    return {MARKUP: examples / "kick", "hat": examples / "hat", "bell": examples / "bell"}


def test_results_are_listed_least_certain_first_and_play(page, classes, samples, tmp_path):
    library = shutil.copytree(samples, tmp_path / "library")
    write(library / "<img src=x>.wav", b"")
    answers = handful.teach(classes).classify(library)
    handful.report_predictions(answers, tmp_path / "page.html")
    shutil.rmtree(library)
    page.goto((tmp_path / "page.html").as_uri())
    shown = [int(text[:-1]) for text in page.locator("#rows .nowrap").all_inner_texts()]
    assert (len(shown), shown) == (23, sorted(shown))
    assert "the file is empty" in page.inner_text("main")
    page.locator("#classes button", has_text=MARKUP).click()
    assert page.locator("#rows tr").count() == sum(p.label == MARKUP for p in answers) >= 4
    page.locator("#rows tr").first.click()
    assert_plays(page)
    page.keyboard.press("ArrowDown")
    assert page.locator("#rows tr").nth(1).get_attribute("class") == "current"


def test_sounds_past_the_previews_play_from_their_files(page, kit, samples, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "LEAST_CERTAIN_PREVIEWS", 2)
    monkeypatch.setattr(predictions, "FURTHER_PREVIEWS", 0)
    handful.report_predictions(kit.classify(samples), tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8").count("data:audio") == 2
    page.goto((tmp_path / "page.html").as_uri())
    page.locator("#rows tr").nth(10).click()
    assert_plays(page)


def test_the_evaluation_has_a_matrix_and_a_map_with_prototypes(page, classes, tmp_path):
    evaluation = handful.evaluate(classes, shot=2, episodes=5, method=["kernel", "prototype"])
    handful.report_evaluation(evaluation, tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    counts = [
        page.locator(part).count()
        for part in ("#results tr", "#matrix td", "#map circle", "#map g")
    ]
    assert counts == [2, 9, 15, 3]
    page.locator("#map circle").last.click(force=True)
    assert ".wav" in page.text_content("#pointed")
    assert_plays(page)


def test_an_episode_shows_its_images_and_marks_its_mistakes(page, symbols, tmp_path):
    classes = {name: [symbols / name] for name in ("sharp", "flat")}
    classes["sharp"].append(symbols / "flat/0.png")
    evaluation = handful.evaluate(classes, shot=1, episodes=1)
    handful.report_evaluation(evaluation, tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    confusion = evaluation.results[0].confusion
    assert page.locator("#episode .wrong").count() == confusion[0][1] + confusion[1][0] > 0
    assert page.locator("#episode img[src^='data:image']").count() == 13


def test_melodies_are_drawn_explained_and_played(page, tmp_path):
    kit = handful.teach({MARKUP: ["1 1 2 1 1 7", "3 3 4 3 9 3"], "b": ["1 3 5 6 8", "3 5 6 8 10"]})
    handful.report_predictions(kit.classify("5 5 6 5 11 5"), tmp_path / "a.html", classifier=kit)
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".roll path").get_attribute("d").count("M") == 6
    assert f"Nearest example of {MARKUP}" in page.locator(".why").inner_text()
    page.locator("#rows tr").click()
    assert page.evaluate("synth.state") != "closed"


def test_a_groove_shows_every_hit_and_plays(page, tmp_path):
    takes = handful.groove("x..xX.x." * 12, fill=True).variations(2)
    handful.report_groove(takes, tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("rect.tap").count() == 48
    page.select_option("#take", index=1)
    assert page.locator("rect.hit").count() == len(takes[1].hits)
    assert_plays(page)


def test_a_selection_sorts_its_runs_and_plays_its_drums(page, drum_folder, tmp_path):
    small = {"width": 16, "layers": 1, "optimizer": "adam", "learning_rate": 0.02, "steps": 60}
    options = {"trials": 3, "prune": False, "loss_multiplier": 0.3}
    handful.select(handful.sweep("tap2drum", data=drum_folder, out=tmp_path, **options, **small))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("#parallel .run").count() == 3
    assert page.locator("#curves .band").count() > 0
    page.locator("#runs th button", has_text="f1").click()
    scores = [float(text) for text in page.locator("#runs td:nth-child(2)").all_inner_texts()]
    assert scores == sorted(scores)
    page.locator("#examples .card").last.click()
    assert_plays(page)
