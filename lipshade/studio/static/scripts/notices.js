// The sign of work, and messages. Each belongs to an owner, so that one job's cannot replace another's.

import { $, capitalised, element } from "./dom.js";

const working = new Map(), messages = new Map();

/** Says what `owner` is doing, or with no `text` that it has finished. */
export function showWork(owner, text) {
  if (!working.delete(owner) && !text) return;
  if (text) working.set(owner, text);
  $("busy").hidden = !working.size;
  $("busy").textContent = working.size ? `${[...working.values()].at(-1)}…` : "";
}

/** Shows `owner`'s message, or with no `text` takes it away. */
export function say(owner, text) {
  messages.get(owner)?.remove();
  messages.delete(owner);
  if (!text) return;
  const sentence = capitalised(text) + (/[.?]$/.test(text) ? "" : ".");
  for (const [other, shown] of messages) if (shown.textContent === sentence) say(other);
  const close = element("button", { ariaLabel: "Close this message", onclick: () => say(owner) });
  messages.set(owner, $("messages").appendChild(element("p", {}, sentence, close)));
}
