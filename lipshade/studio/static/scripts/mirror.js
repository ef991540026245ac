// The live mirror. Each frame goes to the studio's server, and is shown once its painted lips are back.

import { ask, askJson, askPixels } from "./api.js";
import { state } from "./state.js";

const LONGEST = 960; // pixels on a frame's side

/** The video's current frame, flipped as in a mirror. */
function capture(video, context) {
  const { canvas } = context, scale = Math.min(LONGEST / Math.max(video.videoWidth, video.videoHeight), 1);
  const [width, height] = [video.videoWidth, video.videoHeight].map(side => Math.round(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(-1, 0, 0, 1, width, 0);
  context.drawImage(video, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/** Gives `show` a scene for each frame, until `signal` ends it. A hidden tab gets no frames, and so sends none. */
export async function reflect(video, signal, show) {
  const path = `mirrors/${(await askJson("mirrors", { method: "POST", signal })).key}`;
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const nextFrame = () => new Promise(resolve => video.requestVideoFrameCallback(resolve));
  signal.addEventListener("abort", () => ask(path, { method: "DELETE" }).catch(() => {}));
  for (let arrived = nextFrame(); ; ) {
    await arrived;
    signal.throwIfAborted();
    arrived = nextFrame(); // it may come while the server works on this one
    const pixels = capture(video, context), { width, height } = pixels;
    const query = { width, height, lipstick: JSON.stringify(state.look.lipstick) };
    show({ bare: { pixels }, lips: await askPixels(path, { body: new Blob([pixels.data]), query, signal }) });
  }
}
