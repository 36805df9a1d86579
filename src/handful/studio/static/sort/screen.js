// Sort: a library's results as a list or a map, beside the review queue.
import { Refusal } from "../api.js";
import { dot, make } from "../reports.js";
import { button, counted, emptyState, fileName, keyHelp, number, onKeys, row, select, sentence, spacer } from "../ui.js";
import { chooseLibrary, sortIntoFolders } from "./folders.js";
import { Library, NO_CLASS, UNREADABLE } from "./library.js";
import { resultList } from "./list.js";
import { libraryMap } from "./map.js";
import { reviewPanel } from "./review.js";

const ORDERS = [["name", "By name"], ["least", "Least certain first"], ["most", "Most certain first"]];

function progressOf(library) {
  const text = make("span", { class: "soft", id: "progress" }), bar = make("progress", { max: library.total, "aria-label": "Files read" });
  const toggle = button("", async () => library.take(await library.api.post("/reading", { wanted: !library.reading })));
  const show = () => {
    const count = bar.value = library.labels.length, whole = counted(library.total, "file");
    bar.hidden = toggle.hidden = count === library.total;
    toggle.textContent = library.reading ? "Cancel" : "Read the rest";
    text.textContent = library.problem ? sentence(library.problem) : bar.hidden ? whole : `${number(count)} of ${whole}`;
  };
  library.addEventListener("change", show);
  show();
  return [bar, text, toggle];
}

function classChips(library) {
  const element = make("div", { class: "chips", role: "group", "aria-label": "Show one class" });
  let drawn = null;
  const show = () => {
    const { label: chosen, like } = library.filter, count = (label) => library.counts.get(label) ?? 0;
    const labels = library.ready ? [...library.classes.keys(), NO_CLASS] : [];
    if (count(UNREADABLE) || chosen === UNREADABLE) labels.push(UNREADABLE);
    // Counts change as files stream in, and a chip that was replaced under the pointer would miss its click.
    const looks = JSON.stringify([labels, library.classes, like?.number]);
    if (looks !== drawn) {
      element.replaceChildren(...labels.map((label) => make("button", { click: () => library.show({ label: label === library.filter.label ? null : label }) },
        dot(library.tint(label)), make("span", {}, library.nameOf(label)), make("small"))),
      like ? button(`Like ${fileName(library.names[like.number])}`, () => library.show({ like: null }), { symbol: "close", class: "like", "aria-pressed": true }) : "");
    }
    drawn = looks;
    labels.forEach((label, index) => {
      element.children[index].ariaPressed = label === chosen;
      element.children[index].lastChild.textContent = number(count(label));
    });
  };
  library.addEventListener("change", show);
  show();
  return element;
}

function libraryView(library, signal, change) {
  const { project } = library, list = resultList(library, signal), map = libraryMap(library, signal);
  const search = make("input", {
    type: "search", placeholder: "Search names", "aria-label": "Search names",
    input: () => library.show({ text: search.value }),
    keydown(event) {
      if (!["ArrowDown", "Enter"].includes(event.key)) return;
      event.preventDefault();
      list.step(1);
    },
  });
  const views = [["List", list], ["Map", map]].map(([title, view]) => [button(title, () => showView(view)), view]);
  function showView(wanted) {
    for (const [node, view] of views) [node.ariaPressed, view.element.hidden] = [view === wanted, view !== wanted];
    map.update();
  }
  const exports = [
    button("Classifier", () => project.api.download("/kit.handful", `${project.about.name}.handful`), { symbol: "download" }),
    button("CSV", () => library.api.download("/labels.csv", `${library.name}.csv`), { symbol: "download" }),
    button("Sort into folders", () => sortIntoFolders(library), { class: "primary" }),
  ];
  const show = () => {
    for (const node of exports) node.disabled = !library.ready;
    search.value = library.filter.text;
  };
  library.addEventListener("change", show);
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: library.total, Home: -library.total };
  onKeys(signal, {
    ...Object.fromEntries(Object.entries(steps).map(([name, count]) => [name, () => list.step(count)])),
    "/": () => search.focus(), m: () => showView(map.element.hidden ? map : list),
  });
  showView(list);
  show();
  return make("div", { class: "sorting" },
    row(button(library.name, change, { symbol: "folder", class: "library", title: `${library.path}\nChoose another library` }), ...progressOf(library), spacer(), ...exports),
    make("div", { class: "columns" },
      make("section", { class: "panel browser" },
        row(search, select("Order", ORDERS, "name", (order) => library.show({ order })), spacer(), make("div", { class: "segments" }, ...views.map(([node]) => node))),
        classChips(library), list.element, map.element),
      reviewPanel(library, signal)),
    keyHelp(["↑ ↓", "audition"], ["Space", "play again"], ["Enter", "confirm"], ["1–9", "correct"], ["S", "similar"], ["M", "map"], ["/", "search"]));
}

export async function sortScreen(project, signal) {
  const element = make("div");
  let closing = new AbortController(), path = null;

  async function show(state) {
    closing.abort();
    closing = new AbortController();
    const either = AbortSignal.any([signal, closing.signal]);
    path = state.path;
    element.replaceChildren(libraryView(await Library.open(project, state, either), either, choose));
  }

  const choose = () => chooseLibrary(path, async (typed) => show(await project.api.post("/library", { path: typed })));
  const invite = (...words) => element.append(emptyState(...words, button("Choose a folder", choose, { class: "primary large", symbol: "folder" })));
  try {
    const state = await project.api.get("/library");
    if (state) await show(state);
    else invite("folder", "Point at a library", "Handful labels every file in a folder, and asks you about the few that would teach it the most.");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    invite("warning", "The library cannot be opened", sentence(error.message));
  }
  return element;
}
