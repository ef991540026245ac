// Requests to the studio's own server. Every path is relative, and nothing else on the page uses the network.

/** With a `body`, it is a POST. A refusal is thrown as an error in the server's words. */
export async function ask(path, { body, query, signal, method = body === undefined ? "GET" : "POST" } = {}) {
  const address = query ? `${path}?${new URLSearchParams(query)}` : path;
  const sent = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(address, { method, body: sent, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("the studio does not answer; start it again with lipshade studio");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function askJson(path, options = {}) {
  const answer = await (await ask(path, options)).json();
  options.signal?.throwIfAborted();
  return answer;
}

export const upload = (path, file, signal) => askJson(path, { body: file, query: { name: file.name }, signal });

/** `{ pixels, left, top }`, or null if the server has nothing to show. */
export async function askPixels(path, options = {}) {
  const response = await ask(path, options), bytes = new Uint8ClampedArray(await response.arrayBuffer());
  options.signal?.throwIfAborted();
  if (!bytes.length) return null;
  const { left, top, right } = JSON.parse(response.headers.get("X-Box"));
  return { pixels: new ImageData(bytes, right - left), left, top };
}
