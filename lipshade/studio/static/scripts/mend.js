// The brush and the eraser. A stroke is drawn here as ink until the server has painted with it.

import { $, percent, setPressed, shareOf } from "./dom.js";
import { isCurrent } from "./scenes.js";
import { isMending } from "./stage.js";
import { state, update, watch } from "./state.js";

let stroke = null; // the one being drawn

const ownStrokes = (strokes = state.strokes) => strokes[state.chosen[0]] ?? [];
const setStrokes = strokes => update({ strokes: { ...state.strokes, [state.chosen[0]]: strokes } });
const undo = () => setStrokes(ownStrokes().slice(0, -1));
const frameSize = ({ left, top, right, bottom }) => [right - left, bottom - top];
const radius = () => $("size").valueAsNumber * Math.max(...frameSize(state.scene.frame));

/** In the photo's pixels. */
function pointOf(event) {
  const { frame } = state.scene, [x, y] = shareOf($("ink"), event), [width, height] = frameSize(frame);
  return [frame.left + x * width, frame.top + y * height].map(value => Math.round(100 * value) / 100);
}

function drawInk() {
  const ink = $("ink"), { frame, strokes: painted } = state.scene, context = ink.getContext("2d");
  const scale = ink.clientWidth / frameSize(frame)[0];
  Object.assign(ink, { width: ink.clientWidth, height: ink.clientHeight });
  context.setTransform(scale, 0, 0, scale, -scale * frame.left, -scale * frame.top);
  context.lineCap = context.lineJoin = "round";
  const waiting = ownStrokes().filter(own => !ownStrokes(painted).includes(own));
  for (const { erases, radius, points } of stroke ? [...waiting, stroke] : waiting) {
    Object.assign(context, { lineWidth: 2 * radius, strokeStyle: erases ? "#fff" : state.look.lipstick.color ?? "#888" });
    context.beginPath();
    context.moveTo(points[0][0] + 0.01, points[0][1]); // a tap is drawn only if its line has a length
    for (const point of points) context.lineTo(...point);
    context.stroke();
  }
}

function moveTip(event) {
  const [x, y] = shareOf($("ink"), event), width = percent(2 * radius() / frameSize(state.scene.frame)[0]);
  Object.assign($("tip").style, { left: percent(x), top: percent(y), width });
  $("tip").hidden = false;
}

export function startMend() {
  const ink = $("ink");
  ink.onpointerdown = event => {
    if (event.button || !event.isPrimary) return;
    ink.setPointerCapture(event.pointerId);
    stroke = { erases: $("eraser").checked, radius: radius(), points: [pointOf(event)] };
    drawInk();
  };
  ink.onpointermove = event => {
    if (!event.isPrimary) return;
    moveTip(event);
    if (!stroke) return;
    stroke.points.push(pointOf(event));
    drawInk();
  };
  ink.onpointerup = ink.onpointercancel = ({ type, isPrimary }) => {
    if (!stroke || !isPrimary) return;
    const drawn = stroke;
    stroke = null;
    if (type === "pointerup") setStrokes([...ownStrokes(), drawn]);
    else drawInk();
  };
  ink.onpointerleave = () => ($("tip").hidden = true);
  $("undo").onclick = undo;
  $("unmend").onclick = () => setStrokes([]);
  $("show-matte").onclick = () => update({ showMatte: !state.showMatte });
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
    if (key === "z" && (ctrlKey || metaKey) && isMending() && !target.matches("[type=text], [type=number], [type=search]")) undo();
  });
  watch(["scene", "mode", "camera", "photo", "strokes", "chosen", "showMatte"], ({ scene, showMatte }) => {
    $("mend-tools").hidden = !isMending();
    $("undo").disabled = $("unmend").disabled = !ownStrokes().length;
    setPressed($("show-matte"), showMatte);
    ink.hidden = !isMending() || !isCurrent(scene);
    if (ink.hidden) [stroke, $("tip").hidden] = [null, true];
    else drawInk();
  });
}
