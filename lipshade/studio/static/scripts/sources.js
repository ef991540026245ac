// Where a photo comes from, besides the camera: the file picker, a drop, or the example.

import { ask } from "./api.js";
import { stopCamera } from "./camera.js";
import { $, onFile } from "./dom.js";
import { openPhoto } from "./photo.js";

function openFile(file) {
  stopCamera();
  openPhoto(`Opening ${file.name}`, () => file);
}

export function startSources() {
  onFile("photo", openFile);
  $("example").onclick = () => openPhoto("Opening the example", async signal => new File([await (await ask("example", { signal })).blob()], "example.jpg"));
  document.addEventListener("dragover", event => event.preventDefault());
  document.addEventListener("drop", event => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });
}
