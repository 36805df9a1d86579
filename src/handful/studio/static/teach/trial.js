// Trying the classifier on an input that it has not been taught.
import { acceptDrops } from "../files.js";
import { picture } from "../previews.js";
import { colour, dot, make, percent, play, playable } from "../reports.js";
import { fileName, hint, meter, NONE, panel, sentence } from "../ui.js";
import { inputsFor } from "./inputs.js";

const MOST_SCORES = 4;

export function trialPanel(project, signal) {
  const results = make("div", { class: "trials", "aria-live": "polite" }), advice = hint();
  const tint = (label) => (label == null ? "var(--soft)" : colour(project.classIndex(label)));
  let latest = null;

  function result({ name, label, confidence, scores, error, traits, preview }, _, all) {
    if (error) return make("p", { class: "warn" }, sentence(`${fileName(name)}: ${error}`));
    const ranked = all.length > 1 || label == null ? [] : scores.sort((a, b) => b[1] - a[1]).slice(0, MOST_SCORES);
    return make("div", { class: "trial" },
      make("button", { class: "verdict", title: name, click: () => project.taught.kind === "image" || play(playable(preview)) },
        picture(project.taught.kind, preview), make("strong", {}, dot(tint(label)), label ?? NONE), make("span", { class: "soft" }, percent(confidence))),
      ...ranked.map(([other, share]) => make("div", { class: "score" }, make("span", {}, other), meter(share, tint(other)), percent(share))),
      ...traits.map((trait) => hint(sentence(trait))));
  }

  async function attempt(request) {
    const answers = await request();
    latest = request;
    results.replaceChildren(...answers.map(result));
  }

  const inputs = inputsFor(project, signal, "Try", attempt);
  const show = () => {
    inputs.element.hidden = !project.taught.ready;
    advice.textContent = project.taught.ready ? `Give it something new. What fits no class gets “${NONE}”.` : "Once two classes have an example, you can try it here.";
    // The same input again shows what the change did.
    if (latest && project.taught.ready) attempt(latest); else results.replaceChildren();
  };
  project.addEventListener("taught", show, { signal });
  show();
  const element = acceptDrops(panel("Try it", advice, inputs.element, results), inputs.files);
  element.id = "trial";
  return element;
}
