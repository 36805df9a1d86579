const short = (value) => (typeof value === "number" ? String(Number(value.toPrecision(Number.isInteger(value) ? 9 : 3))) : String(value ?? ""));
const through = (points) => `M${points.map((point) => point.map((n) => n.toFixed(1)).join(" ")).join("L")}`;
const label = (x, y, text, anchor = "middle", style = "") => make("text", { x, y, "text-anchor": anchor, style }, text);

// Values to shares of an axis. A list is a row of choices.
function axis(range) {
  if (Array.isArray(range)) return { ticks: range, at: (value) => (range.indexOf(value) + 0.5) / range.length };
  const bend = range.log ? Math.log : (value) => value;
  const [low, high] = [bend(range.low), bend(range.high)];
  return { ticks: [range.low, range.high], at: (value) => (high > low ? (bend(value) - low) / (high - low) : 0.5) };
}
const spanning = (values) => axis({ low: Math.min(...values), high: Math.max(...values) });

// `lines` have a value per axis, the attributes of their path, and a title.
function parallelCoordinates(axes, lines) {
  const names = Object.keys(axes), x = (n) => 70 + n * 860 / Math.max(names.length - 1, 1), y = (share) => 250 - 210 * share;
  return make("svg", { viewBox: "0 0 1000 270", class: "chart", role: "img", "aria-label": "Parallel coordinates" },
    ...names.map((_, n) => make("path", { d: `M${x(n)} 40V250`, class: "axis" })),
    ...lines.map(({ values, attributes, title }) => make("path", {
      d: through(names.map((name, n) => [x(n), y(axes[name].at(values[name]))])), ...attributes,
    }, make("title", {}, title))),
    ...names.flatMap((name, n) => [
      label(x(n), 22, name.replaceAll("_", " "), "middle", "fill: var(--ink)"),
      ...axes[name].ticks.map((tick) => label(x(n) + 5, y(axes[name].at(tick)) + 4, short(tick), "start")),
    ]));
}

// `series` have a name, a colour, raw values and smoothed ones. The first two enclose a band.
function curveChart(steps, series, chosen) {
  const across = spanning(steps), up = spanning(series.flatMap((one) => one.raw));
  const x = (step) => 44 + 200 * across.at(step), y = (value) => 140 - 112 * up.at(value);
  const points = (values) => values.map((value, n) => [x(steps[n]), y(value)]);
  const band = series[1] ? [make("path", { d: through([...points(series[0].smooth), ...points(series[1].smooth).reverse()]), class: "band" })] : [];
  return make("svg", { viewBox: "0 0 260 166", class: "chart", role: "img", "aria-label": series.map((one) => one.name).join(" and ") },
    make("path", { d: "M44 24V144H248", class: "axis" }), ...band,
    make("path", { d: `M${x(chosen)} 24V144`, class: "chosen" }),
    ...series.flatMap(({ name, stroke, raw, smooth }, n) => [
      make("path", { d: through(points(smooth)), style: `stroke: ${stroke}; stroke-width: 2` }),
      ...points(raw).map(([cx, cy]) => make("circle", { cx, cy, r: 1.6, style: `fill: ${stroke}` })),
      label(46 + 100 * n, 14, name, "start", `fill: ${stroke}`),
    ]),
    ...up.ticks.map((tick) => label(40, y(tick) + 4, short(tick), "end")),
    ...across.ticks.map((tick, n) => label(x(tick), 159, short(tick), n ? "end" : "start")));
}

function heatMap(rows, names, strongest) {
  return make("svg", { viewBox: `0 0 300 ${16 * rows.length + 8}`, class: "chart", role: "img", "aria-label": "Mean velocities" },
    ...rows.flatMap((row, voice) => {
      const top = 16 * (rows.length - 1 - voice) + 4;
      return [label(66, top + 12, names[voice], "end"), ...row.map((value, step) => make("rect", {
        x: 72 + 13.5 * step + 2 * Math.floor(step / 4), y: top, width: 12.5, height: 15, rx: 2,
        style: "fill: var(--accent)", "fill-opacity": 0.04 + 0.96 * Math.sqrt(value / strongest),
      }, make("title", {}, `${names[voice]}, sixteenth ${step + 1}: ${Math.round(127 * value)}`)))];
    }));
}

// Fills a table whose headings sort it. Empty cells go last.
function sortable(table, headings, rows, text = short) {
  let order = [null, 1];
  const body = make("tbody");
  const cells = headings.map((heading, column) => make("th", {}, make("button", {
    click() {
      order = [column, order[0] === column ? -order[1] : 1];
      cells.forEach((cell, n) => { cell.ariaSort = n !== column ? null : order[1] > 0 ? "ascending" : "descending"; });
      rows.sort(({ [column]: a }, { [column]: b }) => ((a == null) - (b == null)) || order[1] * ((a > b) - (a < b)));
      fill();
    },
  }, heading.replaceAll("_", " "))));
  const fill = () => body.replaceChildren(...rows.map((row) => make("tr", { "data-name": row[0] }, ...row.map((value) => make("td", {}, text(value))))));
  table.replaceChildren(make("thead", {}, make("tr", {}, ...cells)), body);
  fill();
}
