// The marks on a recording, with their history. It tells of each change with a "change" event.
import { coalesced } from "../api.js";

const SAME_SECONDS = 0.03;
const span = ({ start, end, label }) => ({ start, end, label });

export class Marking extends EventTarget {
  history = [];
  selected = null;
  searching = 0;
  #edits = 0;

  constructor(api, state) {
    super();
    this.api = api;
    this.saved = this.markup = state.markup;
    this.#take(state);
  }

  #take({ found, searched }) {
    this.searched = searched;
    this.found = found.map(([start, end, label, confidence]) => ({ start, end, label, confidence }));
    this.#show();
  }

  #show() {
    const { marks, classes } = this.markup, chosen = this.selected;
    this.events = [...marks.map((mark) => ({ ...span(mark), marked: true })), ...this.found.filter((event) => classes.includes(event.label))]
      .sort((a, b) => a.start - b.start);
    this.selected = chosen && this.events.find((event) => event.label === chosen.label && Math.abs(event.start - chosen.start) < SAME_SECONDS);
    this.dispatchEvent(new Event("change"));
  }

  #save = coalesced(async () => {
    const { markup } = this, edits = this.#edits;
    try {
      const state = await this.api.post("/find/markup", markup);
      this.saved = markup;
      if (edits === this.#edits) this.#take(state);
    } catch (error) {
      this.markup = this.saved;
      this.#show();
      throw error;
    }
  });

  // An answer is dropped if the marks have changed since, as another search is then on its way.
  #search = coalesced(async () => {
    const edits = this.#edits, state = await this.api.post(this.canSearch ? "/find/search" : "/find/forget");
    if (edits === this.#edits) this.#take(state); else this.searched = state.searched;
  });

  get canSearch() {
    return this.markup.marks.length > 0 || this.markup.with_taught;
  }

  async search() {
    this.searching++;
    this.#show();
    try {
      await this.#save();
      await this.#search();
    } finally {
      this.searching--;
      this.#show();
    }
  }

  // Once there has been a search, each correction teaches again.
  edit(changes, { remembered = true } = {}) {
    if (remembered) this.history.push(this.markup);
    this.markup = { ...this.markup, ...changes };
    this.#edits++;
    this.#show();
    const teaches = "marks" in changes || "rejected" in changes || "with_taught" in changes;
    return this.searching || (this.searched && teaches) ? this.search() : this.#save();
  }

  undo() {
    return this.history.length && this.edit(this.history.pop(), { remembered: false });
  }

  select(event) {
    this.selected = event;
    this.#show();
  }

  mark(label, start, end = start) {
    return this.edit(this.#marking({ start, end, label }, this.markup));
  }

  remove(event) {
    return this.edit(this.#removing(event));
  }

  // A found event that keeps its label is confirmed.
  relabel(event, label) {
    this.selected = { ...event, label };
    const rest = this.#removing(event);
    return this.edit(this.#marking({ ...span(event), label }, rest));
  }

  renameClass(label, name) {
    const renamed = (spans) => spans.map((entry) => (entry.label === label ? { ...entry, label: name } : entry));
    const { classes, marks, rejected } = this.markup;
    return this.edit({ classes: classes.map((other) => (other === label ? name : other)), marks: renamed(marks), rejected: renamed(rejected) });
  }

  removeClass(label) {
    const others = (spans) => spans.filter((entry) => entry.label !== label), { classes, marks, rejected } = this.markup;
    return this.edit({ classes: classes.filter((other) => other !== label), marks: others(marks), rejected: others(rejected) });
  }

  #marking(mark, { marks, rejected }) {
    const elsewhere = (other) => other.label !== mark.label || Math.abs(other.start - mark.start) > 2 * SAME_SECONDS;
    return { marks: [...marks.filter(elsewhere), mark], rejected: rejected.filter(elsewhere) };
  }

  // A mark that is taken away after a search would come back as a found event, so it is rejected too.
  #removing(event) {
    const { marks, rejected } = this.markup;
    this.found = this.found.filter((other) => other !== event);
    return {
      marks: marks.filter((mark) => mark.start !== event.start || mark.label !== event.label),
      rejected: this.searched ? [...rejected, span(event)] : rejected,
    };
  }
}
