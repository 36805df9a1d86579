const BARS_PER_LINE = 4;
const take = () => data.takes[byId("take").selectedIndex];
let maps = [];

function start(url, second = 0) {
  play(url);
  player.currentTime = second;
}

function draw() {
  const hits = [...data.taps.hits, ...take().hits];
  const last = data.lines.length - 1;
  maps = [];
  for (let bar = 0; bar < last; bar += BARS_PER_LINE) {
    const [from, to] = [data.lines[bar], data.lines[Math.min(bar + BARS_PER_LINE, last)]];
    const map = drumMap({ ...data, hits, start: from, end: to, shown: usedRows(hits) });
    map.addEventListener("click", (event) => start(take().url, map.secondAt(event)));
    maps.push(map);
  }
  byId("systems").replaceChildren(...maps.flatMap((map, n) => [
    make("p", { class: "soft caption" }, `Bar ${n * BARS_PER_LINE + 1}`), make("div", { class: "card" }, map),
  ]));
}

function follow() {
  if (byId("loop").checked && !player.paused && player.currentTime >= data.lines.at(-1)) player.currentTime = data.lines[0];
  for (const map of maps) map.follow(player.paused ? -1 : player.currentTime);
  if (!player.paused) requestAnimationFrame(follow);
}

player.addEventListener("play", follow);
player.addEventListener("ended", () => byId("loop").checked && player.play());
byId("drums").addEventListener("click", () => start(take().url));
byId("taps").addEventListener("click", () => start(data.taps.url));
byId("take").addEventListener("change", () => { draw(); start(take().url); });
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target !== document.body) return;
  event.preventDefault();
  if (player.paused) start(take().url); else player.pause();
});
draw();
