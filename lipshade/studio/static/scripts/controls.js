// A control for each of a lipstick's attributes, which the server lists.

import { $, capitalised, element } from "./dom.js";
import { adjust, lookLane, presetOf, sameLipstick, wear } from "./look.js";
import { state, watch } from "./state.js";
import { TypedField } from "./typing.js";

const LABELS = { color: "Colour", center: "Centre" };
const HINTS = {
  color: "Hex, a CSS name, or rgb(). With none, the lipstick is a clear coat",
  liner: "The colour of the outline",
  center: "The colour in the middle of an ombré",
  opacity: "How far the lips move from their own colour to the shade",
  roughness: "From a wet shine at 0 to matte at 1",
  metallic: "How much the highlights take the shade's colour",
  coat: "A clear gloss on top",
  shimmer: "Glittering flakes",
  tint: "The share of the colour that is dye, which darkens and never covers",
};
const labelOf = name => LABELS[name] ?? capitalised(name);
const row = (name, ...controls) =>
  element("div", { className: "field", title: HINTS[name] ?? "" }, element("label", { htmlFor: name }, labelOf(name)), ...controls);

function scalarRow(name) {
  const range = { min: 0, max: 1, step: 0.01 };
  const slider = element("input", { type: "range", id: name, ...range });
  const number = element("input", { type: "number", id: `${name}-number`, ariaLabel: `${labelOf(name)} as a number`, ...range });
  const typed = new TypedField(number, name, {
    given: () => (number.value === "" ? "" : number.valueAsNumber),
    isPlain: value => value !== "" && value >= 0 && value <= 1,
    apply: value => adjust(name, value),
  });
  slider.oninput = () => {
    typed.drop();
    adjust(name, slider.valueAsNumber);
  };
  watch(["look"], ({ look }) => typed.show((slider.value = look.lipstick[name])));
  return row(name, slider, number);
}

function colorRow(name) {
  const none = name === "color" ? "Clear" : "None";
  const picker = element("input", { type: "color", id: `${name}-picker`, value: "#6e1423", ariaLabel: `Pick the ${labelOf(name).toLowerCase()}` });
  const text = element("input", { type: "text", id: name, placeholder: none.toLowerCase(), spellcheck: false, autocapitalize: "off", autocomplete: "off" });
  const typed = new TypedField(text, name, {
    given: () => text.value.trim() || null,
    isPlain: value => /^#[0-9a-f]{6}$/.test(value),
    apply: value => adjust(name, value),
  });
  const set = value => {
    lookLane.cancel();
    typed.drop();
    adjust(name, value);
  };
  const remove = element("button", { id: `${name}-none`, ariaLabel: `${none}: no ${labelOf(name).toLowerCase()}`, onclick: () => set(null) }, none);
  picker.oninput = () => set(picker.value);
  // Picking the colour that it already holds would fire no event.
  picker.onclick = () => void (state.look.lipstick[name] || set(picker.value));
  watch(["look"], ({ look: { lipstick: { [name]: color } } }) => {
    if (color) picker.value = color;
    picker.classList.toggle("none", !color);
    remove.disabled = !color;
    typed.show(color);
  });
  return row(name, element("div", { className: "color" }, picker, text), remove);
}

export function startControls() {
  const { finishes, colors: [color, ...otherColors], scalars } = state.library;
  $("finish").append(...finishes.map(({ name }) => new Option(name)));
  $("fields").prepend(colorRow(color));
  $("fields").append(...[...new Set(["opacity", ...scalars])].map(scalarRow), ...otherColors.map(colorRow));
  $("fields").addEventListener("input", () => lookLane.cancel());
  $("finish").oninput = () => adjust("finish", $("finish").value);
  $("preset").onclick = () => {
    const { look } = state;
    wear({ ...look, lipstick: { ...look.lipstick, ...presetOf(look.lipstick) }, ownOpacity: false });
  };
  watch(["look"], ({ look: { lipstick, ownOpacity } }) => {
    $("finish").value = lipstick.finish;
    $("preset").disabled = !ownOpacity && sameLipstick(presetOf(lipstick), lipstick);
  });
}
