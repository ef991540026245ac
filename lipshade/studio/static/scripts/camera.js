// Turning the camera on and off, and taking a picture. There is one stream at most, and it lives as long as its job.

import { $, element } from "./dom.js";
import { Lane } from "./jobs.js";
import { reflect } from "./mirror.js";
import { say, showWork } from "./notices.js";
import { openPhoto, photoLane } from "./photo.js";
import { state, update, watch } from "./state.js";

const lane = new Lane(), video = element("video", { muted: true, playsInline: true });

export function stopCamera() {
  lane.cancel();
  video.srcObject?.getTracks().forEach(track => track.stop());
  video.srcObject = null;
  if (state.camera !== "off") update({ camera: "off", scene: null });
}

function fail(message) {
  stopCamera();
  say(lane, message);
}

async function film(signal) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1920 } }).catch(() => {
    throw new Error("the camera cannot be used; check that one is connected, and allow it for this page");
  });
  if (signal.aborted) return stream.getTracks().forEach(track => track.stop()); // cancelled while the browser asked
  stream.getVideoTracks()[0].onended = () => fail("the camera has stopped; check that it is connected");
  video.srcObject = stream;
  await video.play();
  await reflect(video, signal, scene => {
    update({ camera: "live", scene });
    showWork(lane, scene.lips ? "" : "Looking for your lips");
  });
}

function useCamera() {
  if (state.camera !== "off") return;
  photoLane.cancel();
  update({ camera: "starting", scene: null });
  lane.run("Starting the camera", signal => film(signal).catch(error => signal.aborted || fail(error.message)));
}

/** The picture is as the camera sees it, not mirrored, and at the camera's full size. */
export function takePicture() {
  const still = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  still.getContext("2d").drawImage(video, 0, 0);
  stopCamera();
  openPhoto("Opening the picture", async () => new File([await still.convertToBlob({ type: "image/jpeg", quality: 1 })], "camera.jpg"));
}

export function startCamera() {
  $("camera").onclick = useCamera;
  $("take").onclick = takePicture;
  $("cancel").onclick = stopCamera;
  addEventListener("keydown", ({ key }) => void (key === "Escape" && state.camera !== "off" && stopCamera()));
  addEventListener("pagehide", stopCamera);
  watch(["camera"], ({ camera }) => {
    $("camera").disabled = camera !== "off";
    $("camera-tools").hidden = camera === "off";
    $("take").disabled = camera !== "live";
  });
}
