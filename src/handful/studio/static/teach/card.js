// One class: its name, its examples, and the ways to add more.
import { acceptDrops } from "../files.js";
import { icon } from "../icons.js";
import { colour, make, percent } from "../reports.js";
import { button, counted, dialog, fileName, hint, iconButton, nameField, row, select, spacer, toast } from "../ui.js";
import { inputsFor } from "./inputs.js";

const FIRST_SHOWN = 24, ENOUGH = 5, DRAGGED = "application/x-handful-example";

export function tellOfAdding({ added, skipped }) {
  const causes = Object.entries(skipped).map(([name, why]) => `${fileName(name)}: ${why}`);
  if (causes.length) toast(`Added ${counted(added, "example")}, and left out ${causes.length}.`, { problem: true, details: causes.slice(0, 4) });
  else if (!added) toast("Those are examples already.");
}

export class ClassCard {
  #tiles = new Map();
  #all = false;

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
    const { examples, accuracy } = entry, shown = this.#all ? examples : examples.slice(-FIRST_SHOWN);
    this.element.ariaLabel = this.name;
    this.element.style.setProperty("--class", colour(index));
    this.figures.textContent = counted(examples.length, "example") + (accuracy == null ? "" : ` · ${percent(accuracy)} recognised`);
    const focused = this.list.contains(document.activeElement) ? this.#buttons().indexOf(document.activeElement) : -1;
    this.#tiles = new Map(shown.map((example) => [example.id, this.#tiles.get(example.id) ?? this.#tile(example)]));
    for (const [id, tile] of this.#tiles) tile.classList.toggle("suspect", this.project.taught.misfiled.some((suspect) => suspect.id === id));
    const earlier = examples.length - shown.length;
    this.list.replaceChildren(
      earlier ? button(`${earlier} more`, () => { this.#all = true; this.update(entry, index); }, { class: "more" }) : "",
      ...this.#tiles.values(),
      examples.length ? "" : hint(`Add about ${ENOUGH} examples, or drop files or a folder here.`));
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
    toast(`Removed “${this.name}”.`, { action: ["Undo", () => this.project.undo()] });
  }
}
