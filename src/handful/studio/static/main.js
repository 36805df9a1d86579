// The bar at the top, and which screen lies under it. The address is #PROJECT/SCREEN.
import { Api, limits, Refusal } from "./api.js";
import { findScreen } from "./find/screen.js";
import { grooveScreen } from "./groove/screen.js";
import { homeScreen } from "./home.js";
import { Project } from "./project.js";
import { byId, make, stop } from "./reports.js";
import { sortScreen } from "./sort/screen.js";
import { teachScreen } from "./teach/screen.js";
import { button, emptyState, nameField, onKeys, sentence, spacer, toast } from "./ui.js";

const SCREENS = { teach: ["Teach", teachScreen], sort: ["Sort", sortScreen], find: ["Find", findScreen], groove: ["Groove", grooveScreen] };
let project = null, leaving = new AbortController();

const brand = () => make("a", { class: "brand", href: "#", title: "All projects" }, make("img", { src: "/static/icon.svg", alt: "" }), "Handful");

function saveStatus(signal) {
  const status = make("span", { id: "saved", role: "status" });
  const show = () => {
    const { saving, unsaved } = project.taught;
    status.textContent = unsaved ? `Not saved: ${unsaved}` : project.pending ? "Teaching…" : saving ? "Saving…" : "Saved";
    status.className = unsaved ? "warn" : "soft";
  };
  for (const type of ["pending", "saved"]) project.addEventListener(type, show, { signal });
  show();
  return status;
}

// Teach and Sort change the same classifier, and so share its history.
function undoButton(signal) {
  const undo = button("Undo", () => project.undo(), { symbol: "undo", class: "quiet", id: "undo" });
  const show = () => {
    undo.disabled = !project.taught.undo;
    undo.title = undo.disabled ? "Nothing to undo" : `Undo ${project.taught.undo}`;
  };
  project.addEventListener("taught", show, { signal });
  onKeys(signal, { "Ctrl+z": () => undo.click() });
  show();
  return undo;
}

function showBar(name, signal) {
  const rename = async (text) => { project.about = await project.api.post("/name", { name: text }); };
  const tabs = Object.entries(SCREENS).map(([other, [title]]) => make("a", {
    href: `#${project.id}/${other}`, "aria-current": other === name && "page",
  }, title));
  byId("bar").replaceChildren(
    make("div", { class: "row" }, brand(), nameField("Project name", () => project.about.name, rename)),
    make("nav", { "aria-label": "Screens" }, ...tabs),
    make("div", { class: "row" }, spacer(), saveStatus(signal), ["teach", "sort"].includes(name) ? undoButton(signal) : ""));
}

async function screenFor(id, name, signal) {
  if (id !== project?.id) byId("bar").replaceChildren(brand());
  if (!id) return homeScreen();
  const opened = await Project.open(id);
  signal.throwIfAborted();
  project = opened;
  showBar(name, signal);
  document.title = `${SCREENS[name][0]} · ${project.about.name} · Handful`;
  return SCREENS[name][1](project, signal);
}

async function navigate() {
  leaving.abort();
  const { signal } = leaving = new AbortController();
  const [id, asked] = location.hash.slice(1).split("/"), name = Object.hasOwn(SCREENS, asked) ? asked : "teach";
  stop();
  document.title = "Handful";
  document.querySelector("dialog")?.close();
  byId("toasts").replaceChildren();
  byId("screen").ariaBusy = true;
  let screen;
  try {
    screen = await screenFor(id, name, signal);
  } catch (error) {
    if (!(error instanceof Refusal || signal.aborted)) throw error;
    screen = emptyState("warning", "This cannot be opened", sentence(error.message), make("a", { class: "button", href: "#" }, "All projects"));
  }
  if (signal.aborted) return;
  byId("screen").ariaBusy = null;
  byId("screen").className = id ? name : "home";
  byId("screen").replaceChildren(screen);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (byId("offline").hidden) toast(sentence(event.reason.message), { problem: true });
});
addEventListener("hashchange", navigate);
navigate();
limits.mostBytes = (await new Api().get("projects")).mostBytes;
