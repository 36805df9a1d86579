// The open project. It tells of each change to its classifier with a "taught" event.
import { Api } from "./api.js";

export class Project extends EventTarget {
  #turn = Promise.resolve();
  #poll = null;
  pending = 0;

  static async open(id) {
    const project = new Project();
    project.id = id;
    project.api = new Api(`projects/${encodeURIComponent(id)}`);
    [project.about, project.taught] = await Promise.all([project.api.get(""), project.api.get("/teach")]);
    return project;
  }

  // Changes take turns, so that an old answer never overwrites a newer one.
  change(request, event = "taught") {
    const count = (more) => {
      this.pending += more;
      this.dispatchEvent(new Event("pending"));
    };
    if (event === "taught") count(1);
    const done = this.#turn.then(request).then((state) => {
      this.taught = state;
      this.dispatchEvent(new Event(event));
      clearTimeout(this.#poll);
      if (state.saving) this.#poll = setTimeout(() => this.change(() => this.api.get("/teach"), "saved"), 250);
      return state;
    });
    this.#turn = done.catch(() => {}).then(() => event === "taught" && count(-1));
    return done;
  }

  edit(path, body) {
    return this.change(() => this.api.post(path, body));
  }

  undo() {
    return this.edit("/undo");
  }

  classIndex(name) {
    return this.taught.classes.findIndex((entry) => entry.name === name);
  }
}
