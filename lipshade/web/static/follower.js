// Follows one mouth from frame to frame, and searches again when it is lost.
import { closedIn, search } from "./search.js";
import { LEAST_LIPS, NO_FACE, STEPS } from "./settings.js";

const KEPT_FACE = 0.4; // a face that is being followed needs less than a new one
const KEPT_LIPS = LEAST_LIPS / 4;
const JUMP = 0.07; // of the head's window; after a larger move the frame is read again
const HIDDEN_FOR = 15; // frames without lips, after which other faces are looked for too

export class Follower {
  #finder;
  #place = null;
  #memory = null;
  #framesWithout = 0;

  constructor(finder) {
    this.#finder = finder;
  }

  /** The mouth pass's reading of this frame, or null. Its lips may be `hidden`. A photo is read alike each time. */
  async next(picture, pass, lipstick, live) {
    const read = (place, memory) => pass.read(picture, place, lipstick, memory);
    // A mouth that was just lost is sought everywhere. After that each frame has one look, so the video stays fluid.
    const find = () => search(picture, this.#finder, read, this.#framesWithout, this.#place);
    if (!live) {
      const found = this.#place ? await read(this.#place) : !this.#framesWithout && (await find());
      [this.#place, this.#framesWithout] = found ? [found.place, 0] : [null, 1];
      return found || null;
    }
    let seen = this.#place && (await this.#followed(read));
    const covered = seen && seen.lips <= KEPT_LIPS;
    if (!seen || (covered && this.#framesWithout > HIDDEN_FOR)) seen = (await find()) ?? seen;
    // The last place is kept when the face is lost, since that is where it most often comes back.
    [this.#place, this.#memory] = seen ? [seen.closer, seen.memory] : [this.#place, null];
    const shows = seen?.lips > KEPT_LIPS;
    this.#framesWithout = shows ? 0 : this.#framesWithout + 1;
    return seen && { ...seen, hidden: !shows };
  }

  async #followed(read) {
    if (!this.#memory) return closedIn(this.#place, read);
    let seen = await read(this.#place, this.#memory);
    for (let step = 1; step < STEPS && seen.face > NO_FACE && (seen.moved > JUMP || seen.face <= KEPT_FACE); step++)
      seen = await read(seen.closer, this.#memory);
    return seen.face > KEPT_FACE ? seen : null;
  }
}
