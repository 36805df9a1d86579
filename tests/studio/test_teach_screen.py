import queue
import re
import threading

from helpers import write
from playwright.sync_api import expect

import handful
from handful.studio.server import Server

MARKUP = "<img src=x onerror=alert(1)>"


def card(studio, name):
    return studio.page.get_by_role("region", name=name, exact=True)


def test_sounds_are_taught_from_files_and_the_microphone(studio, examples, samples):
    page = studio.page
    studio.start("Sounds")
    card(studio, "Class 1").get_by_label("Class name").fill(MARKUP)
    page.keyboard.press("Enter")
    studio.choose(
        studio.button("Files", card(studio, MARKUP)),
        sorted((examples / "hat").iterdir()),
    )
    expect(card(studio, MARKUP).locator(".example")).to_have_count(5)

    recorder = card(studio, "Class 2").locator(".recorder")
    recorder.click()
    expect(recorder).to_have_text(re.compile(r"Stop [2-9]"))
    recorder.click()
    expect(card(studio, "Class 2").locator(".example").nth(2)).to_contain_text("take 3.wav")
    expect(page.locator("#accuracy")).to_have_text("100%")
    card(studio, "Class 2").locator(".show").first.click()
    studio.hears_something()

    tried = [samples / name for name in ("hat-6.wav", "kick-6.wav", "silence.wav")]
    studio.choose(studio.button("Files", page.locator("#trial")), tried)
    expect(page.locator(".verdict strong")).to_have_text([MARKUP, "Class 2", "none of these"])
    assert handful.load(studio.download("Export classifier")).classes == [MARKUP, "Class 2"]


def test_a_misfiled_example_is_shown_and_a_removal_undone_after_a_reload(studio, examples):
    page = studio.page
    studio.start("Sounds")
    studio.choose(studio.button("Add class folders"), examples)
    expect(page.locator(".example")).to_have_count(25)
    card(studio, "bass").locator(".example").first.drag_to(card(studio, "bell"))
    expect(page.locator(".confusions")).to_contain_text("bell taken for bass")
    studio.button("Move").first.click()
    expect(page.locator("#accuracy")).to_have_text("100%")

    card(studio, "hat").locator(".show").first.press("Delete")
    expect(card(studio, "hat").locator(".example")).to_have_count(4)
    page.keyboard.press("5")
    expect(card(studio, "snare").locator(".example")).to_have_count(6)
    studio.button("Remove this class", card(studio, "kick")).click()
    expect(card(studio, "kick")).to_have_count(0)
    page.reload()
    expect(page.locator(".example")).to_have_count(19)
    page.keyboard.press("Control+z")
    expect(card(studio, "kick").locator(".example")).to_have_count(5)


def test_dropped_folders_join_the_class_under_them_or_become_classes(studio, examples, tmp_path):
    page = studio.page

    def drop(target, *paths):
        box, browser = target.bounding_box(), page.context.new_cdp_session(page)
        place = {"x": box["x"] + 5, "y": box["y"] + 5}
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            browser.send("Input.dispatchDragEvent", place | {"type": step, "data": data})

    studio.start("Sounds")
    drop(
        card(studio, "Class 2").locator(".examples"),
        examples / "hat",
        write(tmp_path / "<img src=x>.wav", b""),
    )
    expect(card(studio, "Class 2").locator(".example")).to_have_count(5)
    expect(page.locator(".toast")).to_contain_text("<img src=x>.wav: the file is empty")
    drop(studio.button("Add a class"), examples / "kick", examples / "bell")
    expect(page.locator(".example")).to_have_count(15)
    names = [field.input_value() for field in page.get_by_label("Class name").all()]
    assert names == ["Class 2", "bell", "kick"]


def test_symbols_are_drawn(studio):
    page = studio.page
    cross, corner = [[(20, 20), (80, 80)], [(80, 20), (20, 80)]], [[(25, 15), (25, 80), (80, 80)]]

    def draw(where, strokes, verb):
        studio.button("Draw", where).click()
        where.locator("canvas").scroll_into_view_if_needed()
        box = where.locator("canvas").bounding_box()
        for stroke in strokes:
            for number, (x, y) in enumerate(stroke):
                page.mouse.move(
                    box["x"] + box["width"] * x / 100, box["y"] + box["width"] * y / 100
                )
                if not number:
                    page.mouse.down()
            page.mouse.up()
        studio.button(verb, where).click()

    studio.start("Drawings")
    draw(card(studio, "Class 1"), cross, "Add")
    draw(card(studio, "Class 2"), corner, "Add")
    expect(page.locator(".example img")).to_have_count(2)
    draw(page.locator("#trial"), [[(30, 20), (28, 75), (75, 78)]], "Try")
    expect(page.locator(".verdict strong")).to_have_text("Class 2")


def test_melodies_are_typed_and_a_slip_is_named(studio):
    page = studio.page
    studio.start("Try the riffs")
    field = card(studio, "pop").get_by_label("Type a melody")
    field.fill("C4 E4 H4 G4")
    field.press("Enter")
    expect(page.locator(".toast")).to_contain_text("'H4', is no note")
    expect(field).to_have_value("C4 E4 H4 G4")
    field.fill("C4 E4 G4 E4 F4 D4 C4 C5")
    field.press("Enter")
    expect(card(studio, "pop").locator(".example").last).to_have_text("C4 E4 G4 E4 F4 D4 C4 C5")
    expect(card(studio, "pop").locator(".example").last.locator(".roll")).to_be_visible()
    page.locator("#trial input").fill("C4 Eb4 F4 Gb4 G4 - Bb4 G4 F4 Eb4 C4 _")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict strong")).to_have_text("blues")


def test_projects_are_opened_listed_and_deleted_and_a_stop_is_told(studio, kit_file, server):
    page = studio.page
    studio.choose(studio.button("Open a .handful file"), kit_file)
    expect(page.locator(".example")).to_have_count(25)
    page.get_by_label("Project name").fill(MARKUP)
    with page.expect_response("**/name"):
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Handful").click()
    studio.button(f"Delete {MARKUP}").click()
    studio.button("Delete").click()
    expect(page.locator("#projects")).to_be_hidden()
    assert list(server.folder.glob("projects/*/*")) == []
    page.route("**/api/**", lambda route: route.abort())
    studio.button("Try the demo").click()
    expect(page.locator("#offline")).to_be_visible()


def test_the_browser_is_opened_without_the_token_on_its_command_line(
    browser, tmp_path, monkeypatch
):
    opened = queue.SimpleQueue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with Server(tmp_path) as server, browser.new_page() as page:
        (thread := threading.Thread(target=server.run, kwargs={"open_browser": True})).start()
        try:
            address = opened.get(timeout=20)
            page.goto(address, wait_until="commit")
            expect(page.get_by_text("Try the demo")).to_be_visible()
        finally:
            server.stop()
            thread.join()
    assert server.url.partition("token=")[2] not in address
    assert list(tmp_path.rglob("*.html")) == []
