// Choosing a folder on this computer, and sorting the library into one.
import { Api, Refusal } from "../api.js";
import { make } from "../reports.js";
import { button, counted, dialog, hint, number, row, select, sentence, spacer } from "../ui.js";

// A dialog covers the page's own messages, so it has a line for them.
function shownIn(line, work) {
  return async (...given) => {
    line.textContent = "";
    try {
      await work(...given);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      line.textContent = sentence(error.message);
    }
  };
}

export function chooseLibrary(start, open) {
  const problem = make("p", { class: "warn", role: "alert" }), list = make("div", { class: "folders" });
  const field = make("input", { "aria-label": "Folder", spellcheck: false, placeholder: "The path of a folder or a zip file" });
  const enter = shownIn(problem, async (path) => {
    const typed = field.value, { parent, folders, path: found } = await new Api().post("folders", { path });
    if (field.value === typed) field.value = found;
    const focused = list.contains(document.activeElement);
    list.replaceChildren(
      parent ? button("Up", () => enter(parent), { symbol: "up", class: "quiet" }) : "",
      ...folders.map(([name, inner]) => button(name, () => enter(inner), { symbol: "folder", class: "quiet" })));
    if (focused) list.querySelector("button")?.focus();
  });
  const choose = button("Open this folder", shownIn(problem, async () => { await open(field.value); box.close(); }), { class: "primary" });
  field.addEventListener("keydown", (event) => event.key === "Enter" && choose.click());
  const box = dialog("Choose a library", field, list, problem, row(hint("Files are read where they are, and never changed."), spacer(), choose));
  enter(start ?? "");
}

export async function sortIntoFolders(library) {
  const { api } = library, problem = make("p", { class: "warn", role: "alert" }), outcome = make("div", { role: "status" });
  const field = make("input", { "aria-label": "Into the folder", spellcheck: false, value: library.into });
  const action = select("How", [["copy", "Copy the files"], ["link", "Link to the files"]], "copy", () => {});

  const undo = (into) => shownIn(problem, async () => {
    const { count, kept } = await api.post("/sorting/undo", { into }), left = Object.keys(kept).length;
    outcome.replaceChildren(`Took back ${counted(count, "file")}${left ? `, and kept ${left} that had changed` : ""}.`);
  });

  async function follow(state) {
    const bar = make("progress", { max: state.total, value: 0 });
    outcome.replaceChildren(row(bar, button("Cancel", () => api.post("/sorting/stop"))));
    for (; state.running && box.open; state = await api.get("/sorting")) {
      bar.value = state.placed + state.failed;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
    problem.textContent = state.problem ? sentence(state.problem) : "";
    outcome.replaceChildren(
      row(`Sorted ${number(state.placed)} of ${counted(state.total, "file")}.`, spacer(), state.placed && button("Undo", undo(state.into), { symbol: "undo" })),
      ...state.failures.slice(0, 5).map((line) => hint(line)));
  }

  const start = shownIn(problem, async () => follow(await api.post("/sorting", { into: field.value, action: action.value })));
  const box = dialog("Sort into folders", hint("Each class gets a folder inside this one. Nothing is overwritten, and the library stays as it is."),
    field, row(action, spacer(), button("Sort", start, { class: "primary" })), outcome, problem);
  const state = await api.get("/sorting");
  if (state.running) follow(state);
}
