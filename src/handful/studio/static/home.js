// The first screen: the demo, a new project, and the saved ones.
import { Api } from "./api.js";
import { acceptDrops, chooseFiles } from "./files.js";
import { icon } from "./icons.js";
import { make } from "./reports.js";
import { button, confirmed, iconButton, row, spacer, toast } from "./ui.js";

const STARTS = [
  ["sound", "sound", "Sounds", "Samples, calls or words, from files or the microphone."],
  ["melody", "melody", "Melodies", "Typed notes, MIDI, ABC or MusicXML."],
  ["drawings", "pen", "Drawings", "Symbols that you draw here, or scan."],
  ["photos", "photo", "Photos", "Needs the hub extra, and one download."],
];
const api = new Api();

const enter = ({ id }, screen = "teach") => { location.hash = `${id}/${screen}`; };

async function start(kind, screen) {
  if (kind === "photos") toast("Preparing the encoder for photos. The first time, this takes a few minutes.", { lasting: true });
  enter(await api.post("projects", { start: kind }), screen);
}

async function openClassifier([chosen]) {
  if (chosen) enter(await new Api("classifiers").upload("file", chosen[1], { name: chosen[0] }));
}

function startCard([kind, symbol, title, text], screen) {
  const card = button("", () => start(kind, screen), { class: "start" });
  card.append(icon(symbol), make("strong", {}, title), make("span", {}, text));
  return card;
}

function savedProjects(projects) {
  const section = make("section", { id: "projects" }, make("h2", {}, "Your projects"), make("ul", { class: "panel" }, ...projects.map((project) => {
    const symbol = project.encoder === "drawings" ? "pen" : { sound: "sound", melody: "melody", image: "photo" }[project.kind];
    const changed = new Date(1000 * project.changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = async () => {
      const text = "Its classifier, marks and groove go for good. Your own files stay where they are.";
      if (!await confirmed(`Delete “${project.name}”?`, text, "Delete")) return;
      section.replaceWith(savedProjects((await api.post(`projects/${project.id}/delete`)).projects));
    };
    return make("li", {},
      make("a", { href: `#${project.id}/teach` }, icon(symbol), make("strong", {}, project.name), make("span", { class: "soft" }, changed)),
      iconButton("bin", `Delete ${project.name}`, remove));
  })));
  section.hidden = !projects.length;
  return section;
}

export async function homeScreen() {
  const { projects } = await api.get("projects");
  return acceptDrops(make("div", {},
    make("section", { class: "hero" },
      make("h1", {}, "Five examples are enough."),
      make("p", {}, "Teach Handful your own categories. Then sort a whole library, find them in a recording, or tap out a groove. Nothing leaves this computer."),
      row(
        button("Try the demo", () => start("demo"), { class: "primary large", symbol: "play" }),
        button("Try the riffs", () => start("riffs"), { class: "large", symbol: "melody" }))),
    savedProjects(projects),
    make("section", {},
      row(make("h2", {}, "Teach your own"), spacer(),
        button("Open a .handful file", async () => openClassifier(await chooseFiles({ accept: ".handful" })), { class: "quiet", symbol: "file" })),
      make("div", { class: "starts" }, ...STARTS.map((entry) => startCard(entry)))),
    make("section", {}, make("h2", {}, "Or go straight to"), make("div", { class: "starts" },
      startCard(["sound", "search", "Find", "Mark a few events in a recording, and get the rest."], "find"),
      startCard(["sound", "drums", "Groove", "Tap a rhythm, and hear a drummer play it."], "groove")))), openClassifier);
}
