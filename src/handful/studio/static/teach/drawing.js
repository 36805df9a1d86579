// A pad for drawing one symbol after another.
import { make } from "../reports.js";
import { button, row } from "../ui.js";

const SIDE = 480;

export function drawingPad(verb, use) {
  const canvas = make("canvas", { class: "pad", width: SIDE, height: SIDE, tabindex: 0, role: "img", "aria-label": "Drawing pad" });
  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: 12, lineCap: "round", lineJoin: "round", strokeStyle: "#1f1d1a", fillStyle: "#fff" });
  const place = (event) => [event.offsetX, event.offsetY].map((pixels) => pixels * SIDE / canvas.clientWidth);

  const submit = button(verb, async () => {
    const image = new Promise((resolve) => canvas.toBlob(resolve));
    clear();
    await use(await image);
  }, { class: "primary", title: "Enter" });

  function clear() {
    pen.fillRect(0, 0, SIDE, SIDE);
    submit.disabled = true;
  }

  function draw(event) {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    pen.lineTo(...place(event));
    pen.stroke();
    submit.disabled = false;
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pen.beginPath();
    pen.moveTo(...place(event));
    draw(event);
  });
  canvas.addEventListener("pointermove", draw);
  canvas.addEventListener("keydown", (event) => event.key === "Enter" && submit.click());
  clear();
  return make("div", { class: "drawing" }, canvas, row(button("Clear", clear), submit));
}
