import numpy as np
from helpers import RATE, rock_beat, samples_of, write
from playwright.sync_api import expect

from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score

FAKE_CONTROLLER = """() => {
  window.pad = { name: "Test pad" };
  const access = Object.assign(new EventTarget(), { inputs: new Map([[1, pad]]) });
  navigator.requestMIDIAccess = async () => access;
}"""
# Each tap says when it happened, so a slow machine changes nothing.
TAP_ON_THE_BEATS = """async () => {
  const { Transport } = await import("/static/groove/transport.js");
  const { metronome } = Transport.prototype;
  const at = (event, timeStamp) => Object.defineProperty(event, "timeStamp", { value: timeStamp });
  Transport.prototype.metronome = async function (beats, seconds, perBar) {
    const zero = await metronome.call(this, beats, seconds, perBar);
    window.clicks = beats;
    setTimeout(() => {
      const now = performance.now();
      const beat = (number) => now + 1000 * (zero + number * seconds - this.heardAt(now));
      const press = (key, number) => document.body.dispatchEvent(
        at(new KeyboardEvent("keydown", { key, bubbles: true }), beat(number)));
      press("f", -1);
      press("g", 0);
      const soft = document.querySelector(".pads button");
      soft.dispatchEvent(at(new PointerEvent("pointerdown"), beat(1)));
      pad.onmidimessage({ data: [0x99, 38, 100], timeStamp: beat(2.5) });
      pad.onmidimessage({ data: [0x99, 38, 0], timeStamp: beat(3) });
    });
    return zero;
  };
}"""


def pattern(client, page):
    return client.get(f"/projects/{page.url.partition('#')[2].partition('/')[0]}/groove").json()[
        "pattern"
    ]


def test_taps_from_keys_a_pad_and_a_controller_become_a_loop(studio, client):
    page = studio.page
    studio.start("Groove")
    expect(studio.button("Play")).to_be_disabled()
    page.evaluate(FAKE_CONTROLLER)
    page.evaluate(TAP_ON_THE_BEATS)
    studio.button("MIDI controller").click()
    expect(page.locator(".toast")).to_contain_text("Test pad")
    page.get_by_label("Bars").select_option("1")
    page.get_by_label("Tempo").fill("200")
    studio.button("Record").click()
    expect(studio.button("Stop")).to_be_visible()
    assert page.evaluate("clicks") == list(range(-4, 4))
    assert np.allclose(pattern(client, page)["taps"], [(0, 124), (1, 45), (2.5, 100)], atol=0.1)
    expect(page.locator("#heat .tap")).to_have_count(3)
    expect(page.locator("#heat .cursor")).to_have_css("display", "inline")
    page.keyboard.press("Space")
    expect(page.locator("#heat .cursor")).to_have_css("display", "none")

    score = read_score(studio.download("MIDI"))
    assert score.on_drums.all()
    expect(page.locator("#heat .hit")).to_have_count(len(score))
    assert len(samples_of(studio.download("WAV"))) >= 1.1 * RATE


def test_style_example_bars_and_temperature_change_the_drums_and_are_kept(studio, tmp_path):
    page = studio.page
    studio.start("Groove")
    for step in (1, 5, 8, 13):
        studio.button(f"Bar 1, step {step}").click()
    takes = [studio.download("MIDI").read_bytes()]
    page.get_by_label("Style").select_option("jazz")
    takes.append(studio.download("MIDI").read_bytes())
    studio.choose(
        studio.button("Drum MIDI"), write(tmp_path / "ride.mid", midi_bytes(rock_beat(4, 51)))
    )
    expect(page.locator(".like")).to_have_text("ride.mid")
    takes.append(studio.download("MIDI").read_bytes())
    page.get_by_label("Temperature").fill("0")
    takes.append(studio.download("MIDI").read_bytes())
    assert len(set(takes)) == 4

    page.reload()
    expect(page.get_by_label("Style")).to_have_value("jazz")
    assert studio.download("MIDI").read_bytes() == takes[-1]
    studio.button("Clear the taps").click()
    expect(page.locator("#heat .tap")).to_have_count(0)
    studio.button("Undo").click()
    expect(page.locator("#heat .tap")).to_have_count(4)
