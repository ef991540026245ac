// What survives a reload. It is kept for this tab alone, and holds no picture: only the key of the server's copy.

import { state, watch } from "./state.js";

const KEPT = ["look", "pinned", "copied", "photo", "chosen", "strokes", "mode", "split", "tab", "catalog"];
const place = key => location.pathname + key; // the path differs each time that the studio is started

export function recall() {
  try {
    const stored = KEPT.map(key => [key, JSON.parse(sessionStorage.getItem(place(key)))]);
    return Object.fromEntries(stored.filter(([, value]) => value !== null));
  } catch {
    return {}; // the browser allows no storage
  }
}

export function startMemory() {
  for (const key of KEPT) {
    watch([key], () => {
      try {
        sessionStorage.setItem(place(key), JSON.stringify((key === "catalog" ? state.catalog?.key : state[key]) ?? null));
      } catch {
        // Without storage, or once it is full, the page still works.
      }
    });
  }
}
