// The sample page's controls. An app needs only try-on.js.
import "./try-on.js";
import { FINISHES } from "./settings.js";

const $ = (id) => document.getElementById(id),
  view = $("view");
const WORDS = {
  waiting: "Choose a photo or video, or start the camera. It stays on this device.",
  loading: "Working…",
  painted: "Painted.",
};

function onFile(id, use) {
  $(`choose-${id}`).onclick = () => $(id).click();
  $(id).onchange = () => {
    if ($(id).files.length) use($(id).files[0]);
    $(id).value = ""; // or the same name, chosen again, would fire no event
  };
}

function useCamera(on) {
  view.toggleAttribute("camera", on);
  view.toggleAttribute("mirror", on);
  $("camera").textContent = on ? "Stop the camera" : "Start the camera";
}

function useLook(file) {
  view.look = file;
  $("lipstick").disabled = Boolean(file);
  Object.assign($("no-look"), { hidden: !file, textContent: `Remove ${file?.name}` });
}

function useLipstick() {
  for (const name of ["color", "finish", "opacity"]) view[name] = $(name).value;
}

$("finish").append(...Object.keys(FINISHES).map((name) => new Option(name, name, false, name === "cream")));
$("finish").oninput = () => ($("opacity").value = FINISHES[$("finish").value].opacity);
$("finish").oninput();
$("lipstick").addEventListener("input", useLipstick);
useLipstick();
onFile("source", (file) => (useCamera(false), (view.source = file)));
onFile("look", useLook);
$("no-look").onclick = () => useLook(null);
$("camera").onclick = () => useCamera(!view.hasAttribute("camera"));

const say = () => ($("status").textContent = WORDS[view.status.state] ?? "Not painted.");
view.addEventListener("status", say);
say();
