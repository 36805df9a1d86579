// One class: its name, its examples, and the ways to add more.
import { acceptDrops } from "../files.js";
import { icon } from "../icons.js";
import { colour, make, percent } from "../reports.js";
import { button, counted, dialog, fileName, hint, iconButton, nameField, row, select, spacer, toast } from "../ui.js";
import { inputsFor } from "./inputs.js";

const FIRST_SHOWN = 20, DRAGGED = "application/x-handful-example";
const ADVICE = { sound: "Record the sound five times in one take", melody: "Type about five melodies", drawings: "Draw the symbol about five times" };

export function tellOfAdding({ added, skipped }) {
  const causes = Object.entries(skipped).map(([name, why]) => `${fileName(name)}: ${why}`);
  if (causes.length) toast(`Added ${counted(added, "example")}, and left out ${causes.length}.`, { problem: true, details: causes.slice(0, 4) });
  else if (!added) toast("Those are examples already.");
}

export class ClassCard {
  #tiles = new Map();
  #all = false;
  #looks = null;

  constructor(project, previews, name, signal) {
    Object.assign(this, { project, previews, name });
    const inputs = inputsFor(project, signal, "Add", async (request) => tellOfAdding(await project.change(() => request(this.name))));
    this.field = nameField("Class name", () => this.name, (text) => project.change(async () => {
      const index = project.classIndex(this.name), state = await project.api.post("/classes/rename", { label: this.name, name: text });
      this.name = state.classes[index].name;
      return state;
    }));
    this.figures = make("span", { class: "soft figures" });
    this.list = make("div", { class: "examples", keydown: (event) => this.#key(event) });
    this.element = acceptDrops(make("section", {
      class: "panel class",
      dragover: (event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault(),
      drop: (event) => this.#dropExample(event),
    }, row(make("span", { class: "dot" }), this.field, spacer(), this.figures, iconButton("bin", "Remove this class", () => this.#remove())),
    make("div", { class: "contents" }, this.list, inputs.element)), inputs.files);
  }

  update(entry, index) {
    const { examples, accuracy } = entry, shown = this.#all || examples.length <= FIRST_SHOWN ? examples : examples.slice(1 - FIRST_SHOWN);
    this.element.ariaLabel = this.name;
    this.element.style.setProperty("--class", colour(index));
    this.figures.textContent = counted(examples.length, "example") + (accuracy == null ? "" : ` · ${percent(accuracy)} recognised`);
    const looks = [shown.map(({ id }) => id), examples.length, index].join();
    if (looks !== this.#looks) this.#showExamples(examples, shown, index);
    this.#looks = looks;
    for (const [id, tile] of this.#tiles) tile.classList.toggle("suspect", this.project.taught.misfiled.some((suspect) => suspect.id === id));
  }

  #showExamples(examples, shown, index) {
    const focused = this.list.contains(document.activeElement) ? this.#buttons().indexOf(document.activeElement) : -1;
    this.#tiles = new Map(shown.map((example) => [example.id, this.#tiles.get(example.id) ?? this.#tile(example)]));
    const earlier = examples.length - shown.length;
    this.list.replaceChildren(
      earlier ? button(`${earlier} more`, () => { this.#all = true; this.update(this.project.taught.classes[index], index); }, { class: "more" }) : "",
      ...this.#tiles.values(),
      examples.length ? "" : hint(`${ADVICE[this.project.taught.encoder] ?? "Add about five"}, or drop files or a folder here.`));
    this.#buttons().forEach((node, place) => { node.tabIndex = place ? -1 : 0; });
    if (focused >= 0) (this.#buttons()[focused] ?? this.#buttons().at(-1) ?? this.field).focus();
  }

  #buttons() {
    return [...this.list.querySelectorAll(".show")];
  }

  #tile({ id, name }) {
    const image = this.previews.kind === "image", short = fileName(name);
    const remove = () => this.project.edit("/examples/remove", { ids: [id] });
    return make("div", { class: "example", draggable: true, dragstart: (event) => event.dataTransfer.setData(DRAGGED, id) },
      make("button", {
        class: "show", title: short, "aria-label": `${image ? "See" : "Play"} ${short}`,
        click: () => (image ? this.#enlarge(id, short) : this.previews.play(id)),
      }, this.previews.picture(id), make("small", {}, short)),
      make("button", { class: "remove", tabindex: -1, "aria-label": `Remove ${short}`, click: remove }, icon("close")));
  }

  #enlarge(id, name) {
    const move = (label) => { box.close(); return this.project.edit("/examples/move", { ids: [id], label }); };
    const classes = this.project.taught.classes.map((entry) => [entry.name, entry.name]);
    const box = dialog(name, make("div", { class: "enlarged" }, this.previews.picture(id)), row("Class", select("Class", classes, this.name, move)));
  }

  #key(event) {
    const buttons = this.#buttons(), place = buttons.indexOf(event.target);
    const next = buttons[place + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (place < 0) return;
    if (["Delete", "Backspace"].includes(event.key)) event.target.nextSibling.click();
    const other = this.project.taught.classes[event.key - 1];
    if (other && other.name !== this.name) this.project.edit("/examples/move", { ids: [[...this.#tiles.keys()][place]], label: other.name });
    next?.focus();
    if (this.previews.kind !== "image") next?.click();
  }

  #dropExample(event) {
    const id = event.dataTransfer.getData(DRAGGED);
    if (!id) return;
    event.preventDefault();
    if (!this.#tiles.has(Number(id))) this.project.edit("/examples/move", { ids: [Number(id)], label: this.name });
  }

  async #remove() {
    await this.project.change(() => this.project.api.post("/classes/remove", { label: this.name }));
    const offer = toast(`Removed “${this.name}”.`, { action: ["Undo", () => this.project.undo()] });
    this.project.addEventListener("taught", () => offer.remove(), { once: true });
  }
}
