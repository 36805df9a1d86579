// Teach: the classes on the left, and how well they are told apart on the right.
import { acceptDrops, bundled, chooseFiles } from "../files.js";
import { Previews } from "../previews.js";
import { make } from "../reports.js";
import { button, checkbox, panel, row, spacer } from "../ui.js";
import { accuracyOf } from "./accuracy.js";
import { ClassCard, tellOfAdding } from "./card.js";
import { takes } from "./inputs.js";
import { trialPanel } from "./trial.js";

export function teachScreen(project, signal) {
  const { api } = project, list = make("div", { class: "classes" }), figures = make("div", { "aria-live": "polite" });
  const previews = new Previews(project.taught.kind, (numbers) => api.post("/examples/previews", { numbers }));
  const save = button("Export classifier", () => api.download("/kit.handful", `${project.about.name}.handful`), { symbol: "download" });
  const next = make("a", { class: "button primary", href: `#${project.id}/sort` }, "Sort a library");
  let cards = [];

  function show() {
    const known = new Map(cards.map((card) => [card.name, card]));
    cards = project.taught.classes.map(({ name }) => known.get(name) ?? new ClassCard(project, previews, name, signal));
    // A card that stays is left in place, so that it keeps its focus and its drawing.
    for (const card of known.values()) if (!cards.includes(card)) card.element.remove();
    cards.forEach((card, index) => {
      if (list.children[index] !== card.element) list.insertBefore(card.element, list.children[index] ?? null);
      card.update(project.taught.classes[index], index);
    });
    figures.replaceChildren(...accuracyOf(project, previews));
    save.parentNode.hidden = !project.taught.ready;
  }

  async function addClass() {
    await project.edit("/classes/add");
    cards.at(-1).field.focus();
    cards.at(-1).field.select();
  }

  const addFolders = async (files) => files.length && tellOfAdding(await project.change(() => api.upload("classes", bundled(files))));
  const element = make("div", { class: "columns" },
    acceptDrops(make("div", { class: "stack" }, list, row(
      button("Add a class", addClass, { symbol: "add" }),
      button("Add class folders", async () => addFolders(await chooseFiles({ webkitdirectory: "" })), { symbol: "folder", title: "One folder per class. You can drop them here too." }),
      spacer(),
      project.taught.kind === "sound" && checkbox("Split takes at pauses", takes.split, (split) => { takes.split = split; }))), addFolders),
    make("aside", { class: "stack" }, panel("Accuracy", figures), trialPanel(project, signal), row(next, save)));
  project.addEventListener("taught", show, { signal });
  show();
  return element;
}
