// Reads a look's file, and refuses one that this version cannot paint.
import { ANY_SHADE_KEY, FORMAT_KEY, LARGEST_FILE, NEWEST_FORMAT, TAIL } from "./settings.js";

async function fetched(url, name) {
  // Not from the cache: a server that dates files to the second can call a changed one unchanged.
  const response = await fetch(url, { cache: "reload" }).catch(() => null);
  if (!response?.ok) throw new Error(`The look ${name} cannot be loaded${response ? ` (${response.status})` : ""}.`);
  return response.blob();
}

/** From a Blob or a URL. */
export async function lookBytes(look) {
  const name = `"${look instanceof Blob ? (look.name ?? "given") : look}"`;
  const file = look instanceof Blob ? look : await fetched(look, name);
  const bytes = await (file.size > LARGEST_FILE ? new Blob() : file).arrayBuffer().catch(() => {
    throw new Error(`The look ${name} cannot be read. Choose it again.`);
  });
  const tail = new TextDecoder("latin1").decode(bytes.slice(-TAIL));
  const format = Number(tail.match(`${FORMAT_KEY}\x12[\x01-\x09](\\d+)`)?.[1]);
  if (!format) throw new Error(`The file ${name} is no look, or is cut short. "lipshade distill" writes one.`);
  if (format > NEWEST_FORMAT)
    throw new Error(
      `The look ${name} has format ${format}, which is newer than this page. Upgrade lipshade, and write the page again.`,
    );
  if (tail.includes(ANY_SHADE_KEY))
    throw new Error(`The file ${name} is a network for any shade, not a look. Leave it out, and give a colour.`);
  return { bytes, format, name };
}
