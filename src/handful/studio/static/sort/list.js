// The results as a list, of which only the rows in sight exist.
import { icon } from "../icons.js";
import { dot, make, percent } from "../reports.js";
import { clamp, drawnWhenNeeded, fileName, meter, sentence } from "../ui.js";

const HEIGHT = 46, SPARE_ROWS = 4;

export function resultList(library, signal) {
  const rows = make("div"), nothing = make("p", { class: "nothing" });
  const element = make("div", { id: "results", role: "listbox", tabindex: 0, "aria-label": "Files" }, rows, nothing);
  let drawn = new Map();

  function cells(number) {
    const name = library.names[number], label = library.labels[number], error = library.errors[number], like = library.filter.like;
    const share = like?.similarities.get(number) ?? library.sure[number] / 1000;
    const under = error ? sentence(error) : name.slice(0, -fileName(name).length - 1);
    return [
      make("span", { class: "file" }, make("span", {}, fileName(name)), make("small", { class: error ? "warn" : "" }, under)),
      make("span", { class: "label" }, dot(library.tint(label)), make("span", {}, library.nameOf(label)),
        library.taught.has(number) ? make("span", { title: "You answered this one" }, icon("check")) : ""),
      make("span", { class: "sure", title: like ? "Similarity" : "Confidence" },
        ...error || !(library.ready || like) ? [] : [meter(Math.max(0, share), library.tint(label)), percent(share)]),
    ];
  }

  function draw() {
    const { shown } = library, first = Math.max(0, Math.floor(element.scrollTop / HEIGHT) - SPARE_ROWS);
    const inSight = shown.slice(first, first + Math.ceil(element.clientHeight / HEIGHT) + 2 * SPARE_ROWS);
    const kept = new Map(inSight.map((number, offset) => {
      const row = drawn.get(number) ?? rows.appendChild(make("div", {
        class: "result", role: "option", id: `file-${number}`, click: () => library.select(number),
      }, library.previews.picture(number)));
      const looks = [library.nameOf(library.labels[number]), library.labels[number], library.sure[number], library.taught.has(number), library.filter.like?.number].join();
      if (row.looks !== looks) row.replaceChildren(row.firstChild, ...cells(number));
      Object.assign(row, { looks, ariaSelected: number === library.selected, ariaPosInSet: first + offset + 1, ariaSetSize: shown.length });
      row.style.setProperty("--class", library.tint(library.labels[number]));
      row.style.top = `${HEIGHT * (first + offset)}px`;
      return [number, row];
    }));
    for (const [number, row] of drawn) if (!kept.has(number)) row.remove();
    drawn = kept;
    element.setAttribute("aria-activedescendant", drawn.get(library.selected)?.id ?? "");
  }

  const redraw = drawnWhenNeeded(element, signal, draw);
  element.addEventListener("scroll", draw);

  function update(event) {
    rows.style.height = `${HEIGHT * library.shown.length}px`;
    nothing.textContent = library.shown.length ? "" : library.reading && !library.labels.length ? "Reading the first files…" : "No file matches.";
    if (event?.detail.filtered) element.scrollTop = 0;
    redraw();
  }

  // An answer may move the selected file out of a filtered list. The next one then has its place.
  let place = -1;
  function step(count) {
    const { shown } = library, found = shown.indexOf(library.selected);
    if (!shown.length) return;
    const from = found >= 0 ? found : library.selected == null ? Math.floor(element.scrollTop / HEIGHT) - 1 : place - (count > 0);
    place = clamp(from + count, 0, shown.length - 1);
    element.scrollTop = clamp(element.scrollTop, HEIGHT * (place + 1) - element.clientHeight, HEIGHT * place);
    element.focus({ preventScroll: true });
    library.select(shown[place]);
  }

  library.addEventListener("change", update);
  library.addEventListener("select", () => {
    place = library.shown.indexOf(library.selected);
    redraw();
  });
  update();
  return { element, step };
}
