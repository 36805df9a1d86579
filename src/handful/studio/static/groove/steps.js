// The taps as a row of sixteenth notes, to be edited without a metronome.
import { make } from "../reports.js";
import { ACCENT, PLAIN } from "./tapping.js";

const PER_BEAT = 4;

// A click goes from a rest to a tap, to an accent, and back to a rest.
export function stepGrid({ taps, bars }, { beats, pulse }, focused, change) {
  const perBar = PER_BEAT * beats, stepOf = ([beat]) => Math.round(PER_BEAT * beat);
  const steps = Array.from({ length: bars * perBar }, (_, step) => {
    const own = taps.filter((tap) => stepOf(tap) === step), velocity = Math.max(0, ...own.map((tap) => tap[1]));
    const next = !velocity ? [[step / PER_BEAT, PLAIN]] : velocity < ACCENT ? [[own[0][0], ACCENT]] : [];
    return make("button", {
      class: step % (PER_BEAT * pulse) ? "" : "pulse", style: `--velocity: ${100 * velocity / 127}%`, tabindex: step === focused ? 0 : -1,
      "aria-pressed": velocity > 0, "aria-label": `Bar ${Math.floor(step / perBar) + 1}, step ${step % perBar + 1}`,
      click: () => change([...taps.filter((tap) => !own.includes(tap)), ...next], step),
      keydown: (event) => steps[step + { ArrowLeft: -1, ArrowRight: 1 }[event.key]]?.focus(),
    }, step % (PER_BEAT * pulse) ? "" : 1 + step % perBar / (PER_BEAT * pulse));
  });
  return make("div", { class: "steps", style: `--steps: ${Math.min(bars, 2) * perBar}` }, ...steps);
}
