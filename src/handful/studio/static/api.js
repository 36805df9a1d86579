// Requests to the studio. A refusal carries a message for the user.
import { byId, make } from "./reports.js";

const token = new URLSearchParams(location.search).get("token");
export const limits = { mostBytes: Infinity };

export class Refusal extends Error {}

async function send(path, options = {}) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers: { "X-Handful-Token": token, ...options.headers } });
  } catch {
    if (options.body instanceof Blob) {
      await send("projects");
      throw new Refusal("the browser could not read one of those files");
    }
  }
  // A studio that was started again on the same port has another token.
  byId("offline").hidden = Boolean(response) && response.status !== 403;
  if (!byId("offline").hidden) throw new Refusal("the studio is not answering");
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: "something went wrong; the studio's terminal has the details" }));
  throw new Refusal(error);
}

export class Api {
  constructor(base = "") {
    this.base = base;
  }

  async get(path) {
    return (await send(this.base + path)).json();
  }

  async post(path, body = {}) {
    const headers = { "Content-Type": "application/json" };
    return (await send(this.base + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  }

  async upload(path, body, query = {}) {
    if (body.size > limits.mostBytes) throw new Refusal(`that is more than the limit of ${limits.mostBytes >> 20} MiB at a time`);
    const given = Object.entries(query).filter(([, value]) => value != null);
    return (await send(`${this.base}/uploads/${path}?${new URLSearchParams(given)}`, { method: "POST", body })).json();
  }

  async bytes(path) {
    return (await send(this.base + path)).arrayBuffer();
  }

  async download(path, name) {
    const href = URL.createObjectURL(await (await send(this.base + path)).blob());
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // For an audio element, which cannot send a header.
  url(path, query = {}) {
    return `/api/${this.base}${path}?${new URLSearchParams({ ...query, token })}`;
  }
}

// Runs `work` once at a time. Calls that come meanwhile share one more run.
export function coalesced(work) {
  let running = Promise.resolve(), waiting = null;
  return () => waiting ??= running = running.catch(() => {}).then(() => {
    waiting = null;
    return work();
  });
}
