// Talking to the server, and noticing when its index changes.

const POLL_MILLISECONDS = 3000;

/** The answer to /api/state: revision, limits, and where topics and qrels are saved. */
export const server = {};
/** Fires "media" or "people" when that side of the index has changed, and "online" or "offline". */
export const changes = new EventTarget();

const address = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;

/** The revision in the address lets the browser keep a picture until the index changes. */
export const media = (kind, parameters) => address(`/media/${kind}`, { ...parameters, v: server.revision.media });

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server is not answering. Check that it is still running.");
  });
  if (response.ok) return response;
  const reason = await response.text();
  throw new Error(reason.charAt(0).toUpperCase() + reason.slice(1));
}

export const get = async (path, parameters = {}) => (await request(address(`/api/${path}`, parameters))).json();

export const send = (path, body) =>
  request(`/api/${path}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const post = async (path, body) => (await send(path, body)).json();

let library;

/** The index's files and figures, fetched once for each revision. */
export async function getLibrary({ fresh = false } = {}) {
  const revision = server.revision.media;
  if (fresh || library?.revision !== revision) library = { revision, ...(await get("library")) };
  return library;
}

export async function refresh() {
  const before = server.revision;
  Object.assign(server, await get("state"));
  const side = ["media", "people"].find((name) => before && before[name] !== server.revision[name]);
  if (side) changes.dispatchEvent(new Event(side));
}

export function watch() {
  setTimeout(async () => {
    if (!document.hidden) changes.dispatchEvent(new Event(await refresh().then(() => "online", () => "offline")));
    watch();
  }, POLL_MILLISECONDS);
}
