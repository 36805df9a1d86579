// The library as a map, on which files that are alike lie together.
import { coalesced } from "../api.js";
import { make } from "../reports.js";
import { clamp, drawnWhenNeeded, fileName, iconButton, penFor } from "../ui.js";

const MARGIN = 44, UNITS = 9999, REACH = 14, MOST_ROUND = 3000, MOST_NAMED = 24;

export function libraryMap(library, signal) {
  const canvas = make("canvas", { role: "img", "aria-label": "A map of the library. The list has the same files." });
  const caption = make("p", { class: "caption" });
  const element = make("div", { id: "atlas" }, canvas, caption, make("div", { class: "zoom" },
    iconButton("add", "Zoom in", () => zoomBy(1.6)), iconButton("minus", "Zoom out", () => zoomBy(1 / 1.6))));
  let points = { numbers: [], x: [], y: [] }, mapped = -1, view = { x: 0, y: 0, zoom: 1 }, visible = new Uint8Array(), dragged = 0;

  function placing() {
    const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((side) => view.zoom * (side - 2 * MARGIN) / UNITS);
    const [left, top] = [view.x, view.y].map((shift) => shift + view.zoom * MARGIN);
    return [(index) => left + across * points.x[index], (index) => top + down * points.y[index]];
  }

  // The member nearest to the others, since a class's mean may lie between two of its islands.
  function amid(members) {
    const few = members.filter((_, place) => place % Math.ceil(members.length / 60) === 0);
    const apart = few.map((one) => few.reduce((sum, other) => sum + Math.hypot(points.x[one] - points.x[other], points.y[one] - points.y[other]), 0));
    return few[apart.indexOf(Math.min(...apart))];
  }

  function draw() {
    const { pen, ink, width, height } = penFor(canvas), [x, y] = placing(), groups = new Map();
    const radius = clamp(90 * Math.sqrt(view.zoom / points.numbers.length), 0.8, 6);
    points.numbers.forEach((number, index) => {
      if (x(index) < 0 || x(index) > width || y(index) < 0 || y(index) > height) return;
      const label = visible[number] ? library.labels[number] : -Infinity;
      (groups.get(label) ?? groups.set(label, []).get(label)).push(index);
    });
    for (const [label, members] of [...groups].sort((a, b) => a[0] - b[0])) {
      pen.fillStyle = label >= 0 ? library.tint(label) : ink(label === -Infinity ? "line" : "faint");
      for (const index of members) {
        if (points.numbers.length > MOST_ROUND * view.zoom) {
          pen.fillRect(x(index) - radius, y(index) - radius, 2 * radius, 2 * radius);
        } else {
          pen.beginPath();
          pen.arc(x(index), y(index), radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
    Object.assign(pen, { fillStyle: ink("ink"), strokeStyle: ink("card"), lineWidth: 4, lineJoin: "round", textAlign: "center" });
    for (const [label, members] of groups.size <= MOST_NAMED ? groups : []) {
      if (label < 0) continue;
      const middle = amid(members), name = [library.nameOf(label), x(middle), y(middle) - radius - 10, 140];
      pen.strokeText(...name);
      pen.fillText(...name);
    }
    const chosen = points.numbers.indexOf(library.selected);
    if (chosen < 0) return;
    Object.assign(pen, { strokeStyle: ink("ink"), lineWidth: 2 });
    pen.beginPath();
    pen.arc(x(chosen), y(chosen), radius + 4, 0, 2 * Math.PI);
    pen.stroke();
  }

  const redraw = drawnWhenNeeded(canvas, signal, draw);

  function pointedAt({ offsetX, offsetY }) {
    const [x, y] = placing();
    let best = null, least = REACH ** 2;
    points.numbers.forEach((number, index) => {
      const apart = (x(index) - offsetX) ** 2 + (y(index) - offsetY) ** 2;
      if (apart < least && visible[number]) [best, least] = [number, apart];
    });
    return best;
  }

  function describe(number) {
    canvas.style.cursor = number == null ? "" : "pointer";
    caption.textContent = number != null ? `${fileName(library.names[number])} · ${library.nameOf(library.labels[number])}`
      : mapped < 0 ? "Laying out the map…" : "Click a file to choose it. Drag to move, and scroll to zoom.";
  }

  function moveTo(x, y, zoom) {
    view = { x: clamp(x, canvas.clientWidth * (1 - zoom), 0), y: clamp(y, canvas.clientHeight * (1 - zoom), 0), zoom };
    redraw();
  }

  function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const zoom = clamp(view.zoom * factor, 1, 200), change = zoom / view.zoom;
    moveTo(x - (x - view.x) * change, y - (y - view.y) * change, zoom);
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("pointerdown", (event) => { dragged = 0; canvas.setPointerCapture(event.pointerId); });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) return describe(pointedAt(event));
    dragged += Math.hypot(event.movementX, event.movementY);
    moveTo(view.x + event.movementX, view.y + event.movementY, view.zoom);
  });
  canvas.addEventListener("click", (event) => dragged < 5 && library.select(pointedAt(event)));

  // While files stream in, the map is laid out again only each time their number has doubled.
  const load = coalesced(async () => {
    const count = library.labels.length;
    if (count === mapped || (library.reading && count < 2 * mapped)) return;
    points = await library.api.get("/map");
    mapped = count;
    element.dataset.points = points.numbers.length;
    describe(null);
    redraw();
  });

  function update() {
    if (element.hidden) return;
    visible = new Uint8Array(library.total);
    for (const number of library.shown) visible[number] = 1;
    redraw();
    load();
  }

  library.addEventListener("change", update);
  library.addEventListener("select", redraw);
  describe(null);
  return { element, update };
}
