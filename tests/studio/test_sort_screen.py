import shutil
import threading

from helpers import tree, write
from playwright.sync_api import expect

import handful
from handful.library.shelf import Shelf


def point_at(studio, folder):
    studio.page.get_by_label("Folder", exact=True).fill(str(folder))
    studio.button("Open this folder").click()


def test_a_library_is_auditioned_filtered_searched_and_mapped(studio, samples, tmp_path):
    page, rows = studio.page, studio.page.locator(".result")
    library = shutil.copytree(samples, tmp_path / "library")
    write(library / "<img src=x>.wav", b"")
    studio.start("Try the demo", "Sort")
    studio.button("samples").click()
    point_at(studio, tmp_path / "absent")
    expect(page.locator("dialog")).to_contain_text("no such folder")
    point_at(studio, library)
    expect(page.locator("#progress")).to_have_text("24 files")
    expect(rows.first).to_contain_text("The file is empty")

    page.locator(".chips button", has_text="kick").click()
    expect(rows).to_have_count(4)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".in-hand")).to_have_text("kick-6.wav")
    studio.hears_something()
    page.keyboard.press("s")
    expect(page.locator(".chips .like")).to_have_text("Like kick-6.wav")
    page.keyboard.press("ArrowDown")
    (match,) = handful.similar(library / "kick-6.wav", samples.glob("*-[789].wav"), top=1)
    expect(page.locator(".in-hand")).to_have_text(match.source[-len("kick-6.wav") :])
    page.locator(".chips .like").click()

    page.get_by_label("Search names").fill("BELL")
    expect(rows).to_have_count(4)
    studio.button("Map").click()
    expect(page.locator("#atlas")).to_have_attribute("data-points", "22")
    pointed = page.evaluate(
        """() => {
          const canvas = document.querySelector("#atlas canvas");
          const { left, right, top, bottom } = canvas.getBoundingClientRect();
          for (let x = left; x < right; x += 15) for (let y = top; y < bottom; y += 15) {
            canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
            if (canvas.style.cursor === "pointer") return [x, y];
          }
        }"""
    )
    page.mouse.click(*pointed)
    expect(page.locator(".in-hand")).to_contain_text("bell-")


def test_one_key_answers_the_queue_and_the_results_are_exported(studio, tmp_path):
    page, answered = studio.page, studio.page.locator("#answered")
    studio.start("Try the demo", "Sort")
    expect(page.locator("#progress")).to_have_text("23 files")
    asked = []
    for count, key in enumerate(["0", "Enter", "2"]):
        expect(answered).to_contain_text(f"{count} answer")
        expect(page.locator("#review")).not_to_have_attribute("aria-busy", "true")
        asked.append(page.inner_text(".in-hand"))
        page.keyboard.press(key)
    expect(answered).to_have_text("3 answers")
    kit = handful.load(studio.download("Classifier"))
    assert [
        example.source.endswith(name)
        for example, name in zip(kit.examples[25:], asked, strict=True)
    ] == [True] * 3
    assert (kit.examples[25].label, kit.examples[27].label) == ("other", "bell")
    page.keyboard.press("Control+z")
    expect(answered).to_have_text("2 answers")

    assert len(studio.download("CSV").read_text().splitlines()) == 24
    studio.button("Sort into folders").click()
    page.get_by_label("Into the folder").fill(str(into := tmp_path / "sorted"))
    studio.button("Sort", page.locator("dialog")).click()
    expect(page.locator("dialog")).to_contain_text("Sorted 23 of 23 files")
    assert {"kick/kick-6.wav", f"other/{asked[0]}", "none of these/silence.wav"} <= set(tree(into))
    studio.button("Undo", page.locator("dialog")).click()
    expect(page.locator("dialog")).to_contain_text("Took back 23 files")
    assert tree(into) == {}


def test_results_stream_in_and_reading_is_cancelled_and_resumed(studio, monkeypatch):
    page, read, rest = studio.page, Shelf.read, threading.Event()

    def held_up(shelf):
        for count in read(shelf):
            yield count
            while count == 10 and not rest.wait(0.02):
                yield count

    monkeypatch.setattr(Shelf, "read", held_up)
    studio.start("Try the demo", "Sort")
    expect(page.locator("#progress")).to_have_text("10 of 23 files")
    expect(page.locator(".result")).to_have_count(10)
    studio.button("Cancel").click()
    expect(studio.button("Read the rest")).to_be_visible()
    rest.set()
    assert len(studio.download("CSV").read_text().splitlines()) == 11
    studio.button("Read the rest").click()
    expect(page.locator("#progress")).to_have_text("23 files")


def test_a_long_list_holds_only_the_rows_in_sight(studio, tmp_path):
    page = studio.page
    tunes = "\n".join(f"1 {1 + n % 12} {1 + n // 12 % 12} {1 + n // 144}" for n in range(600))
    (library := tmp_path / "tunes.txt").write_text(tunes)
    studio.start("Melodies", "Sort")
    studio.button("Choose a folder").click()
    point_at(studio, library)
    expect(page.locator("#progress")).to_have_text("600 files")
    expect(page.locator("#review")).to_contain_text("Nothing is taught yet")
    page.keyboard.press("End")
    expect(page.locator(".result[aria-selected=true]")).to_contain_text("1 12 2 5")
    assert page.locator(".result").count() < 30
