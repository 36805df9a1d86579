const { objective, finalists, runs, drums } = data;
const figure = (value) => (typeof value === "number" && !Number.isInteger(value) ? value.toFixed(3) : short(value));
const measured = runs.filter((run) => objective in run.figures);
const metrics = [...new Set([objective, "accuracy", "velocity_error", "offset_error"])].filter((name) => measured.some((run) => name in run.figures));
const panel = (title, ...charts) => make("div", { class: "card" }, make("h3", {}, title), make("div", { class: "pair" }, ...charts));

function point(name) {
  for (const node of document.querySelectorAll("[data-name]")) node.classList.toggle("current", node.dataset.name === name);
}
document.addEventListener("pointerover", (event) => point(event.target.closest("[data-name]")?.dataset.name));

if (finalists.length) {
  const tested = metrics.filter((name) => name in finalists[0].test);
  const validated = metrics.slice(0, 2);
  sortable(byId("finalists"), ["finalist", "step", ...validated.map((name) => `validation ${name}`), ...tested.map((name) => `test ${name}`)],
    finalists.map((one) => [one.name, one.step, ...validated.map((name) => one.validation[name]), ...tested.map((name) => one.test[name])]), figure);
  byId("curves").append(...finalists.map(({ name, step }) => {
    const history = data.histories[name], steps = history.map((past) => past.step);
    const series = (key, title, stroke) => (key in data.curves[name] ? [{ name: title, stroke, raw: history.map((past) => past[key]), smooth: data.curves[name][key] }] : []);
    const gap = data.curves[name].gap?.[steps.indexOf(step)];
    return panel(`${name}: step ${step}${gap === undefined ? "" : `, gap ${short(gap)}`}`,
      curveChart(steps, [...series("train_loss", "training loss", "var(--accent)"), ...series("loss", "held-out loss", "var(--warn)")], step),
      curveChart(steps, series(objective, `validation ${objective}`, "var(--warn)"), step));
  }));
}

if (measured.length) {
  const score = spanning(measured.map((run) => run.figures[objective]));
  const axes = { ...Object.fromEntries(Object.entries(data.space).map(([name, range]) => [name, axis(range)])), [objective]: score };
  const rank = (run) => (run.name === data.winner) + run.figures[objective];
  byId("parallel").append(parallelCoordinates(axes, measured.toSorted((a, b) => rank(a) - rank(b)).map((run) => ({
    values: { ...run.settings, ...run.figures },
    title: `${run.name}: ${figure(run.figures[objective])}`,
    attributes: { class: run.name === data.winner ? "run winner" : "run", "data-name": run.name, "stroke-opacity": 0.12 + 0.7 * score.at(run.figures[objective]) ** 4 },
  }))));
}

if (drums) {
  const strongest = Math.max(...drums.maps.flatMap(([, rows]) => rows.flat()));
  byId("maps").append(...drums.maps.map(([name, rows]) => panel(name, heatMap(rows, drums.voices, strongest))));
  sortable(byId("groups"), ["windows of", "count", ...finalists.map((one) => one.name)], drums.groups, figure);
  for (const example of drums.examples) {
    const { beats } = example, shown = usedRows(["taps", "truth", "output"].flatMap((part) => example[part].hits));
    const parts = ["taps", "truth", "output"].map((part) => {
      const map = drumMap({ rows: drums.rows, hits: example[part].hits, beats, lines: beats.filter((_, n) => n % 4 === 0), start: 0, end: beats.at(-1), shown, width: 480 });
      return make("div", { class: "card", click: () => play(example[part].url) }, make("h3", {}, make("button", { class: "play" }, `▶ ${part}`)), map);
    });
    byId("examples").append(make("p", { class: "soft caption" }, example.title), make("div", { class: "panels small" }, ...parts));
  }
}

const fates = Object.assign({}, ...data.stages.map((stage) => stage.left));
const searched = Object.keys(data.space);
sortable(byId("runs"), ["run", ...metrics, ...searched, "outcome"],
  runs.map((run) => [run.name, ...metrics.map((name) => run.figures[name]), ...searched.map((name) => run.settings[name]), fates[run.name] ?? "the winner"]));
