// Small helpers for the page's elements.

export const $ = id => document.getElementById(id);

/** A new element. Strings among `children` stay text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const capitalised = text => text[0].toUpperCase() + text.slice(1);
export const percent = share => `${100 * share}%`;
export const clamped = share => Math.min(Math.max(share, 0), 1);
export const setPressed = (button, pressed) => button.setAttribute("aria-pressed", pressed);

/** Where a pointer is within an element, as shares of its width and height. */
export function shareOf(target, { clientX, clientY }) {
  const { left, top, width, height } = target.getBoundingClientRect();
  return [clamped((clientX - left) / width), clamped((clientY - top) / height)];
}

export function onFile(id, use) {
  $(id).onchange = () => {
    const [file] = $(id).files;
    $(id).value = ""; // so that the same file can be chosen again
    if (file) use(file);
  };
}
