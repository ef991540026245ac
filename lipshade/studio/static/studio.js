const $ = id => document.getElementById(id);
const MOST_SHADES_LISTED = 200;
let finishes = [], shades = [], lipstick, sitter, uploads = 0;

function say(text) {
  $("message").hidden = !text;
  $("message").textContent = text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "";
}

async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Error("the studio does not answer; start it again with lipshade studio");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

const send = async (path, file) => (await ask(`${path}?name=${encodeURIComponent(file.name)}`, file)).json();
const picture = async (path, body) => createImageBitmap(await (await ask(path, body)).blob());

/** Wraps a handler, so that whatever goes wrong is shown in words. */
const told = handler => async (...values) => {
  say("");
  try { await handler(...values); } catch (error) { say(error.message); }
};

/** Runs one call at a time, and once more if asked meanwhile, so that a dragged slider builds no queue. */
function latest(work) {
  let running = false, stale = false;
  return async () => {
    stale = true;
    if (running) return;
    running = true;
    try { while (stale) { stale = false; await work(); } } finally { running = false; }
  };
}

function draw() {
  if (!sitter) return;
  const { photo, mouth, box } = sitter, view = $("view"), context = view.getContext("2d");
  const width = box.right - box.left, height = box.bottom - box.top, margin = 0.35 * width;
  const part = $("zoom").checked
    ? { x: Math.round(box.left - margin), y: Math.round(box.top - margin), width: width + 2 * margin, height: height + 2 * margin }
    : { x: 0, y: 0, width: photo.width, height: photo.height };
  [view.width, view.height] = [part.width, part.height];
  context.translate(-part.x, -part.y);
  context.drawImage(photo, 0, 0);
  const after = Math.round(width * $("split").value);
  if (!mouth || !after) return;
  context.clearRect(box.right - after, box.top, after, height);
  context.drawImage(mouth, width - after, 0, after, height, box.right - after, box.top, after, height);
  context.fillStyle = "#fffc";
  if (after < width) context.fillRect(box.right - after, part.y, Math.max(1, part.width / 600), part.height);
}

const paintMouth = latest(async () => {
  const shown = sitter;
  if (!shown) return;
  shown.mouth = await picture(`photos/${shown.key}/mouth`, JSON.stringify(lipstick));
  draw();
  $("view").dispatchEvent(new Event("painted"));
});

const paintSwatch = latest(async () => {
  const smear = await picture("swatch", JSON.stringify(lipstick)), context = $("swatch").getContext("2d");
  context.clearRect(0, 0, smear.width, smear.height);
  context.drawImage(smear, 0, 0);
});

async function wear(changes) {
  lipstick = { ...lipstick, ...changes };
  for (const name of ["color", "finish", "opacity", "roughness"]) $(name).value = lipstick[name];
  $("hex").value = lipstick.color;
  await Promise.all([paintMouth(), paintSwatch()]);
}

async function open(file) {
  const number = ++uploads, { key, box } = await send("photos", file), photo = await picture(`photos/${key}`);
  if (number !== uploads) return;
  sitter = { key, box, photo, name: file.name.replace(/\.[^.]*$/, "") };
  stopCamera();
  $("empty").hidden = true;
  $("view").hidden = $("save-picture").disabled = false;
  await paintMouth();
}

function stopCamera() {
  $("video").srcObject?.getTracks().forEach(track => track.stop());
  Object.assign($("video"), { srcObject: null, hidden: true });
  $("camera").textContent = "Use the camera";
}

async function useCamera() {
  const video = $("video");
  if (!video.srcObject) {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 1920 } }).catch(() => {
      throw new Error("the camera cannot be used; check that one is connected, and allow it for this page");
    });
    await video.play();
    video.hidden = false;
    $("camera").textContent = "Take the picture";
    return;
  }
  const still = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  still.getContext("2d").drawImage(video, 0, 0);
  stopCamera();
  await open(new File([await still.convertToBlob()], "camera.png"));
}

function listShades() {
  const words = $("filter").value.toLowerCase().split(/\s+/);
  const matches = shades.filter(({ title, lipstick }) => words.every(word => `${title} ${lipstick.finish}`.toLowerCase().includes(word)));
  $("shades").replaceChildren(...matches.slice(0, MOST_SHADES_LISTED).map(shade => {
    const button = document.createElement("button"), dot = document.createElement("i");
    dot.style.background = shade.lipstick.color;
    button.append(dot, shade.title);
    button.onclick = told(() => wear(shade.lipstick));
    return button;
  }));
  if (matches.length > MOST_SHADES_LISTED) $("shades").append(`Type to search the other ${matches.length - MOST_SHADES_LISTED}.`);
}

function offer(catalog) {
  shades = catalog.shades;
  $("filter").hidden = $("shades").hidden = false;
  listShades();
  if (catalog.problems.length) say(`rows left out: ${catalog.problems.length}. The first is ${catalog.problems[0]}`);
}

async function download(path, name) {
  const file = await (await ask(path, JSON.stringify(lipstick))).blob(), href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${name}.${file.type.split("/")[1].replace("jpeg", "jpg")}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function onFile(id, use) {
  $(id).onchange = told(async () => {
    const [file] = $(id).files;
    $(id).value = "";
    if (file) await use(file);
  });
}

onFile("photo", open);
onFile("like", async file => wear(await send("fit", file)));
onFile("catalog", async file => offer(await send("catalog", file)));
document.ondragover = event => event.preventDefault();
document.ondrop = told(event => {
  event.preventDefault();
  return event.dataTransfer.files.length && open(event.dataTransfer.files[0]);
});
$("example").onclick = told(async () => open(new File([await (await ask("example")).blob()], "example.jpg")));
$("camera").onclick = told(useCamera);
$("split").oninput = $("zoom").oninput = draw;
$("filter").oninput = listShades;
$("color").oninput = told(() => wear({ color: $("color").value }));
$("hex").onchange = told(async () => {
  const { color } = await (await ask("lipstick", JSON.stringify({ color: $("hex").value }))).json();
  await wear({ color });
});
$("finish").onchange = told(() => wear({ ...finishes[$("finish").selectedIndex], color: lipstick.color }));
for (const name of ["opacity", "roughness"]) $(name).oninput = told(() => wear({ [name]: $(name).valueAsNumber }));
$("save-picture").onclick = told(() => download(`photos/${sitter.key}/result`, `${sitter.name}-lipshade`));
$("save-lipstick").onclick = told(() => download("lipstick", "lipstick"));

told(async () => {
  const start = await (await ask("start")).json();
  finishes = start.finishes;
  $("finish").append(...finishes.map(({ finish }) => new Option(finish)));
  await wear({ ...finishes.find(({ finish }) => finish === "cream"), color: $("color").value });
  if (start.catalog) offer(start.catalog);
})();
