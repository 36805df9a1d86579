// Hits as [second, row, velocity], drawn from `start` to `end` in a row per drum.
function drumMap({ rows, hits, beats, lines, start, end, shown, width = 1000 }) {
  const LEFT = 84, HEIGHT = 20, top = 6;
  const x = (second) => LEFT + 8 + (width - LEFT - 20) * (second - start) / (end - start);
  const height = top + HEIGHT * shown.length + 6;
  const within = (second) => second >= start - 0.03 && second < end - 0.03;
  const rule = (second, kind) => make("path", { d: `M${x(second)} 0V${height}`, class: kind });
  const map = make("svg", { viewBox: `0 0 ${width} ${height}`, class: "drums", role: "img", "aria-label": "Hits by drum and time" },
    ...shown.map((row, n) => make("text", { x: LEFT - 4, y: top + HEIGHT * n + 14 }, rows[row])),
    ...beats.filter(within).map((second) => rule(second, "beat")),
    ...lines.filter((second) => second >= start && second <= end).map((second) => rule(second, "bar")),
    ...hits.filter(([second]) => within(second)).map(([second, row, velocity]) => make("rect", {
      x: x(second) - 1, y: top + HEIGHT * shown.indexOf(row) + 1, width: 10, height: HEIGHT - 2, rx: 2,
      class: row ? "hit" : "tap", "fill-opacity": 0.08 + 0.92 * (velocity / 127) ** 1.5,
    }, make("title", {}, `${rows[row]}, velocity ${velocity}`))));
  const cursor = rule(start, "cursor");
  map.append(cursor);
  map.follow = (second) => {
    cursor.style.display = second >= start && second < end ? "inline" : "none";
    cursor.setAttribute("d", `M${x(second)} 0V${height}`);
  };
  map.secondAt = (event) => {
    const box = map.getBoundingClientRect();
    return Math.max(start, start + (end - start) * ((event.clientX - box.left) / box.width * width - x(start)) / (x(end) - x(start)));
  };
  return map;
}

const usedRows = (hits) => [...new Set(hits.map((hit) => hit[1]))].sort((a, b) => a - b);
