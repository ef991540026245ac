// <lipshade-try-on>: lipstick on a photo, a video or the camera. The work is done in worker.js, on this device.
import { ATTRIBUTES, lipstickOf } from "./lipstick.js";
import { lookBytes } from "./looks.js";
import { openSource } from "./sources.js";

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host { display: inline-block; position: relative; max-width: 100%; min-width: 16em; min-height: 3em; }
  :host([hidden]) { display: none; }
  :host([mirror]) canvas { transform: scaleX(-1); }
  canvas { display: block; width: 100%; height: 100%; max-height: inherit; object-fit: contain; }
  video { position: absolute; top: 0; width: 1px; height: 1px; opacity: 0; pointer-events: none; }
  p { position: absolute; inset: auto 0 0; margin: 0; padding: .5em .8em; color: #fff; background: #000b; }
  p:empty { padding: 0; }
`);
const PATIENCE = 1000; // milliseconds for which a video may show no lips before that is said

export class TryOn extends HTMLElement {
  static observedAttributes = ["src", "camera", "look", ...ATTRIBUTES];

  #canvas = Object.assign(document.createElement("canvas"), { width: 0, height: 0, role: "img", part: "picture" });
  #message = Object.assign(document.createElement("p"), { role: "status", part: "message" });
  #worker = null;
  #given = { source: null, look: null }; // as properties, which outrank the attributes
  #source = null;
  #look = null; // its bytes, format and name
  #turns = { source: 0, look: 0, picture: 0 }; // what was asked for last, so that a slower, earlier answer is dropped
  #loading = new Set();
  #problems = { worker: "", source: "", look: "", frame: "" };
  #lookSent = 0;
  #busy = false;
  #stale = false;
  #lastPainted = 0;
  #status = { state: "waiting", message: "" };

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLE];
    root.append(this.#canvas, this.#message);
    this.#canvas.ariaLabel = "The picture, with the lipstick on";
  }

  /** Holds the picture at its full size. */
  get canvas() {
    return this.#canvas;
  }
  /** The video element that is playing, or null. */
  get video() {
    return this.#source?.video ?? null;
  }
  /** `state` is "waiting", "loading", "painted", "no-lips" or "error". */
  get status() {
    return this.#status;
  }

  /** A File or Blob, a MediaStream, a video or image element, a canvas, an ImageBitmap or a URL. */
  get source() {
    return this.#given.source;
  }
  set source(value) {
    this.#given.source = value;
    this.#openSource();
  }

  /** A File or Blob, or a URL. Setting it again reads it again. */
  get look() {
    return this.#given.look ?? this.getAttribute("look");
  }
  set look(value) {
    this.#given.look = value || null;
    if (!value && this.hasAttribute("look")) this.removeAttribute("look");
    else this.#openLook();
  }

  connectedCallback() {
    // Properties that were set before this class was defined hide its own.
    for (const name of ["source", "look", ...ATTRIBUTES]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
    if (this.#worker) return;
    [this.#busy, this.#lookSent, this.#problems.worker] = [false, 0, ""];
    try {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      this.#worker.onmessage = ({ data }) => this.#show(data);
      this.#worker.onerror = () => this.#failToStart();
    } catch {
      return this.#failToStart();
    }
    this.#openLook();
    this.#openSource();
  }

  disconnectedCallback() {
    this.#worker?.terminate();
    this.#worker = null;
    this.#closeSource();
  }

  attributeChangedCallback(name) {
    if (name === "look") ((this.#given.look = null), this.#openLook());
    else if (name === "src" || name === "camera") this.source = null;
    else this.#changed();
  }

  #failToStart() {
    this.#problems.worker = "The try-on cannot start. Serve its whole folder from the same origin as the page.";
    this.#report();
  }

  #closeSource() {
    this.#source?.close();
    this.#source = null;
    this.#turns.source++;
  }

  async #openSource() {
    if (!this.#worker) return;
    this.#closeSource();
    this.#canvas.getContext("bitmaprenderer").transferFromImageBitmap(null);
    this.#canvas.width = this.#canvas.height = 0;
    this.#problems.frame = "";
    const camera = this.hasAttribute("camera") && { facingMode: this.getAttribute("camera") || "user" };
    const wanted = this.#given.source ?? (camera ? { camera } : this.getAttribute("src"));
    const fail = (message) => ((this.#problems.source = message), this.#report());
    const open = () => (wanted ? openSource(wanted, this.shadowRoot, () => this.#draw(), fail) : null);
    await this.#load(
      "source",
      open,
      (source) => (this.#source = source),
      (source) => source?.close(),
    );
  }

  async #openLook() {
    if (!this.#worker) return;
    const wanted = this.look;
    this.#look = null;
    await this.#load(
      "look",
      () => wanted && lookBytes(wanted),
      (look) => (this.#look = look),
    );
  }

  async #load(name, open, keep, drop = () => {}) {
    const turn = ++this.#turns[name];
    this.#problems[name] = "";
    this.#loading.add(name);
    this.#changed();
    let opened = null,
      problem = "";
    try {
      opened = await open();
    } catch (error) {
      problem = error.message;
    }
    if (turn !== this.#turns[name]) return drop(opened);
    keep(opened);
    this.#problems[name] = problem;
    this.#loading.delete(name);
    this.#lastPainted = performance.now();
    this.#changed();
  }

  /** The lipstick's numbers; null with a look, or if nothing is to be painted. */
  #lipstick() {
    try {
      return { numbers: this.look ? null : lipstickOf((name) => this.getAttribute(name)), problem: "" };
    } catch (error) {
      return { numbers: null, problem: error.message };
    }
  }

  #changed() {
    this.#turns.picture++;
    this.#report();
    this.#draw();
  }

  /** One frame is at the worker at a time. Those that come meanwhile are skipped, so the picture never lags. */
  async #draw() {
    const [source, worker] = [this.#source, this.#worker];
    this.#stale = this.#busy;
    if (this.#busy || !source || !worker) return;
    this.#busy = true;
    const frame = await source.frame().catch(() => null);
    // A video has no frame while it loads, and a paused one does not say when it has one.
    if (!frame) await new Promise((later) => setTimeout(later, 100));
    if (worker !== this.#worker) return frame?.close();
    if (!frame || source !== this.#source) {
      frame?.close();
      this.#stale = true;
      return this.#next();
    }
    const job = { frame, turns: { ...this.#turns }, live: Boolean(source.video), lipstick: this.#lipstick().numbers };
    if (this.#look && !this.#problems.look) {
      job.look = this.#lookSent === this.#turns.look ? {} : this.#look;
      this.#lookSent = this.#turns.look;
    }
    try {
      worker.postMessage(job, [frame]);
    } catch {
      frame.close();
      [this.#busy, this.#lookSent] = [false, 0];
      this.#problems.source = "The source is from another origin, and the browser does not let the page read it.";
      this.#report();
    }
  }

  #next() {
    this.#busy = false;
    if (this.#stale) this.#draw();
  }

  #show({ picture, turns, painted, milliseconds, problem }) {
    const current = (name) => turns[name] === this.#turns[name];
    if (problem && current(problem.of === "look" ? "look" : "source")) this.#problems[problem.of] = problem.message;
    if (picture && current("source") && current("look")) {
      const { width, height } = picture;
      if (width !== this.#canvas.width || height !== this.#canvas.height)
        Object.assign(this.#canvas, { width, height });
      this.#canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
      if (problem?.of !== "frame") this.#problems.frame = "";
      if (painted) this.#lastPainted = performance.now();
      if (current("picture")) this.#report(painted ? "painted" : "no-lips");
      this.dispatchEvent(new CustomEvent("frame", { detail: { painted, milliseconds } }));
    } else {
      picture?.close();
      if (problem) this.#report();
    }
    this.#next();
  }

  /** A problem outranks all else, and stays until what caused it is replaced. */
  #report(outcome = "loading") {
    const lipstick = this.#lipstick();
    const problem = [...Object.values(this.#problems), lipstick.problem].find(Boolean);
    let [state, message] = [outcome, ""];
    if (problem) [state, message] = ["error", problem];
    else if (this.#loading.size) state = "loading";
    else if (!this.#source || !(this.look || lipstick.numbers)) state = "waiting";
    else if (state === "no-lips" && !this.video) message = "No lips found. Use an upright photo in which they show.";
    else if (state === "no-lips" && performance.now() - this.#lastPainted > PATIENCE) message = "No lips in view.";
    if (state === this.#status.state && message === this.#status.message) return;
    this.#status = Object.freeze({ state, message });
    this.#message.textContent = message;
    this.dispatchEvent(new CustomEvent("status", { detail: this.#status }));
  }
}

for (const name of ATTRIBUTES)
  Object.defineProperty(TryOn.prototype, name, {
    get() {
      return this.getAttribute(name);
    },
    set(value) {
      value == null ? this.removeAttribute(name) : this.setAttribute(name, value);
    },
  });

if (!customElements.get("lipshade-try-on")) customElements.define("lipshade-try-on", TryOn);
