import { make } from "./reports.js";

const PATHS = {
  add: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  bin: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  folder: "M3 6h6l2 2.5h10V19H3z",
  up: "M12 19V5M6 11l6-6 6 6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  play: "M7 5l12 7-12 7z",
  stop: "M6.5 6.5h11v11h-11z",
  record: "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12",
  pen: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  sound: "M4 10.5v3M8 7v10M12 4v16M16 8v8M20 10.5v3",
  melody: "M9 17.5V6l10-2v11.5M9 17.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M19 15.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0",
  photo: "M3.5 5h17v14h-17zM3.5 16l5-5 4.5 4.5 3-3 4.5 4.5M15.5 9h.01",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  drums: "M4 9c0-4 16-4 16 0s-16 4-16 0v7c0 4 16 4 16 0V9M9 12v7M15 12v7",
  again: "M19 12a7 7 0 1 1-2.5-5.4L19 9M19 4v5h-5",
  warning: "M12 4l9 16H3zM12 10v4.5M12 17.2v.1",
};

export const icon = (name) => make("svg", { class: `icon ${name}-icon`, viewBox: "0 0 24 24", "aria-hidden": true }, make("path", { d: PATHS[name] }));
