// Outlines, piano rolls and thumbnails, fetched a few at a time for what is on the screen.
import { make, play, playable, tile } from "./reports.js";

const BATCH = 8, KEPT = 600;

export class Previews {
  #known = new Map();
  #holders = new Set();
  #fetching = false;
  #lastPlayed = null;

  constructor(kind, request) {
    this.kind = kind;
    this.request = request;
  }

  async get(number) {
    if (!this.#known.has(number)) await this.#fetch([number]);
    return this.#known.get(number);
  }

  // Of several that were asked for in quick succession, only the last is heard.
  async play(number) {
    if (this.kind === "image") return;
    this.#lastPlayed = number;
    const preview = await this.get(number);
    if (this.#lastPlayed === number) play(playable(preview));
  }

  // An element that fills itself in, unless it has left the page by its turn.
  picture(number) {
    const holder = picture(this.kind, this.#known.get(number));
    if (!this.#known.has(number)) {
      this.#holders.add([number, holder]);
      this.#fill();
    }
    return holder;
  }

  async #fetch(numbers) {
    const previews = await this.request(numbers);
    numbers.forEach((number, index) => this.#known.set(number, previews[index]));
    for (const oldest of [...this.#known.keys()].slice(0, -KEPT)) this.#known.delete(oldest);
  }

  async #fill() {
    if (this.#fetching) return;
    this.#fetching = true;
    await new Promise((resolve) => setTimeout(resolve, 30));
    while (this.#holders.size) {
      for (const entry of this.#holders) if (!entry[1].isConnected) this.#holders.delete(entry);
      const batch = [...this.#holders].slice(0, BATCH);
      const missing = batch.map(([number]) => number).filter((number) => !this.#known.has(number));
      if (missing.length) await this.#fetch(missing).catch(() => {});
      for (const entry of batch) {
        entry[1].replaceChildren(...picture(this.kind, this.#known.get(entry[0])).children);
        this.#holders.delete(entry);
      }
    }
    this.#fetching = false;
  }
}

export function picture(kind, preview) {
  const drawn = preview && tile(preview, "", null, kind);
  return make("span", { class: `picture ${kind}` }, drawn?.querySelector("svg") ?? drawn ?? "");
}
