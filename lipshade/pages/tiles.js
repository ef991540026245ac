// Sizes a question's square pictures so that all of them fit their box.

function fitTiles(box, count) {
  const gap = 10, caption = 28, largest = 512, enough = 160;
  const sideWith = columns => {
    const rows = Math.ceil(count / columns);
    const across = (box.clientWidth - gap * (columns - 1)) / columns;
    const down = (box.clientHeight - gap * (rows - 1)) / rows - caption;
    return Math.floor(Math.min(across, down, largest));
  };
  // One row is fairest to compare along, so there are more only where its pictures would be small.
  let columns = count;
  if (sideWith(count) < enough)
    for (let fewer = count - 1; fewer > 0; fewer--) if (sideWith(fewer) > sideWith(columns)) columns = fewer;
  const lengths = { side: sideWith(columns), gap, caption };
  for (const [name, pixels] of Object.entries(lengths)) box.style.setProperty(`--${name}`, `${pixels}px`);
  box.style.setProperty("--columns", columns);
  // The reference gets a row to itself where that takes no more room, so that the choices stay together.
  box.style.setProperty("--reference-columns", (count - 1) % columns ? 1 : columns);
}
