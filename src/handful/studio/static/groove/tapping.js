// The ways to tap: pads, their keys, and a MIDI controller. Each calls `tap(milliseconds, velocity)`.
import { Refusal } from "../api.js";
import { make } from "../reports.js";
import { button, key, onKeys, toast } from "../ui.js";

export const SOFT = 45, PLAIN = 85, ACCENT = 124;
const PADS = [["Soft", SOFT, "D", "K"], ["Tap", PLAIN, "F", "J"], ["Accent", ACCENT, "G", "H"]];
const NOTE_ON = 0x90;

export function tapPads(signal, tap) {
  return make("div", { class: "pads" }, ...PADS.map(([title, velocity, ...keys]) => {
    const hit = (event) => {
      if (event.repeat) return;
      pad.animate({ background: ["var(--accent)", "var(--wash)"] }, 180);
      tap(event.timeStamp, velocity);
    };
    const pad = make("button", { pointerdown: hit, keydown: (event) => event.key === "Enter" && hit(event) },
      make("strong", {}, title), make("span", {}, ...keys.map(key)));
    onKeys(signal, Object.fromEntries(keys.map((name) => [name.toLowerCase(), hit])));
    return pad;
  }));
}

export function controllerButton(signal, tap) {
  const heard = ({ data: [status, , velocity], timeStamp }) => (status & 0xf0) === NOTE_ON && velocity && tap(timeStamp, velocity);
  const node = button("MIDI controller", async () => {
    if (!navigator.requestMIDIAccess) throw new Refusal("this browser has no MIDI. Chrome, Edge and Firefox do");
    const access = await navigator.requestMIDIAccess().catch(() => { throw new Refusal("the browser may not use MIDI devices"); });
    const connect = () => {
      for (const input of access.inputs.values()) input.onmidimessage = signal.aborted ? null : heard;
      node.ariaPressed = access.inputs.size > 0;
    };
    access.addEventListener("statechange", connect, { signal });
    signal.addEventListener("abort", connect);
    connect();
    const names = [...access.inputs.values()].map((input) => input.name);
    toast(names.length ? `Listening to ${names.join(", ")}.` : "No controller is plugged in. One will be heard as soon as it is.");
  }, { "aria-pressed": false });
  return node;
}
