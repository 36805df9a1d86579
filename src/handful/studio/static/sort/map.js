// The library as a map, on which files that are alike lie together.
import { coalesced } from "../api.js";
import { make } from "../reports.js";
import { clamp, drawnWhenNeeded, fileName, iconButton, penFor } from "../ui.js";

const MARGIN = 44, UNITS = 9999, REACH = 14, MOST_ROUND = 3000, MOST_NAMED = 24, FILTERED = -9;

const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

// Tens of thousands of points are many times quicker to set as pixels than to draw as shapes.
function drawSquares(pen, layers, x, y, radius) {
  const { width, height } = pen.canvas, scale = devicePixelRatio, side = Math.round(2 * radius * scale);
  const image = pen.createImageData(width, height), pixels = new Uint32Array(image.data.buffer);
  for (const [tint, members] of layers) {
    swatch.fillStyle = tint;
    swatch.fillRect(0, 0, 1, 1);
    const [value] = new Uint32Array(swatch.getImageData(0, 0, 1, 1).data.buffer);
    for (const index of members) {
      const left = clamp(Math.round(scale * x(index) - side / 2), 0, width - side), top = Math.round(scale * y(index) - side / 2);
      for (let row = top; row < top + side; row++) for (let column = left; column < left + side; column++) pixels[row * width + column] = value;
    }
  }
  pen.putImageData(image, 0, 0);
}

export function libraryMap(library, signal) {
  const canvas = make("canvas", { role: "img", "aria-label": "A map of the library. The list has the same files." });
  const caption = make("p", { class: "caption" });
  const element = make("div", { id: "atlas" }, canvas, caption, make("div", { class: "zoom" },
    iconButton("add", "Zoom in", () => zoomBy(1.6)), iconButton("minus", "Zoom out", () => zoomBy(1 / 1.6))));
  let points = { numbers: [], x: [], y: [] }, mapped = -1, view = { x: 0, y: 0, zoom: 1 }, visible = new Uint8Array(), groups = [], dragged = 0;

  function placing() {
    const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((side) => view.zoom * (side - 2 * MARGIN) / UNITS);
    const [left, top] = [view.x, view.y].map((shift) => shift + view.zoom * MARGIN);
    return [(index) => left + across * points.x[index], (index) => top + down * points.y[index]];
  }

  // The member nearest to the others, since a class's mean may lie between two of its islands.
  function amid(members) {
    const count = Math.min(60, members.length), few = Array.from({ length: count }, (_, place) => members[Math.floor(place * members.length / count)]);
    const apart = few.map((one) => few.reduce((sum, other) => sum + Math.hypot(points.x[one] - points.x[other], points.y[one] - points.y[other]), 0));
    return few[apart.indexOf(Math.min(...apart))];
  }

  function draw() {
    const { pen, ink, width, height } = penFor(canvas), [x, y] = placing();
    const radius = clamp(90 * Math.sqrt(view.zoom / points.numbers.length), 0.8, 6);
    const inSight = (index) => x(index) >= 0 && x(index) < width && y(index) >= 0 && y(index) < height;
    const layers = groups.map(([label, members]) => [label >= 0 ? library.tint(label) : ink(label === FILTERED ? "line" : "faint"), members.filter(inSight), label]);
    if (layers.reduce((count, [, members]) => count + members.length, 0) > MOST_ROUND) {
      drawSquares(pen, layers, x, y, radius);
    } else {
      for (const [tint, members] of layers) {
        pen.fillStyle = tint;
        for (const index of members) {
          pen.beginPath();
          pen.arc(x(index), y(index), radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
    Object.assign(pen, { fillStyle: ink("ink"), strokeStyle: ink("card"), lineWidth: 4, lineJoin: "round", textAlign: "center" });
    const named = [];
    for (const [, members, label] of layers.length <= MOST_NAMED ? layers : []) {
      if (label < 0 || !members.length) continue;
      const middle = amid(members), name = library.nameOf(label).slice(0, 24), across = x(middle);
      let down = y(middle) - radius - 10;
      while (named.some(([left, top]) => Math.abs(left - across) < 50 && Math.abs(top - down) < 14)) down -= 14;
      named.push([across, down]);
      pen.strokeText(name, across, down);
      pen.fillText(name, across, down);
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
    regroup();
  });

  // By label, in the order of drawing: what is filtered out, then what has no class, then the largest.
  function regroup() {
    visible = new Uint8Array(library.total);
    for (const number of library.shown) visible[number] = 1;
    const labelAt = (index) => (visible[points.numbers[index]] ? library.labels[points.numbers[index]] : FILTERED);
    groups = [...Map.groupBy(points.numbers.keys(), labelAt)].sort((a, b) => Math.min(a[0], 0) - Math.min(b[0], 0) || b[1].length - a[1].length);
    redraw();
  }

  function update() {
    if (element.hidden) return;
    regroup();
    load();
  }

  library.addEventListener("change", update);
  library.addEventListener("select", redraw);
  describe(null);
  return { element, update };
}
