// A photo, a video or a camera, as something that gives frames: { frame(), close(), video }.
const MOST_PIXELS = 64e6;
const CAMERA_PROBLEMS = {
  NotAllowedError: "The camera was not allowed. Allow it for this page, and try again.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera cannot start. Another program may be using it.",
};

async function still(picture) {
  if ((picture.naturalWidth ?? picture.width) * (picture.naturalHeight ?? picture.height) > MOST_PIXELS)
    throw new Error(`The photo has over ${MOST_PIXELS / 1e6} million pixels. Use a smaller copy.`);
  const bitmap = await createImageBitmap(picture).catch(() => {
    throw new Error("The source is no photo or video that this browser can read.");
  });
  return { frame: () => createImageBitmap(bitmap), close: () => bitmap.close() };
}

function moving(video, onFrame, onProblem, release = () => {}) {
  let request;
  const watch = () => (request = video.requestVideoFrameCallback(() => (watch(), onFrame())));
  const fail = () => onProblem("The video stopped, since the rest of it cannot be read.");
  watch();
  video.addEventListener("error", fail);
  video.addEventListener("seeked", onFrame); // a paused video that is not on the page presents no frames
  const close = () => {
    video.cancelVideoFrameCallback(request);
    video.removeEventListener("error", fail);
    video.removeEventListener("seeked", onFrame);
    release();
  };
  return { video, frame: () => createImageBitmap(video), close };
}

/** In a video element of our own. `from` has its `src` or its `srcObject`. */
async function played(from, parent, onFrame, onProblem, release) {
  const options = { muted: true, loop: true, playsInline: true, crossOrigin: "anonymous", ariaHidden: "true" };
  const video = Object.assign(document.createElement("video"), options, from);
  const close = () => {
    video.remove();
    video.srcObject = null;
    video.removeAttribute("src");
    video.load();
    release();
  };
  parent.append(video); // some browsers do not play one that is outside the page
  if (from.src) {
    await new Promise((settle) => (video.onloadeddata = video.onerror = settle));
    if (!video.videoWidth) return (close(), null);
  }
  video.play().catch(({ name }) => name === "NotAllowedError" && onProblem("The browser does not let the video play."));
  return moving(video, onFrame, onProblem, close);
}

async function camera(wanted, parent, onFrame, onProblem) {
  if (!navigator.mediaDevices) throw new Error("The camera needs a page that is served over HTTPS, or from localhost.");
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { ...wanted, width: { ideal: 960 } } })
    .catch((error) => {
      throw new Error(CAMERA_PROBLEMS[error.name] ?? `The camera cannot start: ${error.message}`);
    });
  const [track] = stream.getVideoTracks();
  track.onended = () => onProblem("The camera stopped.");
  return played({ srcObject: stream }, parent, onFrame, onProblem, () => track.stop());
}

/** Throws an error whose message is for the user. `onProblem` gets such messages later on. */
export async function openSource(source, parent, onFrame, onProblem) {
  if (source.camera) return camera(source.camera, parent, onFrame, onProblem);
  if (source instanceof MediaStream) return played({ srcObject: source }, parent, onFrame, onProblem, () => {});
  if (source instanceof HTMLVideoElement) return moving(source, onFrame, onProblem);
  if (source instanceof HTMLImageElement) await source.decode().catch(() => {});
  const isFile = source instanceof Blob;
  if (!isFile && typeof source !== "string" && !(source instanceof URL)) return still(source);

  const src = isFile ? URL.createObjectURL(source) : String(source),
    release = () => isFile && URL.revokeObjectURL(src);
  const image = Object.assign(new Image(), { crossOrigin: "anonymous", src });
  await new Promise((settle) => (image.onload = image.onerror = settle));
  if (image.naturalWidth) return still(image).finally(release);
  const video = await played({ src }, parent, onFrame, onProblem, release);
  const name = isFile ? source.name : src.startsWith("data:") ? "" : src;
  if (!video)
    throw new Error(
      `The source${name ? ` "${name}"` : ""} is missing, or is no photo or video that this browser can read.`,
    );
  return video;
}
