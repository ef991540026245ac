// The two networks, as Python's `tiny.face_pass` and `tiny.mouth_pass` run them.
// A place is the seven numbers of the mouth pass's input of that name.
import * as ort from "./runtime.js";
import { FACE_HEIGHT, HEAD_SPAN, INPUTS, LIPS_STRIDE, MOUTH_DROP, MOUTH_SPAN, POSSIBLE, SIZE } from "./settings.js";

ort.env.logLevel = "fatal";
ort.env.wasm.numThreads = 1; // more would need the page to be cross-origin isolated
ort.env.wasm.wasmPaths = { wasm: new URL("runtime.wasm", import.meta.url).href };

const CELLS = SIZE / LIPS_STRIDE;
const headOf = ([x, y, side, roll]) => ({ x, y, side, roll });
const mouthOf = ([, , , roll, x, y, side]) => ({ x, y, side, roll });

export const faceHeight = (place) => place[2] / HEAD_SPAN;

export function closeUp(place) {
  const { x, y, roll } = headOf(place),
    side = (faceHeight(place) * SIZE) / FACE_HEIGHT,
    upright = Math.abs(roll) < 0.5;
  if (upright && Math.abs(side / SIZE - 1) < 0.25)
    // pixel for pixel, which spares two resamplings
    return { x: Math.floor(x) + 0.5, y: Math.floor(y) + 0.5, side: SIZE, roll: 0 };
  return { x, y, side, roll: upright ? 0 : roll };
}

class Pass {
  static async open(file) {
    return Object.assign(new this(), { session: await ort.InferenceSession.create(file, { logSeverityLevel: 4 }) });
  }

  close() {
    return this.session.release();
  }

  /** Inputs that are not given are zeros. */
  async run(given) {
    const inputs = this.session.inputNames.map((name) => {
      const shape = this.shapes[name],
        zeros = () => new Float32Array(shape.reduce((a, b) => a * b));
      return [name, new ort.Tensor(given[name] ?? zeros(), [1, ...shape])];
    });
    const outputs = await this.session.run(Object.fromEntries(inputs));
    return Object.fromEntries(Object.entries(outputs).map(([name, tensor]) => [name, tensor.data]));
  }

  /** Throws if the file is not this kind of network. */
  async tryOut() {
    const outputs = await this.run({});
    if (!this.needed.every((name) => outputs[name])) throw new Error("an output is missing");
  }
}

export class MouthPass extends Pass {
  shapes = INPUTS;
  needed = ["layer", "lips", "face", "moved", "next_place", "next_memory"];

  async read(picture, place, lipstick, memory) {
    const [headSize, size] = [INPUTS.head, INPUTS.mouth].map(([, rows, columns]) => [columns, rows]);
    const window = mouthOf(place),
      mouth = picture.crop(window, size),
      head = picture.crop(headOf(place), headSize);
    const { layer, lips, face, moved, ...next } = await this.run({ head, mouth, place, lipstick, memory });
    const painting = { layer, window, size, crop: mouth };
    return {
      place,
      painting,
      lips: lips[0],
      face: face[0],
      moved: moved[0],
      closer: next.next_place,
      memory: next.next_memory,
    };
  }
}

export class FacePass extends Pass {
  shapes = { photo: [3, SIZE, SIZE], lipstick: [5] };
  needed = ["residual"];

  async paint(picture, place) {
    const window = closeUp(place),
      size = [SIZE, SIZE];
    const crop = picture.crop(window, size);
    return { layer: (await this.run({ photo: crop })).residual, window, size, crop };
  }

  /** Each patch of likely lips in an upright window: its place, and its area by how sure the network is. */
  async guesses(picture, window) {
    const { lips, size } = await this.run({ photo: picture.crop(window, [SIZE, SIZE]) });
    const open = new Set([...lips.keys()].filter((n) => lips[n] > POSSIBLE)),
      guesses = [];
    for (const first of open) {
      const patch = [first];
      open.delete(first);
      for (const cell of patch)
        // the lips of an open mouth may not touch, so a patch reaches across small gaps
        for (let x = Math.max(-3, -(cell % CELLS)); x <= 3 && (cell % CELLS) + x < CELLS; x++)
          for (let y = -5; y <= 5; y++) if (open.delete(cell + y * CELLS + x)) patch.push(cell + y * CELLS + x);
      const middle = (cells) => ((Math.min(...cells) + Math.max(...cells) + 1) / 2 / CELLS - 0.5) * window.side;
      const total = (value) => patch.reduce((sum, n) => sum + value(n), 0);
      const x = window.x + middle(patch.map((n) => n % CELLS)),
        y = window.y + middle(patch.map((n) => Math.floor(n / CELLS)));
      const height = (Math.min(Math.max(total((n) => size[n]) / patch.length, 16), 2 * SIZE) * window.side) / SIZE;
      const place = Float32Array.of(x, y - MOUTH_DROP * height, HEAD_SPAN * height, 0, x, y, MOUTH_SPAN * height);
      guesses.push({ place, area: total((n) => lips[n] ** 4) * (window.side / CELLS) ** 2 });
    }
    return guesses;
  }
}
