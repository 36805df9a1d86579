const WIDTH = 1000, HEIGHT = 620, MARGIN = 40, WIDEST_MATRIX = 22;
const map = byId("map");
let points = [];
let view = { x: 0, y: 0, zoom: 1 };
let chosenLabel = null;

// Of very many classes, only the pairs that are confused most fit on a page.
function mostConfused(confusion) {
  const pairs = confusion.flatMap((counts, truth) => counts.flatMap((count, answer) => (count && truth !== answer ? [[count, truth, answer]] : [])));
  const ranked = new Set([...pairs.sort((a, b) => b[0] - a[0]).flatMap((pair) => pair.slice(1)), ...confusion.keys()]);
  return [...ranked].slice(0, WIDEST_MATRIX).sort((a, b) => a - b);
}

function drawMatrix(result) {
  const shown = mostConfused(result.confusion);
  const rows = shown.map((truth) => {
    const counts = result.confusion[truth];
    const total = counts.reduce((sum, count) => sum + count) || 1;
    return make("tr", {}, make("th", {}, data.classes[truth]), ...shown.map((answer) => {
      const share = counts[answer] / total;
      const tint = `color-mix(in srgb, var(${truth === answer ? "--accent" : "--warn"}) ${percent(share ** 0.8)}, transparent)`;
      return make("td", {
        style: `background: ${tint}; color: var(${share > 0.6 ? "--card" : "--ink"})`,
        title: `${data.classes[truth]} taken for ${data.classes[answer]}: ${counts[answer]} of ${total}`,
      }, Math.round(100 * share) || "");
    }));
  });
  const heads = shown.map((answer) => make("th", {}, make("span", {}, data.classes[answer])));
  byId("matrix").replaceChildren(make("thead", {}, make("tr", {}, make("th"), ...heads)), make("tbody", {}, ...rows));
}

function drawEpisode(result) {
  const figure = (position, mistake) => make("figure", {
    class: mistake === undefined ? "" : "wrong",
    title: data.sources[position],
    click() { play(playable(data.previews[position])); },
  }, tile(data.previews[position], data.sources[position]), mistake ?? "");
  byId("episode").replaceChildren(...data.episode.map(({ label, support, query, answers }) => make("tr", {},
    make("td", {}, label),
    make("td", {}, make("div", { class: "tiles" }, ...support.map((position) => figure(position)))),
    make("td", {}, make("div", { class: "tiles" }, ...query.map((position, n) => figure(position, answers[result][n] === label ? undefined : answers[result][n])))),
  )));
}

function drawMap() {
  const count = data.mapped.length;
  map.replaceChildren(...points.map(([across, down], index) => {
    const x = view.x + view.zoom * (MARGIN + across * (WIDTH - 5 * MARGIN));
    const y = view.y + view.zoom * (MARGIN + down * (HEIGHT - 2 * MARGIN));
    const label = data.labels[index] ?? index - count;
    const look = { fill: colour(label), opacity: (chosenLabel ?? label) === label ? 0.9 : 0.1, transform: `translate(${x} ${y})` };
    if (index >= count) {
      return make("g", look, make("path", { d: "M0-9 9 0 0 9-9 0Z" }), make("text", { x: 12, y: 4 }, data.classes[label]));
    }
    return make("circle", {
      ...look,
      r: 4.5,
      pointerenter() {
        const position = data.mapped[index];
        byId("pointed").replaceChildren(tile(data.previews[position], ""), `${data.classes[label]}: ${data.sources[position]}`);
      },
      pointerdown() { play(playable(data.previews[data.mapped[index]])); },
    });
  }));
}

function choose(index) {
  [...byId("results").children].forEach((row, other) => row.classList.toggle("current", other === index));
  points = data.maps[data.results[index].encoder];
  drawMatrix(data.results[index]);
  drawEpisode(index);
  drawMap();
}

const unitsPerPixel = () => WIDTH / map.getBoundingClientRect().width;
map.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  view.x += event.movementX * unitsPerPixel();
  view.y += event.movementY * unitsPerPixel();
  drawMap();
});
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  const box = map.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left, event.clientY - box.top].map((pixels) => pixels * unitsPerPixel());
  const zoom = Math.min(20, Math.max(1, view.zoom * Math.exp(-event.deltaY / 200)));
  const change = zoom / view.zoom;
  view = zoom === 1 ? { x: 0, y: 0, zoom } : { x: x - (x - view.x) * change, y: y - (y - view.y) * change, zoom };
  drawMap();
}, { passive: false });

[...byId("results").children].forEach((row, index) => {
  row.addEventListener("click", () => choose(index));
  row.addEventListener("keydown", (event) => event.key === "Enter" && choose(index));
});
chips(byId("classes"), data.classes.slice(0, Math.max(...data.labels) + 1).map((name, label) => [dot(colour(label)), name]), (label) => {
  chosenLabel = label;
  drawMap();
});
choose(0);
