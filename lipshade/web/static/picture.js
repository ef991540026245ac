// Crops from a frame and paints on it, as Python's `Photo.view` and `tiny.painting` do.
// A window is { x, y, side, roll }: its centre, its width and its clockwise turn. Pixels' centres are whole numbers.

function halved({ data, width, height }) {
  const half = { width: width >> 1, height: height >> 1 },
    row = 4 * width;
  half.data = new Uint8Array(4 * half.width * half.height);
  for (let y = 0, to = 0; y < half.height; y++)
    for (let x = 0, n = 2 * y * row; x < half.width; x++, n += 8, to += 4)
      for (let c = 0; c < 3; c++)
        half.data[to + c] = (data[n + c] + data[n + c + 4] + data[n + c + row] + data[n + c + row + 4] + 2) >> 2;
  return half;
}

export class Picture {
  #levels;
  /** The left, top, width and height of what `add` changed. */
  changed = [0, 0, 0, 0];

  constructor(image) {
    this.#levels = [image];
    [this.width, this.height] = [image.width, image.height];
  }

  /** Planes of red, green and blue in 0..1, black beyond the picture. */
  crop(window, [columns, rows]) {
    let level = 0;
    for (; window.side / columns / 2 ** level > 1.9 && Math.min(this.width, this.height) >> level > 1; level++)
      this.#levels[level + 1] ??= halved(this.#levels[level]);
    const { data, width, height } = this.#levels[level],
      shrink = 2 ** level,
      step = window.side / columns / shrink;
    const cos = step * Math.cos(window.roll),
      sin = step * Math.sin(window.roll);
    const middleX = (window.x + 0.5) / shrink - 0.5,
      middleY = (window.y + 0.5) / shrink - 0.5;
    const area = columns * rows,
      planes = new Float32Array(3 * area);
    for (let row = 0, to = 0; row < rows; row++)
      for (let column = 0; column < columns; column++, to++) {
        const right = column - (columns - 1) / 2,
          down = row - (rows - 1) / 2;
        const x = middleX + cos * right - sin * down,
          y = middleY + sin * right + cos * down;
        const left = Math.floor(x),
          top = Math.floor(y);
        for (let j = Math.max(top, 0); j <= top + 1 && j < height; j++)
          for (let i = Math.max(left, 0); i <= left + 1 && i < width; i++) {
            const weight = ((1 - Math.abs(x - i)) * (1 - Math.abs(y - j))) / 255,
              n = 4 * (j * width + i);
            planes[to] += weight * data[n];
            planes[to + area] += weight * data[n + 1];
            planes[to + 2 * area] += weight * data[n + 2];
          }
      }
    return planes;
  }

  /** A pixel gains the first three planes of `layer`, and itself times the fourth if there is one. */
  add({ layer, window, size: [columns, rows] }) {
    const { data, width, height } = this.#levels[0],
      area = columns * rows,
      gains = layer.length > 3 * area;
    const cos = Math.cos(window.roll),
      sin = Math.sin(window.roll),
      scale = columns / window.side;
    const reachX = (Math.abs(cos) * columns + Math.abs(sin) * rows) / scale / 2;
    const reachY = (Math.abs(sin) * columns + Math.abs(cos) * rows) / scale / 2;
    const left = Math.max(Math.floor(window.x - reachX), 0),
      right = Math.min(Math.ceil(window.x + reachX), width);
    const top = Math.max(Math.floor(window.y - reachY), 0),
      bottom = Math.min(Math.ceil(window.y + reachY), height);
    this.changed = [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
    for (let row = top; row < bottom; row++)
      for (let column = left; column < right; column++) {
        const x = scale * (cos * (column - window.x) + sin * (row - window.y)) + (columns - 1) / 2;
        const y = scale * (cos * (row - window.y) - sin * (column - window.x)) + (rows - 1) / 2;
        if (!(x >= 0 && y >= 0 && x < columns - 1 && y < rows - 1)) continue;
        const cell = (y | 0) * columns + (x | 0),
          across = x - (x | 0),
          down = y - (y | 0);
        const gain = gains ? between(layer, cell + 3 * area, columns, across, down) : 0;
        for (let c = 0, n = 4 * (row * width + column); c < 3; c++, n++)
          data[n] += gain * data[n] + 255 * between(layer, cell + c * area, columns, across, down);
      }
  }
}

function between(values, n, columns, across, down) {
  const above = values[n] + across * (values[n + 1] - values[n]);
  return above + down * (values[n + columns] + across * (values[n + columns + 1] - values[n + columns]) - above);
}
