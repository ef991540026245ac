import { findMouth, openLook, paint } from "./look.js";

const $ = (id) => document.getElementById(id);
const view = $("view").getContext("2d", { willReadFrequently: true });
let session, picture, mouth, queue = Promise.resolve(), waiting = false;

/** One job at a time, since a session cannot run twice at once. */
function enqueue(failure, job) {
  queue = queue.then(job).catch((error) => ($("status").textContent = `${failure}: ${error.message ?? error}`));
}

async function draw() {
  waiting = false;
  if (!session || !picture) return ($("status").textContent = "Choose a photo. It stays on this device.");
  mouth ??= await findMouth(session, picture);
  if (!mouth) return ($("status").textContent = "No lips found; use an upright photo in which they show.");
  const color = [1, 3, 5].map((n) => parseInt($("color").value.slice(n, n + 2), 16) / 255), start = performance.now();
  await paint(view, session, picture, mouth, [...color, $("roughness").valueAsNumber, $("opacity").valueAsNumber]);
  $("status").textContent = `Painted in ${Math.round(performance.now() - start)} ms.`;
}

async function useLook(source) {
  const opened = await openLook(new Uint8Array(await source.arrayBuffer()));
  await session?.release();
  session = opened;
  $("lipstick").disabled = !session.inputNames.includes("lipstick");
  await draw();
}

async function usePhoto(file) {
  [picture, mouth] = [await createImageBitmap(file), null];
  Object.assign(view.canvas, { width: picture.width, height: picture.height });
  view.drawImage(picture, 0, 0);
  await draw();
}

const shipped = () => fetch("../../lipshade/weights/tiny.onnx");
const chosen = (id) => $(id).files[0];
$("photo").onchange = () => chosen("photo") && enqueue("Cannot read the photo", () => usePhoto(chosen("photo")));
$("look").onchange = () => enqueue("Cannot open the look", async () => useLook(chosen("look") ?? (await shipped())));
$("lipstick").oninput = () => {
  if (!waiting) enqueue("Cannot paint", draw);
  waiting = true;
};
$("status").textContent = "Loading…";
$("look").onchange();
