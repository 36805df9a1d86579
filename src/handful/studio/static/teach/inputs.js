// The ways to give an input: files, a take, a drawing or typed notes.
import { bundled, chooseFiles } from "../files.js";
import { make } from "../reports.js";
import { button, row } from "../ui.js";
import { drawingPad } from "./drawing.js";
import { recordButton } from "../microphone.js";

export const takes = { split: true };

// Each way calls `give` with a request, which takes the class to teach, or none to try the input.
export function inputsFor(project, signal, verb, give) {
  const { api, taught: { kind, encoder } } = project;
  const files = (chosen) => chosen.length && give((label) => api.upload("files", bundled(chosen), { label }));
  const element = row(button("Files", async () => files(await chooseFiles({ multiple: "" })), { symbol: "file" }));
  element.classList.add("inputs");
  if (kind === "sound") {
    element.prepend(recordButton(signal, (take) => give((label) => api.upload("take", take, { label, split: takes.split }))));
  } else if (kind === "melody") {
    const field = make("input", { placeholder: "Notes, such as C4 E4 G4 -", "aria-label": "Type a melody", spellcheck: false, autocomplete: "off", required: "" });
    element.prepend(make("form", {
      class: "typing",
      async submit(event) {
        event.preventDefault();
        const text = field.value;
        await give((label) => api.post("/melody", { text, label }));
        if (field.value === text) field.select();
      },
    }, field, make("button", {}, verb)));
  } else if (encoder === "drawings") {
    const pad = drawingPad(verb, (image) => give((label) => api.upload("drawing", image, { label })));
    const show = (shown) => { pad.hidden = !shown; toggle.ariaPressed = shown; };
    const toggle = button("Draw", () => show(pad.hidden), { symbol: "pen" });
    show(false);
    element.prepend(toggle);
    element.append(pad);
  }
  return { element, files };
}
