"use strict";
const byId = (id) => document.getElementById(id);
// The studio shares this file, and has no data in its page.
const data = JSON.parse(byId("data")?.textContent ?? "{}");
const percent = (share) => `${Math.round(100 * share)}%`;
const colour = (index) => `oklch(${[64, 76, 52][index % 3]}% 0.15 ${(25 + 137.5 * index) % 360})`;
const SVG_TAGS = ["svg", "g", "path", "circle", "text", "rect", "title"];

// Children are appended as nodes or as text, never parsed, so names stay text.
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") node.style.cssText = value;  // A strict policy refuses the attribute.
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const dot = (background) => make("span", { class: "dot", style: `background: ${background}` });

function notify(message) {
  byId("notice").textContent = message;
  byId("notice").hidden = !message;
}

const player = new Audio();
let synth = null;
const playable = (preview) => preview?.notes ?? preview?.url;

function stop() {
  player.pause();
  synth?.close();
  synth = null;
}

// Notes are [start, length] in milliseconds, pitch, velocity, and whether it is a drum.
function playNotes(notes) {
  synth = new AudioContext();
  const output = new DynamicsCompressorNode(synth);
  output.connect(synth.destination);
  const hiss = new AudioBuffer({ length: synth.sampleRate, sampleRate: synth.sampleRate });
  hiss.copyToChannel(Float32Array.from({ length: hiss.length }, () => Math.random() - 0.5), 0);
  for (const [start, length, pitch, velocity, drum] of notes) {
    const kick = drum && pitch < 37, at = synth.currentTime + 0.08 + start / 1000;
    const source = drum && !kick ? new AudioBufferSourceNode(synth, { buffer: hiss })
      : new OscillatorNode(synth, { type: pitch < 52 && !drum ? "sawtooth" : "triangle", frequency: kick ? 60 : 440 * 2 ** ((pitch - 69) / 12) });
    const tone = new BiquadFilterNode(synth, drum && pitch > 40 ? { type: "highpass", frequency: 5000 } : { frequency: drum ? 5000 : 1800 });
    const level = new GainNode(synth, { gain: 0 }), end = at + (drum ? 0.04 : length / 1000);
    level.gain.setTargetAtTime(0.3 * velocity / 127, at, 0.003);
    level.gain.setTargetAtTime(0.1 * velocity / 127, at + 0.02, 0.25);
    level.gain.setTargetAtTime(0, Math.max(at + 0.03, end - 0.02), 0.025);
    source.connect(tone).connect(level).connect(output);
    source.start(at);
    source.stop(end + 0.2);
  }
}

function pianoRoll(notes = []) {
  const pitches = notes.map((note) => note[2]);
  const middle = (Math.max(0, ...pitches) + Math.min(127, ...pitches)) / 2;
  const span = Math.max(14, Math.max(0, ...pitches) - Math.min(127, ...pitches) + 4);
  const end = Math.max(1, ...notes.map((note) => note[0] + note[1]));
  const marks = notes.map(([start, length, pitch]) => `M${start} ${middle - pitch}h${Math.max(0.85 * length, end / 150)}`);
  return make("svg", { class: "roll", viewBox: `0 ${-span / 2} ${end} ${span}`, preserveAspectRatio: "none" }, make("path", { d: marks.join("") }));
}

function play(url) {
  if (data.kind === "image") return;
  stop();
  notify(url ? "" : "There is nothing to play for this one.");
  if (!url) return;
  if (Array.isArray(url)) return playNotes(url);
  player.src = url;
  player.play().catch((error) => {
    if (error.name !== "AbortError") notify("This sound is not in the page, and the browser cannot play its file.");
  });
}
document.addEventListener("keydown", (event) => event.key === "Escape" && stop());

// An image's thumbnail, a melody's piano roll, or a sound's outline.
function tile(preview, name, link, kind = data.kind) {
  if (kind === "image") return make("img", { class: "thumbnail", src: preview?.url ?? link ?? "", alt: name });
  const bars = (preview?.outline ?? []).map((height, x) => `M${x + 0.5} ${-height - 0.4}V${height + 0.4}`).join("");
  const outline = kind === "melody" ? pianoRoll(preview?.notes) : make("svg", { viewBox: "0 -11 48 22", preserveAspectRatio: "none" }, make("path", { d: bars }));
  return make("button", { class: "play", tabindex: -1, "aria-label": `Play ${name}` }, "▶", outline);
}

// A row of buttons of which one, or none, is pressed.
function chips(container, contents, choose) {
  const buttons = contents.map((content, index) => make("button", {
    "aria-pressed": false,
    click() {
      const chosen = buttons[index].ariaPressed === "true" ? null : index;
      buttons.forEach((button, other) => { button.ariaPressed = other === chosen; });
      choose(chosen);
    },
  }, ...content));
  container.replaceChildren(...buttons);
}
