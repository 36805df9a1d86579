// Find: mark a few events in a recording, get the rest, and correct them.
import { Refusal } from "../api.js";
import { acceptDrops, chooseFiles } from "../files.js";
import { icon } from "../icons.js";
import { colour, dot, make, percent } from "../reports.js";
import { recordButton } from "../microphone.js";
import { button, checkbox, confirmed, counted, emptyState, iconButton, key, keyHelp, nameField, onKeys, row, slider, spacer, stem, toast } from "../ui.js";
import { Marking } from "./marking.js";
import { clock, LANE, OVERVIEW, RULER, timeline, WAVE } from "./timeline.js";

const LEAD = 0.03, LEAST_HEARD = 0.25, LONGEST_TAKE = 600, NUDGE = 0.05;

function playback(url, signal, moved) {
  const audio = new Audio(url);
  let until = Infinity;
  const follow = () => {
    if (audio.currentTime >= until) audio.pause();
    moved();
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.addEventListener("play", follow);
  signal.addEventListener("abort", () => audio.pause());
  const play = (end) => { until = end; audio.play().catch(() => {}); };
  return {
    audio,
    running: () => !audio.paused && until === Infinity,
    seek(time) { audio.currentTime = time; moved(); },
    toggle: () => (audio.paused ? play(Infinity) : audio.pause()),
    audition({ start, end }) { audio.currentTime = Math.max(0, start - LEAD); play(Math.max(end, start + LEAST_HEARD)); },
  };
}

function lanes(marking, scene) {
  const element = make("div", { class: "lanes", style: `--above: ${OVERVIEW + RULER + WAVE}px; --lane: ${LANE}px` });
  const advice = make("p", { class: "hint" }), rows = make("div");
  let drawn = null;

  function lane(label, index) {
    const rename = (text) => {
      const name = text.trim().normalize(), taken = marking.markup.classes.some((other) => other !== label && other.toLowerCase() === name.toLowerCase());
      if (!name || taken) throw new Refusal("each class needs a name of its own");
      return marking.renameClass(label, name);
    };
    const remove = () => {
      const before = marking.markup;
      toast(`Removed “${label}”.`, { action: ["Undo", () => marking.edit(before)] });
      return marking.removeClass(label);
    };
    const choose = () => { scene.current = index; show(); };
    return make("div", { class: "lane", focusin: choose, click: choose }, key(index + 1), dot(colour(index)),
      nameField("Class name", () => label, rename), make("small", { class: "soft" }), iconButton("close", `Remove ${label}`, remove));
  }

  function show() {
    const { classes } = marking.markup, looks = JSON.stringify(classes);
    if (looks !== drawn) rows.replaceChildren(...classes.map(lane));
    drawn = looks;
    scene.current = Math.min(scene.current, classes.length - 1);
    advice.replaceChildren("A click on the waveform marks ", make("strong", {}, classes[scene.current]), ". Drag for a sound that lasts.");
    classes.forEach((label, index) => {
      const node = rows.children[index];
      node.classList.toggle("current", index === scene.current);
      node.querySelector("small").textContent = marking.events.filter((event) => event.label === label).length;
      node.querySelector("button").disabled = classes.length === 1;
    });
  }

  function addClass() {
    const { classes } = marking.markup, names = Array.from({ length: classes.length + 1 }, (_, more) => `Class ${classes.length + 1 + more}`);
    const saved = marking.edit({ classes: [...classes, names.find((name) => !classes.includes(name))] });
    rows.lastChild.querySelector("input").select();
    return saved;
  }

  element.append(make("div", { class: "above" }, advice, button("Add a class", addClass, { symbol: "add" })), rows);
  marking.addEventListener("change", show);
  show();
  return { element, show };
}

async function recordingView(project, state, signal, another) {
  const { api } = project, marking = new Marking(api, state), scene = { current: 0 };
  const outline = new Uint8Array(await api.bytes("/find/outline"));
  const time = make("span", { class: "time soft" }), status = make("div", { class: "row status", role: "status" });
  const toggle = button("", () => sound.toggle(), { class: "square" });
  const sound = playback(api.url("/find/audio", { edition: state.edition }), signal, () => {
    const { currentTime, paused } = sound.audio;
    time.textContent = `${clock(currentTime, 1)} / ${clock(state.seconds, 1)}`;
    if (toggle.ariaLabel !== (paused ? "Play" : "Stop")) toggle.replaceChildren(icon(paused ? "play" : "stop"));
    toggle.ariaLabel = paused ? "Play" : "Stop";
    if (!paused) view.reveal(currentTime);
    view.redraw();
  });

  function choose(event) {
    if (!event) return;
    marking.select(event);
    view.reveal(event.start);
    sound.audition(event);
  }

  function mark(lane, start, end) {
    const label = marking.markup.classes[lane];
    if (label == null) return;
    scene.current = lane;
    marking.selected = { start, label };
    if (!sound.running()) sound.audition({ start, end: end ?? start });
    return marking.mark(label, start, end);
  }

  function step(count) {
    const { events, selected } = marking, now = sound.audio.currentTime;
    choose(selected ? events[events.indexOf(selected) + count] : count > 0 ? events.find((event) => event.start >= now) : events.findLast((event) => event.start < now));
  }

  function seek(second) {
    marking.select(null);
    sound.seek(Math.max(0, second));
    view.reveal(second);
  }

  function remove() {
    const { selected, events } = marking;
    if (!selected) return;
    marking.selected = events[events.indexOf(selected) + 1];
    return marking.remove(selected);
  }

  function pressNumber(_, number) {
    const label = marking.markup.classes[number - 1];
    if (label == null) return;
    if (marking.selected && !sound.running()) return marking.relabel(marking.selected, label);
    // A key that is pressed on hearing a sound comes a little after it.
    return mark(number - 1, view.snapped(Math.max(0, sound.audio.currentTime - (sound.running() ? 0.08 : 0)), sound.running() ? 0.12 : NUDGE));
  }

  const confirm = () => marking.selected && marking.relabel(marking.selected, marking.selected.label);
  const view = timeline({
    seconds: state.seconds, outline, signal, on: { mark, select: choose, seek },
    scene: () => ({ ...scene, classes: marking.markup.classes, events: marking.events, selected: marking.selected, playhead: sound.audio.currentTime }),
  });
  const search = button("Find the rest", () => marking.search(), { class: "primary", symbol: "search" });
  const undo = iconButton("undo", "Undo", () => marking.undo());
  const saving = (title, path, suffix) => button(title, () => api.download(path, stem(state.name) + suffix), { symbol: "download" });
  const exports = [saving("Labels", "/find/events.txt", ".txt"), saving("CSV", "/find/events.csv", ".csv"), saving("MIDI", "/find/events.mid", ".mid"), saving("Classifier", "/find/kit.handful", ".handful")];
  const useTaught = (wanted) => {
    const { classes, marks } = marking.markup, taught = wanted ? project.taught.classes.filter((entry) => entry.examples.length).map((entry) => entry.name) : [];
    const kept = classes.filter((label) => !wanted || marks.some((entry) => entry.label === label));
    return marking.edit({ with_taught: wanted, classes: [...new Set([...kept, ...taught])] });
  };
  const taughtSounds = project.taught.kind === "sound" && project.taught.classes.some((entry) => entry.examples.length);
  const withTaught = checkbox("Use the examples from Teach too", false, useTaught);
  withTaught.hidden = !(taughtSounds || marking.markup.with_taught);

  function show() {
    const { selected, searching, searched, markup, events } = marking, found = events.length - markup.marks.length;
    const summary = searching ? "Searching…" : searched ? `${counted(markup.marks.length, "mark")}, and ${found} more found. Each correction teaches it again.`
      : `${counted(markup.marks.length, "mark")}. Mark every event from the start, until each class has about five.`;
    status.replaceChildren(make("span", { id: "summary" }, summary), spacer(), ...selected ? [
      make("span", { id: "chosen" }, dot(colour(markup.classes.indexOf(selected.label))), `${selected.label} at ${clock(selected.start, 2)} · ${selected.marked ? "marked" : percent(selected.confidence)}`),
      selected.marked ? "" : button("Right", confirm, { symbol: "check" }), button(selected.marked ? "Remove" : "Wrong", remove, { symbol: "close" }),
    ] : []);
    search.disabled = !marking.canSearch;
    undo.disabled = !marking.history.length;
    withTaught.firstChild.checked = markup.with_taught;
    for (const node of exports) node.disabled = !events.length;
    view.redraw();
  }

  onKeys(signal, {
    " ": () => sound.toggle(), digit: pressNumber, Enter: confirm, Delete: remove, Backspace: remove, Escape: () => { sound.audio.pause(); marking.select(null); },
    ArrowLeft: () => step(-1), ArrowRight: () => step(1), Home: () => seek(0), "Ctrl+z": () => marking.undo(),
    "Shift+ArrowLeft": () => seek(sound.audio.currentTime - NUDGE), "Shift+ArrowRight": () => seek(sound.audio.currentTime + NUDGE),
    "+": () => view.zoomBy(2), "=": () => view.zoomBy(2), "-": () => view.zoomBy(0.5),
  });
  marking.addEventListener("change", show);
  show();
  sound.seek(0);
  return make("div", { class: "stack" },
    row(button(state.name, another, { symbol: "file", class: "library", title: "Open another recording" }), spacer(), ...exports),
    make("section", { class: "panel editor" },
      row(toggle, time, iconButton("minus", "Zoom out", () => view.zoomBy(0.5)), iconButton("add", "Zoom in", () => view.zoomBy(2)), undo, spacer(), withTaught,
        slider("Sensitivity", { min: 0, max: 1, step: 0.05, value: marking.markup.sensitivity }, (sensitivity) => marking.edit({ sensitivity }, { remembered: false })), search),
      make("div", { class: "tracks" }, lanes(marking, scene).element, view.canvas), status),
    keyHelp(["Space", "play"], ["1–9", "mark, or change class"], ["← →", "next event"], ["Enter", "right"], ["Delete", "wrong"], ["+ −", "zoom"]));
}

export async function findScreen(project, signal) {
  const element = make("div");
  let closing = new AbortController();

  async function show(state) {
    closing.abort();
    closing = new AbortController();
    element.replaceChildren(state.name != null ? await recordingView(project, state, AbortSignal.any([signal, closing.signal]), choose)
      : emptyState("search", "Open a recording", "Mark its first few kicks, calls or coughs, and Handful finds the rest. You can drop the file here.",
        button("Choose a file", choose, { class: "primary large", symbol: "file" }), recordButton(signal, (take) => open([["take", take]]), LONGEST_TAKE)));
  }

  async function open([chosen]) {
    if (!chosen) return;
    const { name, markup } = await project.api.get("/find");
    const text = `${name} and its marks leave this project. Download its labels first to keep them.`;
    if (name != null && (markup.marks.length || name === "take") && !await confirmed("Replace the recording?", text, "Replace")) return;
    const reading = toast(`Reading ${chosen[0]}…`, { lasting: true });
    await show(await project.api.upload("recording", chosen[1], { name: chosen[0] }).finally(() => reading.remove()));
  }

  const choose = async () => open(await chooseFiles());
  await show(await project.api.get("/find"));
  return acceptDrops(element, open);
}
