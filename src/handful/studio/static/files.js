// Files from a chooser or a drop, each as [path, file].
import { make } from "./reports.js";

export function chooseFiles(attributes = {}) {
  return new Promise((resolve) => {
    const input = make("input", {
      type: "file", ...attributes,
      change: () => resolve([...input.files].map((file) => [file.webkitRelativePath || file.name, file])),
      cancel: () => resolve([]),
    });
    input.click();
  });
}

// One body for them all: a line of names and sizes, and then their bytes.
export const bundled = (files) => new Blob([
  JSON.stringify(files.map(([path, file]) => [path.toWellFormed(), file.size])), "\n", ...files.map(([, file]) => file),
]);

async function walk(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader(), found = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    found.push(...(await Promise.all(batch.map(walk))).flat());
  }
  return found;
}

export function acceptDrops(element, use) {
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.defaultPrevented) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", async (event) => {
    element.classList.remove("dropping");
    if (!event.dataTransfer.types.includes("Files") || event.defaultPrevented) return;
    event.preventDefault();
    const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry(), file = item.getAsFile();
      return entry ? walk(entry) : [[file.name, file]];
    });
    await use((await Promise.all(found)).flat());
  });
  return element;
}

// A drop that misses would otherwise make the browser leave the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
