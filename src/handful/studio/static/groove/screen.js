// Groove: tap against a metronome, and hear the drums loop.
import { coalesced } from "../api.js";
import { acceptDrops, chooseFiles } from "../files.js";
import { icon } from "../icons.js";
import { drumMap, make, usedRows } from "../reports.js";
import { button, checkbox, clamp, drawnWhenNeeded, hint, iconButton, keyHelp, onKeys, panel, row, select, slider, spacer, toast } from "../ui.js";
import { stepGrid } from "./steps.js";
import { controllerButton, tapPads } from "./tapping.js";
import { Transport } from "./transport.js";

// In quarter notes: a bar's length, and the distance between the metronome's clicks.
const METERS = { "4/4": { beats: 4, pulse: 1 }, "3/4": { beats: 3, pulse: 1 }, "5/4": { beats: 5, pulse: 1 }, "6/8": { beats: 3, pulse: 1.5 } };
const EARLY_BEATS = 0.125, SLOWEST = 40, FASTEST = 240;
const field = (text, ...controls) => make("label", { class: "field" }, make("span", {}, text), ...controls);

export async function grooveScreen(project, signal) {
  const { api } = project;
  let state = await api.get("/groove"), pattern = state.pattern, take = null, map = null, step = 0;
  const transport = new Transport(), history = [];
  const meter = () => METERS[pattern.meter] ?? METERS["4/4"], length = () => pattern.bars * meter().beats, perBeat = () => 60 / pattern.bpm;
  const pulses = (from, to) => Array.from({ length: Math.round((to - from) / meter().pulse) }, (_, count) => from + count * meter().pulse);
  const status = make("span", { class: "soft", id: "take", role: "status" }), steps = make("div"), heat = make("div", { id: "heat" }), example = make("div");

  async function loadSound() {
    if (pattern.taps.length) await transport.load(await api.bytes("/groove.wav"), length() * perBeat());
    else transport.stop();
  }

  const send = coalesced(async () => {
    const sent = pattern;
    try {
      state = await api.post("/groove", sent);
      if (sent === pattern) await loadSound();
    } finally {
      if (sent === pattern) pattern = state.pattern;
      show();
    }
  });

  function change(changes) {
    const before = pattern;
    pattern = { ...pattern, ...changes };
    pattern.taps = pattern.taps.filter(([beat]) => beat < length() - EARLY_BEATS);
    if ("taps" in changes || pattern.taps.length < before.taps.length) history.push(before);
    if ("bpm" in changes || "bars" in changes || "meter" in changes) take = null;
    show();
    return send();
  }

  function undo() {
    if (!history.length) return;
    const { taps, bars, meter: signature } = history.pop();
    pattern = { ...pattern, taps, bars, meter: signature };
    return send();
  }

  // More bars repeat the ones that are there.
  function setBars(bars) {
    const copies = Array.from({ length: Math.ceil(bars / pattern.bars) }, (_, copy) => pattern.taps.map(([beat, velocity]) => [beat + copy * length(), velocity]));
    return change({ bars, taps: copies.flat() });
  }

  function tap(milliseconds, velocity) {
    transport.context.resume();
    transport.click(transport.context.currentTime, 330, velocity / 160);
    const beat = take && (transport.heardAt(milliseconds) - take.zero) / perBeat();
    if (!take || beat < -EARLY_BEATS || beat >= length() - EARLY_BEATS) return;
    take.taps.push([beat, velocity]);
    show();
  }

  async function toggleTake() {
    if (take) {
      take = null;
      transport.stop();
    } else {
      take = { zero: await transport.metronome(pulses(-meter().beats, length()), perBeat(), meter().beats), taps: [] };
    }
    show();
  }

  async function finishTake() {
    const { taps } = take;
    take = null;
    show();
    if (!taps.length) return toast("No taps were heard, so the groove is as it was.");
    await change({ taps });
    if (!signal.aborted) togglePlaying(true);
  }

  function togglePlaying(wanted = !transport.playing) {
    take = null;
    if (wanted && pattern.taps.length) transport.play(); else transport.stop();
    show();
  }

  // A timer, since a take must end even in a tab that draws no frames.
  const ticking = setInterval(() => {
    const beat = take && (transport.heardAt(performance.now()) - take.zero) / perBeat(), { beats, pulse } = meter();
    const text = !take ? "" : beat < 0 ? `Count-in: ${Math.max(1, Math.floor((beat + beats) / pulse) + 1)}` : `Tap now: bar ${Math.min(pattern.bars, Math.floor(beat / beats) + 1)} of ${pattern.bars}`;
    if (status.textContent !== text) status.textContent = text;
    map?.follow(take ? beat * perBeat() : transport.position);
    if (take && beat >= length()) finishTake();
  }, 16);
  signal.addEventListener("abort", () => { clearInterval(ticking); transport.context.close(); });

  const drawHeat = drawnWhenNeeded(heat, signal, () => {
    const taps = (take ?? pattern).taps.map(([beat, velocity]) => [Math.max(0, beat) * perBeat(), 0, velocity]), hits = [...taps, ...take ? [] : state.hits];
    const usual = ["tap", "closed hat", "snare", "kick"].map((name) => [0, state.rows.indexOf(name)]), seconds = (beat) => beat * perBeat();
    map = drumMap({
      rows: state.rows, hits, shown: usedRows([...hits, ...usual]), start: 0, end: seconds(length()), width: heat.clientWidth / 1.25,
      beats: pulses(0, length()).map(seconds), lines: Array.from({ length: pattern.bars + 1 }, (_, bar) => seconds(bar * meter().beats)),
    });
    heat.replaceChildren(map, hits.length || take ? "" : hint("The drums appear here. Record a take, or click a few steps above."));
  });

  async function imitate(name, midi) {
    state = await api.upload("like", midi, { name });
    await change({ like: state.pattern.like });
  }

  const imitateFile = ([chosen]) => chosen && imitate(...chosen);
  const record = button("", toggleTake, { id: "record" }), playing = button("", () => togglePlaying(), { id: "play" });
  const keep = button("Keep this manner", async () => imitate("An earlier take", new Blob([await api.bytes("/groove.mid")])), { title: "Use the drums that play now as the example bars" });
  const again = button("Another variation", () => change({ seed: pattern.seed + 1 }), { symbol: "again" });
  const clear = iconButton("bin", "Clear the taps", () => change({ taps: [] })), back = iconButton("undo", "Undo", undo);
  const exports = [["MIDI", "mid"], ["WAV", "wav"]].map(([title, suffix]) => button(title, async () => {
    await send();
    await api.download(`/groove.${suffix}`, `${project.about.name} groove.${suffix}`);
  }, { symbol: "download" }));
  const tempo = make("input", {
    type: "number", min: SLOWEST, max: FASTEST, value: pattern.bpm,
    change: () => change({ bpm: tempo.valueAsNumber = clamp(tempo.valueAsNumber || pattern.bpm, SLOWEST, FASTEST) }),
  });
  const bars = select("Bars", [1, 2, 4].map((count) => [count, count]), pattern.bars, (count) => setBars(Number(count)));
  const signature = select("Meter", Object.keys(METERS).map((name) => [name, name]), pattern.meter, (name) => change({ meter: name }));
  const chooseExample = button("Drum MIDI", async () => imitateFile(await chooseFiles({ accept: ".mid,.midi" })), { symbol: "file" });

  function show() {
    const silent = !pattern.taps.length, focused = steps.contains(document.activeElement);
    record.replaceChildren(icon(take ? "stop" : "record"), take ? "Cancel" : "Record");
    record.ariaPressed = Boolean(take);
    playing.replaceChildren(icon(transport.playing ? "stop" : "play"), transport.playing ? "Stop" : "Play");
    playing.className = silent ? "" : "primary";
    for (const node of [playing, keep, clear, ...exports]) node.disabled = silent;
    [again.disabled, back.disabled] = [silent || !pattern.temperature, !history.length];
    [bars.value, signature.value] = [pattern.bars, pattern.meter];
    step = Math.min(step, 4 * length() - 1);
    steps.replaceChildren(stepGrid({ ...pattern, taps: (take ?? pattern).taps }, meter(), step, (taps, clicked) => { step = clicked; change({ taps }); }));
    if (focused) steps.querySelector("[tabindex='0']").focus();
    example.replaceChildren(pattern.like == null ? hint("The drummer plays in the manner of a few bars that you give it.")
      : make("div", { class: "row like" }, icon("drums"), make("span", {}, pattern.like), spacer(), iconButton("close", "Stop imitating", () => change({ like: null }))));
    drawHeat();
  }

  onKeys(signal, { " ": () => togglePlaying(), r: toggleTake, v: () => again.click(), "Ctrl+z": undo, Escape: () => togglePlaying(false) });
  await loadSound();
  show();
  return make("div", { class: "columns" },
    make("div", { class: "stack" },
      make("section", { class: "panel stack" },
        row(record, playing, status, spacer(), field("Tempo", tempo), field("Bars", bars), field("Meter", signature)),
        tapPads(signal, tap), steps,
        row(hint("Record counts in one bar. Or click the steps."), spacer(), controllerButton(signal, tap), back, clear)),
      make("section", { class: "panel" }, row(make("h2", {}, "Drums"), spacer(), ...exports), heat),
      keyHelp(["R", "record"], ["Space", "play"], ["V", "another variation"])),
    make("aside", { class: "stack" },
      panel("Drummer", make("div", { class: "stack" },
        field("Style", select("Style", [["", "Any"], ...state.styles.map((name) => [name, name])], pattern.style ?? "", (style) => change({ style: style || null }))),
        slider("Temperature", { min: 0, max: 2, step: 0.1, value: pattern.temperature, shown: (value) => value.toFixed(1) }, (temperature) => change({ temperature })),
        slider("Tighten", { min: 0, max: 1, step: 0.1, value: pattern.tighten }, (tighten) => change({ tighten })),
        checkbox("Play between the taps", pattern.fill, (fill) => change({ fill })), again)),
      acceptDrops(panel("Example bars", example, row(chooseExample, keep)), imitateFile)));
}
