// A waveform over one lane per class, with a strip of the whole recording above.
import { colour, make } from "../reports.js";
import { clamp, drawnWhenNeeded, penFor } from "../ui.js";

export const OVERVIEW = 30, RULER = 24, WAVE = 190, LANE = 44;
const LANES_TOP = OVERVIEW + RULER + WAVE, FIRST_SPAN = 12, LEAST_SPAN = 0.5, LEAST_WIDTH = 6, SNAP_PIXELS = 8, HIT_SECONDS = 0.15;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600];

export function clock(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

// `scene` gives { classes, events, selected, current, playhead }. `on` has mark, select and seek.
export function timeline({ seconds, outline, scene, on, signal }) {
  const canvas = make("canvas", { id: "timeline", tabindex: 0, role: "img", "aria-label": "The waveform and its events" });
  const view = { start: 0, span: seconds < 2 * FIRST_SPAN ? seconds : FIRST_SPAN }, perSecond = outline.length / seconds;
  const toX = (time) => (time - view.start) / view.span * canvas.clientWidth;
  const toTime = (x) => clamp(view.start + x / canvas.clientWidth * view.span, 0, seconds);
  const box = ({ start, end }) => [toX(start), Math.max(LEAST_WIDTH, toX(end) - toX(start) - 1)];
  let drag = null, whole = [];

  function peaks(start, span, width) {
    return Array.from({ length: width }, (_, x) => {
      const [first, last] = [x, x + 1].map((edge) => Math.floor((start + span * edge / width) * perSecond));
      return outline.subarray(first, Math.max(first + 1, last)).reduce((most, peak) => Math.max(most, peak), 0) / 255;
    });
  }

  function drawWave(pen, heights, top, height, from = 0, to = heights.length) {
    for (let x = Math.max(0, Math.floor(from)); x < Math.min(to, heights.length); x++) {
      pen.fillRect(x, top + height / 2 * (1 - 0.9 * heights[x]) - 0.5, 1, 0.9 * height * heights[x] + 1);
    }
  }

  function drawEvents(pen, ink, heights) {
    const { classes, events, selected } = scene();
    for (const event of events) {
      const [left, length] = box(event), lane = classes.indexOf(event.label);
      if (left > heights.length || left + length < 0) continue;
      pen.fillStyle = pen.strokeStyle = colour(lane);
      drawWave(pen, heights, OVERVIEW + RULER, WAVE, left, left + Math.max(length, toX(event.start + HIT_SECONDS) - left));
      pen.globalAlpha = 0.2;
      if (event === selected) pen.fillRect(left, OVERVIEW + RULER, length, WAVE);
      pen.beginPath();
      pen.roundRect(left + 0.5, LANES_TOP + LANE * lane + 9.5, length - 1, LANE - 19, 3);
      pen.globalAlpha = event.marked ? 1 : 0.3 * event.confidence;
      pen.fill();
      pen.globalAlpha = 1;
      pen.lineWidth = event === selected ? 2.5 : 1.2;
      if (event === selected) pen.strokeStyle = ink("ink");
      pen.stroke();
    }
  }

  function draw() {
    const { classes, playhead } = scene();
    canvas.style.height = `${LANES_TOP + LANE * classes.length}px`;
    const { pen, ink, width, height } = penFor(canvas), step = TICKS.find((size) => size >= 80 * view.span / width) ?? 3600;
    if (whole.length !== width) whole = peaks(0, seconds, width);
    pen.fillStyle = ink("wash");
    pen.fillRect(view.start / seconds * width, 0, Math.max(4, view.span / seconds * width), OVERVIEW);
    pen.fillStyle = ink("faint");
    drawWave(pen, whole, 2, OVERVIEW - 4);
    for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.span; tick++) {
      pen.fillStyle = ink("line");
      pen.fillRect(toX(tick * step), OVERVIEW, 1, height);
      pen.fillStyle = ink("soft");
      pen.fillText(clock(tick * step, step < 1 ? 1 : 0), toX(tick * step) + 5, OVERVIEW + RULER / 2 + 1);
    }
    const heights = peaks(view.start, view.span, width);
    pen.fillStyle = ink("faint");
    drawWave(pen, heights, OVERVIEW + RULER, WAVE);
    pen.fillStyle = ink("line");
    for (const y of [OVERVIEW, OVERVIEW + RULER, ...classes.map((_, lane) => LANES_TOP + LANE * lane)]) pen.fillRect(0, y, width, 1);
    drawEvents(pen, ink, heights);
    pen.fillStyle = ink("ink");
    pen.fillRect(toX(playhead), OVERVIEW, 1.5, height);
    if (drag?.lane == null) return;
    Object.assign(pen, { fillStyle: colour(drag.lane), globalAlpha: 0.25 });
    pen.fillRect(drag.from, OVERVIEW + RULER, drag.to - drag.from, height);
  }

  const redraw = drawnWhenNeeded(canvas, signal, draw);

  function moveTo(start, span = view.span) {
    view.span = clamp(span, Math.min(LEAST_SPAN, seconds), seconds);
    view.start = clamp(start, 0, seconds - view.span);
    redraw();
  }

  function zoomBy(factor, about = clamp(scene().playhead, view.start, view.start + view.span)) {
    const span = clamp(view.span / factor, LEAST_SPAN, seconds);
    moveTo(about - (about - view.start) * span / view.span, span);
  }

  // A click is a few pixels off, which is a long time for a drum. It goes to the steepest rise nearby.
  function snapped(time, reach = Math.min(0.15, SNAP_PIXELS * view.span / canvas.clientWidth)) {
    const lag = Math.max(1, Math.round(0.012 * perSecond));
    let best = time, steepest = 20;
    for (let point = Math.max(1, Math.round((time - reach) * perSecond)); point < (time + reach) * perSecond; point++) {
      const rise = outline[point] - Math.max(...outline.subarray(Math.max(0, point - lag), point));
      if (rise > steepest) [best, steepest] = [point / perSecond, rise];
    }
    return Math.min(best, seconds - 0.001);
  }

  const laneAt = (y) => (y < LANES_TOP ? scene().current : Math.min(scene().classes.length - 1, Math.floor((y - LANES_TOP) / LANE)));
  const eventAt = (x, y) => scene().events.findLast((event) => {
    const [left, length] = box(event);
    return y >= LANES_TOP && x >= left - 3 && x <= left + length + 3 && event.label === scene().classes[laneAt(y)];
  });

  function follow({ offsetX: x, offsetY: y }) {
    canvas.style.cursor = y < OVERVIEW ? "grab" : y < OVERVIEW + RULER ? "col-resize" : eventAt(x, y) ? "pointer" : "";
    if (!drag) return;
    drag.to = x;
    if (drag.y < OVERVIEW) moveTo(x / canvas.clientWidth * seconds - view.span / 2);
    else if (drag.lane == null) on.seek(toTime(x));
    redraw();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { from: event.offsetX, y: event.offsetY, lane: event.offsetY < OVERVIEW + RULER ? null : laneAt(event.offsetY) };
    follow(event);
  });
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("pointercancel", () => { drag = null; });
  canvas.addEventListener("pointerup", () => {
    const { from, to, y, lane } = drag ?? {};
    drag = null;
    if (lane == null) return;
    if (Math.abs(to - from) > 5) on.mark(lane, toTime(Math.min(from, to)), toTime(Math.max(from, to)));
    else if (eventAt(from, y)) on.select(eventAt(from, y));
    else on.mark(lane, snapped(toTime(from)));
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) zoomBy(Math.exp(-event.deltaY / 200), toTime(event.offsetX));
    else moveTo(view.start + (event.deltaX + event.deltaY) / canvas.clientWidth * view.span);
  }, { passive: false });

  const reveal = (time) => (time < view.start || time > view.start + view.span) && moveTo(time - view.span / 10);
  return { canvas, redraw, zoomBy, reveal, snapped };
}
