// Takes a frame from the element, and gives it back made up.
import { Follower } from "./follower.js";
import { FacePass, MouthPass } from "./passes.js";
import { Picture } from "./picture.js";
import { Steadier } from "./steadier.js";

const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const beside = (name) => new URL(name, import.meta.url).href;
const shipped = (async () => [
  await FacePass.open(beside("tiny.onnx")),
  await MouthPass.open(beside("tiny_mouth.onnx")),
])();
shipped.catch(() => {}); // it is reported with the first frame
let look,
  follower,
  steadier,
  last = {};

async function openLook({ bytes, format, name }) {
  await look?.close();
  look = null;
  try {
    look = await (format === 1 ? FacePass : MouthPass).open(new Uint8Array(bytes));
    await look.tryOut();
  } catch {
    look = null;
    throw new Error(`The look ${name} is damaged. Distill it again.`);
  }
}

async function paint(picture, { turns, live, lipstick, look: wanted }, [finder, anyShade]) {
  if (turns.source !== last.source) follower = new Follower(finder);
  if (turns.picture !== last.picture) steadier = new Steadier();
  last = turns;
  const painter = wanted ? look : anyShade,
    wholeFace = painter instanceof FacePass;
  const found = await follower.next(picture, wholeFace ? anyShade : painter, lipstick, live);
  // A hand over the lips must not take the rest of a face's makeup off.
  if (!found || (found.hidden && !wholeFace)) return ((steadier = new Steadier()), false);
  const painting = wholeFace ? await painter.paint(picture, found.place) : found.painting;
  picture.add(live ? steadier.next(painting) : painting);
  return true;
}

onmessage = async ({ data: job }) => {
  const { frame, turns } = job,
    { width, height } = frame,
    answer = { turns, painted: false };
  let stage = "worker";
  try {
    const passes = await shipped.catch(() => {
      throw new Error("The try-on cannot load its networks. Serve its whole folder, and allow WebAssembly.");
    });
    stage = "look";
    if (job.look?.bytes) await openLook(job.look);
    stage = "frame";
    const start = performance.now();
    if (job.look ? look : job.lipstick) {
      Object.assign(context.canvas, { width, height });
      context.drawImage(frame, 0, 0);
      const image = context.getImageData(0, 0, width, height),
        picture = new Picture(image);
      answer.painted = await paint(picture, job, passes);
      if (answer.painted) {
        context.putImageData(image, 0, 0, ...picture.changed);
        answer.picture = context.canvas.transferToImageBitmap();
        frame.close();
      }
    }
    answer.milliseconds = performance.now() - start;
  } catch (error) {
    const message = error.message ?? String(error);
    answer.problem = { of: stage, message: stage === "frame" ? `The picture cannot be painted: ${message}` : message };
  }
  answer.picture ??= frame;
  postMessage(answer, [answer.picture]);
};
