// The library's results, and which of them are shown. It tells of each change with a "change" event.
import { Api, coalesced } from "../api.js";
import { Previews } from "../previews.js";
import { colour } from "../reports.js";
import { NONE } from "../ui.js";

export const NO_CLASS = -1, UNREADABLE = -2;
const POLL_MILLISECONDS = 400;

export class Library extends EventTarget {
  filter = { label: null, text: "", order: "name", like: null };
  selected = null;
  shown = [];
  // Resolves once the results follow the latest change to the classifier.
  retaught = null;
  #poll = null;

  static async open(project, state, signal) {
    const library = new Library(), api = new Api(`${project.api.base}/library/${state.edition}`);
    const names = await api.get("/names");
    const previews = new Previews(project.taught.kind, (numbers) => api.post("/previews", { numbers }));
    Object.assign(library, { project, api, names, previews, signal, edition: state.edition, lowered: names.map((name) => name.toLowerCase()) });
    library.take(state);
    project.addEventListener("taught", () => { library.retaught = library.refresh(); }, { signal });
    return library;
  }

  refresh = coalesced(async () => this.signal.aborted || this.take(await this.project.api.get("/library")));

  take(state) {
    if (state.edition !== this.edition) return location.reload();
    Object.assign(this, state, { taught: new Set(state.taught) });
    for (const number of Object.keys(state.errors)) if (number < this.labels.length) this.labels[number] = UNREADABLE;
    if (this.filter.label >= this.classes.length) this.filter.label = null;
    clearTimeout(this.#poll);
    if (state.reading) this.#poll = setTimeout(this.refresh, POLL_MILLISECONDS);
    this.show();
  }

  // `like` is { number, similarities }, with the most similar first.
  show(changes = {}) {
    const { label, text, order, like } = Object.assign(this.filter, changes), { labels, sure } = this;
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.counts = new Map();
    this.shown = [];
    for (const number of like ? like.similarities.keys() : labels.keys()) {
      if (number >= labels.length || !words.every((word) => this.lowered[number].includes(word))) continue;
      this.counts.set(labels[number], (this.counts.get(labels[number]) ?? 0) + 1);
      if ((label ?? labels[number]) === labels[number]) this.shown.push(number);
    }
    if (!like && order !== "name") this.shown.sort(order === "least" ? (a, b) => sure[a] - sure[b] : (a, b) => sure[b] - sure[a]);
    this.dispatchEvent(new CustomEvent("change", { detail: { filtered: Object.keys(changes).length > 0 } }));
  }

  select(number) {
    this.selected = number;
    this.dispatchEvent(new Event("select"));
    if (number != null) this.previews.play(number);
  }

  async showSimilar(number) {
    const similarities = new Map([[number, 1], ...await this.api.post("/similar", { number })]);
    this.show({ like: { number, similarities }, label: null, text: "" });
  }

  nameOf(label) {
    return label === UNREADABLE ? "unreadable" : this.classes[label] ?? (this.ready ? NONE : "unsorted");
  }

  tint(label) {
    return label >= 0 ? colour(label) : label === UNREADABLE ? "var(--warn)" : "var(--faint)";
  }
}
