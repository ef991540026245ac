// Averages what is painted over time, but only where the picture has not changed, so that nothing trails behind.
const MEMORY = 0.7;
const [STILL, MOVED] = [0.008, 0.03]; // a block's mean change, in 0..1: up to the first is a camera's noise

export class Steadier {
  #last = null;

  /** Changes the painting's layer in place. */
  next(painting) {
    const {
        layer,
        crop,
        size: [columns, rows],
      } = painting,
      last = this.#last,
      area = columns * rows;
    this.#last = painting;
    if (!last) return painting;
    const change = new Float32Array(area);
    for (let n = 0; n < area; n++)
      for (let at = n; at < 3 * area; at += area) change[n] += Math.abs(crop[at] - last.crop[at]) / 3;
    for (let row = 1; row < rows - 1; row++)
      for (let n = row * columns + 1; n < (row + 1) * columns - 1; n++) {
        let sum = 0;
        for (let at = n - columns; at <= n + columns; at += columns)
          sum += change[at - 1] + change[at] + change[at + 1];
        const kept = MEMORY * Math.min(Math.max((MOVED - sum / 9) / (MOVED - STILL), 0), 1);
        if (kept) for (let at = n; at < layer.length; at += area) layer[at] += kept * (last.layer[at] - layer[at]);
      }
    return painting;
  }
}
