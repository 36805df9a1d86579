const PAGE = 200;
const inputs = data.rows.map(([source, label, confidence, rival, share, link], position) => (
  { source, label, confidence, rival, share, link, preview: data.previews[position], why: data.reasons[position] ?? [] }
));
const labelled = (label) => (data.labels[label] === null
  ? [dot("var(--soft)"), make("em", {}, "none of these")]
  : [dot(colour(label)), data.labels[label]]);
let chosenLabel = null;
let matching = [];

function row(input) {
  const [, folder, name] = input.source.match(/^(.*[\\/])?(.*)$/s);
  const fill = input.confidence < 0.7 ? "var(--warn)" : "var(--accent)";
  const meter = `background: linear-gradient(90deg, ${fill} ${percent(input.confidence)}, var(--line) 0)`;
  const node = make("tr", {
    tabindex: 0,
    click() {
      document.querySelector(".current")?.classList.remove("current");
      node.classList.add("current");
      node.focus();
      play(playable(input.preview) ?? input.link);
    },
    keydown(event) {
      if (event.key === "ArrowDown" && !node.nextElementSibling) showMore();
      const target = { ArrowDown: node.nextElementSibling, ArrowUp: node.previousElementSibling, Enter: node, " ": node }[event.key];
      if (target) event.preventDefault();
      target?.click();
    },
  },
  make("td", {}, tile(input.preview, name, input.link)),
  make("td", { class: "file" }, name, make("small", {}, folder ?? ""),
    make("ul", { class: "why" }, ...input.why.map((line) => make("li", {}, line)))),
  make("td", {}, ...labelled(input.label)),
  make("td", { class: "nowrap" }, make("span", { class: "meter", style: meter }), percent(input.confidence)),
  make("td", { class: "soft" }, input.share >= 0.005 ? `${input.rival} ${percent(input.share)}` : ""));
  return node;
}

function showMore() {
  const shown = byId("rows").children.length;
  byId("rows").append(...matching.slice(shown, shown + PAGE).map(row));
  byId("more").hidden = shown + PAGE >= matching.length;
}

function refresh() {
  const wanted = byId("search").value.toLowerCase();
  matching = inputs.filter((input) => (chosenLabel ?? input.label) === input.label && input.source.toLowerCase().includes(wanted));
  if (byId("order").selectedIndex) matching.reverse();
  byId("rows").replaceChildren();
  byId("empty").hidden = matching.length > 0;
  showMore();
}

const sizes = data.labels.map(() => 0);
for (const input of inputs) sizes[input.label] += 1;
chips(
  byId("classes"),
  sizes.map((size, label) => [...labelled(label), make("span", { class: "soft" }, ` ${size.toLocaleString()}`)]),
  (label) => { chosenLabel = label; refresh(); },
);
byId("search").addEventListener("input", refresh);
byId("order").addEventListener("change", refresh);
byId("more").addEventListener("click", showMore);
refresh();
