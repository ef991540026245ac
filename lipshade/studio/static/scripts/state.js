// All that the page's parts share. A value is replaced, never changed in place, so that watchers can tell.

export const state = {
  /** From the server: the finishes' presets, and the attributes' names. */
  library: null,
  /** `lipstick`; the `product` that it came from, if any; and `ownOpacity`, true once the user has set that. */
  look: null,
  /** The looks that are kept for comparison. */
  pinned: [],
  /** The lipstick that was last copied from a photo. */
  copied: null,
  /** `key`, `name`, and `shades`, each with a `title`, `sku` and `lipstick`. */
  catalog: null,
  /** `key`, `name`, and `frame`, its bounds in pixels. */
  photo: null,
  /** The bounds of each face's `head` and `closeUp`. */
  faces: [],
  /** The numbers of the faces that wear the lipstick. Close-ups show the first. */
  chosen: [0],
  /** The brush's and the eraser's, by face. */
  strokes: {},
  /** "whole", "close", "compare" or "mend". */
  mode: "whole",
  showMatte: false,
  /** Where the line between before and after is, as a share of the picture's width; null without a line. */
  split: null,
  /** "off", "starting" or "live". */
  camera: "off",
  tab: null,
  /** What is on the stage; see scenes.js. */
  scene: null,
};

const watchers = [];

export function update(changes) {
  const changed = Object.keys(changes).filter(key => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some(key => changed.includes(key))) react(state);
}

/** Calls `react` now, and whenever one of `keys` changes. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react(state);
}
