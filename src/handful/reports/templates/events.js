const PAGE = 200, GUTTER = 96, RULER = 24, WAVE = 96, LANE = 24;
const canvas = byId("timeline");
let recording, events, matching = [], chosenLabel = null, current = null;
const view = { start: 0, span: 1 };
// The piece of audio in the player starts `offset` seconds into the recording.
const heard = { url: null, offset: 0, until: Infinity };

function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const playhead = () => heard.offset + player.currentTime;
const toX = (time) => GUTTER + (time - view.start) / view.span * (canvas.clientWidth - GUTTER);
const toTime = (x) => view.start + (x - GUTTER) / (canvas.clientWidth - GUTTER) * view.span;

function drawRuler(pen, ink, height) {
  const least = 90 * view.span / (canvas.clientWidth - GUTTER);
  const step = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600].find((size) => size >= least) ?? 3600 * Math.ceil(least / 3600);
  for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.span; tick++) {
    pen.fillStyle = ink("line");
    pen.fillRect(toX(tick * step), 0, 1, height);
    pen.fillStyle = ink("soft");
    pen.fillText(clock(tick * step, step < 1 ? 1 : 0), toX(tick * step) + 4, RULER / 2);
  }
}

function drawWave(pen, ink) {
  pen.fillStyle = ink("soft");
  for (let x = GUTTER; x < canvas.clientWidth; x++) {
    const [first, last] = [x, x + 1].map((edge) => Math.floor(toTime(edge) / recording.step));
    const peak = Math.max(0, ...recording.outline.slice(first, Math.max(first + 1, last)));
    const reach = 0.5 + peak / 99 * (WAVE / 2 - 6);
    pen.fillRect(x, RULER + WAVE / 2 - reach, 1, 2 * reach);
  }
}

function drawEvents(pen, ink) {
  for (const event of events) {
    if (event.end < view.start || event.start > view.start + view.span) continue;
    const left = toX(event.start);
    const box = [left, RULER + WAVE + LANE * event.label + 4, Math.max(2, toX(event.end) - left - 1), LANE - 8];
    pen.globalAlpha = Math.max(0.25, 1.3 * event.confidence - 0.3);
    pen.fillStyle = colour(event.label);
    pen.fillRect(...box);
    pen.globalAlpha = 1;
    pen.fillRect(left, box[1], 2, box[3]);
    pen.strokeStyle = ink("ink");
    if (event === current) pen.strokeRect(...box);
  }
}

function draw() {
  const height = RULER + WAVE + LANE * data.labels.length + 4;
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const ink = (name) => style.getPropertyValue(`--${name}`);
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  drawRuler(pen, ink, height);
  drawWave(pen, ink);
  drawEvents(pen, ink);
  pen.fillStyle = ink("accent");
  if (heard.url) pen.fillRect(toX(playhead()), 0, 2, height);
  pen.clearRect(0, 0, GUTTER, height);
  pen.fillStyle = ink("ink");
  data.labels.forEach((label, lane) => {
    const letters = [...label];
    pen.fillText(letters.length > 14 ? `${letters.slice(0, 13).join("")}…` : label, 10, RULER + WAVE + LANE * (lane + 0.5), GUTTER - 14);
  });
}

function look(start, span = view.span) {
  view.span = Math.min(Math.max(span, 1), Math.max(recording.seconds, 0.01));
  view.start = Math.max(0, Math.min(start, recording.seconds - view.span));
  Object.assign(byId("scroll"), { max: recording.seconds - view.span, value: view.start, disabled: view.span >= recording.seconds });
  draw();
}

function bringIntoView(time) {
  const inside = time >= view.start && time < view.start + view.span;
  look(inside ? view.start : time - view.span / 10);
}

function playFrom(time, until = Infinity) {
  const piece = recording.pieces.find(({ start, end }) => start <= time && time < end) ?? { start: 0, url: recording.link };
  if (!piece.url) return play(null);
  if (piece.url === heard.url && !player.error) player.play().catch(() => {});
  else play(piece.url);
  Object.assign(heard, { url: piece.url, offset: piece.start, until });
  player.currentTime = time - piece.start;
}

