// The small parts that every screen is made of.
import { icon } from "./icons.js";
import { byId, make, percent } from "./reports.js";

export const NONE = "none of these";
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun, nouns = `${noun}s`) => `${number(count)} ${count === 1 ? noun : nouns}`;
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
export const fileName = (path) => path.split(/[/\\]/).at(-1);
export const stem = (name) => name.replace(/\.\w+$/, "");
export const key = (name) => make("kbd", {}, name);
export const hint = (...children) => make("p", { class: "hint" }, ...children);
export const row = (...children) => make("div", { class: "row" }, ...children.filter(Boolean));
export const spacer = () => make("span", { class: "spacer" });
export const panel = (title, ...children) => make("section", { class: "panel" }, make("h2", {}, title), ...children);
export const keyHelp = (...pairs) => make("p", { class: "keys" }, ...pairs.map(([name, does]) => make("span", {}, key(name), does)));

// A message may begin with a file's name, whose letter case must stay.
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*\s)/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");

// While its work runs, a button looks busy and takes no second click.
export function button(text, work, { symbol, ...attributes } = {}) {
  const node = make("button", { type: "button", ...attributes }, symbol ? icon(symbol) : "", text);
  node.addEventListener("click", async (event) => {
    if (node.ariaBusy) return;
    node.ariaBusy = true;
    try {
      await work(event);
    } finally {
      node.ariaBusy = null;
    }
  });
  return node;
}

export const iconButton = (symbol, label, work) => button("", work, { symbol, class: "quiet square", title: label, "aria-label": label });

export function select(label, options, chosen, choose) {
  // After a click it lets go of the keys, which would otherwise pick another option.
  const node = make("select", { "aria-label": label, change() { if (clicked) node.blur(); choose(node.value); } },
    ...options.map(([value, text]) => make("option", { value }, text)));
  node.value = chosen;
  return node;
}

export function checkbox(text, checked, change) {
  const box = make("input", { type: "checkbox", change: () => change(box.checked) });
  box.checked = checked;
  return make("label", { class: "check" }, box, text);
}

export function slider(text, { value, shown = percent, ...range }, change) {
  const output = make("span", { class: "value" }, shown(value));
  const input = make("input", {
    type: "range", ...range, value, "aria-label": text,
    input: () => { output.textContent = shown(input.valueAsNumber); },
    change: () => change(input.valueAsNumber),
  });
  return make("label", { class: "slider" }, make("span", {}, text), output, input);
}

// Text that is edited in place. A name that is refused goes back to what it was.
export function nameField(label, current, rename) {
  const field = make("input", {
    class: "name", "aria-label": label, value: current(), spellcheck: false, maxlength: 200,
    async change() {
      try {
        await rename(field.value);
      } finally {
        field.value = current();
      }
    },
    keydown(event) {
      if (event.key === "Escape") field.value = current();
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) field.blur();
    },
  });
  return field;
}

export const meter = (share, background) => make("span", { class: "gauge" }, make("span", { style: `width: ${100 * share}%; background: ${background}` }));

export const emptyState = (symbol, title, text, ...actions) => make("div", { class: "empty" },
  icon(symbol), make("h2", {}, title), make("p", {}, text), row(...actions));

export function toast(text, { action, problem = false, details = [], lasting = false } = {}) {
  const node = make("div", { class: problem ? "toast problem" : "toast", role: problem ? "alert" : "status" },
    make("div", {}, text, ...details.map((line) => make("small", {}, line))),
    action ? button(action[0], () => { node.remove(); return action[1](); }) : "",
    iconButton("close", "Dismiss", () => node.remove()));
  byId("toasts").replaceChildren(node);
  if (!lasting) setTimeout(() => node.remove(), problem || action ? 12_000 : 4000);
  return node;
}

export function dialog(title, ...children) {
  const node = make("dialog", { "aria-label": title, close: () => node.remove() },
    make("h2", {}, title), ...children, iconButton("close", "Close", () => node.close()));
  document.body.append(node);
  node.showModal();
  return node;
}

export function confirmed(title, text, verb) {
  return new Promise((resolve) => {
    const box = dialog(title, make("p", {}, text),
      row(spacer(), button("Cancel", () => box.close()), button(verb, () => box.close("yes"), { class: "danger" })));
    box.addEventListener("close", () => resolve(box.returnValue === "yes"));
  });
}

// `actions` maps a key's name to what it does; "digit" gets the number. Controls keep their own keys.
export function onKeys(signal, actions) {
  document.addEventListener("keydown", (event) => {
    const { target } = event, digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const modifier = event.ctrlKey || event.metaKey ? "Ctrl+" : event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : "";
    const name = modifier + (digit && !actions[event.key] ? "digit" : event.key.length === 1 ? event.key.toLowerCase() : event.key);
    const own = target.matches("select, input:not([type=range], [type=checkbox])")
      || (target.matches("[type=range]") && /Arrow|Page|Home|End/.test(name))
      || (target.matches(":is(button, a, summary, input)") && !clicked && [" ", "Enter"].includes(name));
    if (own || event.altKey || event.defaultPrevented || document.querySelector("dialog") || !actions[name]) return;
    event.preventDefault();
    actions[name](event, Number(digit));
  }, { signal });
}

// A button that was clicked keeps the focus, but only one that was tabbed to should keep Space and Enter.
let clicked = false;
document.addEventListener("pointerdown", () => { clicked = true; }, true);
document.addEventListener("keydown", (event) => { clicked &&= event.key !== "Tab"; }, true);

// Sizes a canvas to its box, and gives its pen and the page's colours by name.
export function penFor(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight], style = getComputedStyle(canvas);
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, width, height, ink: (name) => style.getPropertyValue(`--${name}`) };
}

// Gives a function that asks for `draw` in the next frame. So does a new size, or dark mode.
export function drawnWhenNeeded(element, signal, draw) {
  let asked = false;
  const ask = () => {
    if (!asked) requestAnimationFrame(() => { asked = false; if (element.clientWidth) draw(); });
    asked = true;
  };
  const observer = new ResizeObserver(ask);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", ask, { signal });
  return ask;
}
