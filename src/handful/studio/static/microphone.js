// A button that records until it is pressed again.
import { Refusal } from "./api.js";
import { icon } from "./icons.js";
import { make, stop } from "./reports.js";

const PROBLEMS = {
  NotAllowedError: "the browser may not use the microphone. Allow it beside the address, and try again",
  NotFoundError: "there is no microphone",
};

async function listen() {
  try {
    // What makes speech clearer on a call would change the very sounds that are being taught.
    return await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false } });
  } catch (error) {
    throw new Refusal(PROBLEMS[error.name] ?? "the microphone cannot be opened. Is another program using it?");
  }
}

export function recordButton(signal, use, mostSeconds = 120) {
  const idle = () => [icon("microphone"), "Record"];
  const node = make("button", { type: "button", class: "recorder", "aria-pressed": false }, ...idle());
  let recorder = null, opening = false;

  async function record() {
    stop();
    opening = true;
    const stream = await listen().finally(() => { opening = false; });
    const context = new AudioContext(), analyser = new AnalyserNode(context), samples = new Float32Array(analyser.fftSize);
    context.createMediaStreamSource(stream).connect(analyser);
    recorder = new MediaRecorder(stream, { audioBitsPerSecond: 192_000 });
    const take = new Promise((resolve) => recorder.addEventListener("dataavailable", (event) => resolve(event.data)));
    const started = performance.now(), clock = make("span", {}, "Stop");
    const watch = setInterval(() => {
      const seconds = (performance.now() - started) / 1000;
      analyser.getFloatTimeDomainData(samples);
      node.style.setProperty("--level", `${100 * Math.max(...samples) ** 0.5}%`);
      clock.textContent = `Stop ${seconds.toFixed(1)} s`;
      if (seconds >= mostSeconds || signal.aborted || !node.isConnected) recorder.stop();
    }, 50);
    recorder.start();
    node.ariaPressed = true;
    node.replaceChildren(icon("stop"), clock);
    const blob = await take;
    clearInterval(watch);
    stream.getTracks().forEach((track) => track.stop());
    context.close();
    recorder = null;
    node.ariaPressed = false;
    node.replaceChildren(...idle());
    if (node.isConnected) await use(blob);
  }

  node.addEventListener("click", () => opening || (recorder ? recorder.stop() : record()));
  return node;
}