function follow() {
  if (playhead() >= heard.until) player.pause();
  byId("playing").textContent = player.paused ? "▶ Play" : "Pause";
  if (player.paused) return draw();
  bringIntoView(playhead());
  requestAnimationFrame(follow);
}

function choose(event) {
  current?.node?.classList.remove("current");
  current = event;
  event.node?.classList.add("current");
  bringIntoView(event.start);
  playFrom(Math.max(0, event.start - 0.03), Math.max(event.end, event.start + 0.15));
}

function row(event) {
  const fill = event.confidence < 0.7 ? "var(--warn)" : "var(--accent)";
  const meter = `background: linear-gradient(90deg, ${fill} ${percent(event.confidence)}, var(--line) 0)`;
  const node = make("tr", {
    tabindex: 0,
    click() {
      node.focus();
      choose(event);
    },
    keydown(key) {
      if (key.key === "ArrowDown" && !node.nextElementSibling) showMore();
      const target = { ArrowDown: node.nextElementSibling, ArrowUp: node.previousElementSibling, Enter: node, " ": node }[key.key];
      if (target) key.preventDefault();
      target?.click();
    },
  },
  make("td", {}, clock(event.start, 3)),
  make("td", { class: "soft" }, `${(event.end - event.start).toFixed(2)} s`),
  make("td", { class: "file" }, dot(colour(event.label)), data.labels[event.label]),
  make("td", { class: "nowrap" }, make("span", { class: "meter", style: meter }), percent(event.confidence)));
  event.node = node;
  return node;
}

function showMore() {
  const shown = byId("rows").children.length;
  byId("rows").append(...matching.slice(shown, shown + PAGE).map(row));
  byId("more").hidden = shown + PAGE >= matching.length;
}

function refresh() {
  matching = events.filter((event) => (chosenLabel ?? event.label) === event.label);
  if (byId("order").selectedIndex) matching.sort((a, b) => a.confidence - b.confidence);
  byId("rows").replaceChildren();
  byId("empty").hidden = matching.length > 0;
  showMore();
}

function showRecording(index) {
  player.pause();
  recording = data.recordings[index];
  events = recording.events.map(([start, end, label, confidence]) => ({ start, end, label, confidence }));
  [chosenLabel, current, heard.url] = [null, null, null];
  const sizes = data.labels.map(() => 0);
  for (const event of events) sizes[event.label] += 1;
  chips(
    byId("classes"),
    sizes.map((size, label) => [dot(colour(label)), data.labels[label], make("span", { class: "soft" }, ` ${size.toLocaleString()}`)]),
    (label) => { chosenLabel = label; refresh(); },
  );
  byId("name").textContent = `${data.recordings.length > 1 ? "" : `${recording.name} · `}${clock(recording.seconds, 0)}`;
  refresh();
  // The first view is as wide as still keeps events apart.
  look(0, events[100]?.start ?? recording.seconds);
}

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  if (offsetX < GUTTER) return;
  const lane = Math.floor((offsetY - RULER - WAVE) / LANE);
  const hit = events.findLast((event) => event.label === lane && toX(event.start) - 3 <= offsetX && offsetX <= toX(event.end) + 3);
  if (hit) choose(hit);
  else playFrom(toTime(offsetX));
});
const zoom = (factor) => look(view.start + view.span * (1 - factor) / 2, view.span * factor);
byId("closer").addEventListener("click", () => zoom(0.5));
byId("farther").addEventListener("click", () => zoom(2));
byId("scroll").addEventListener("input", ({ target }) => look(target.valueAsNumber));
byId("playing").addEventListener("click", () => {
  if (!player.paused) player.pause();
  else playFrom(heard.url && playhead() < recording.seconds - 0.1 ? playhead() : view.start);
});
byId("recording").append(...data.recordings.map(({ name, events }) => make("option", {}, `${name} (${events.length.toLocaleString()})`)));
byId("recording").hidden = data.recordings.length < 2;
byId("recording").addEventListener("change", ({ target }) => showRecording(target.selectedIndex));
byId("order").addEventListener("change", refresh);
byId("more").addEventListener("click", showMore);
player.addEventListener("play", follow);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
showRecording(0);
