// Talking to the server, and noticing when its state changes.

const POLL_MILLISECONDS = 3000;
const BUSY_POLL_MILLISECONDS = 1000; // while it is indexing

/** The answer to /api/state. */
export const server = {};
/** Fires "state" at each answer, and "trouble" with the error as its detail when there is none. */
export const changes = new EventTarget();

const address = (path, parameters) =>
  `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;

/** The revision in the address lets the browser keep a picture until the index changes. */
export const media = (kind, parameters) => address(`/media/${kind}`, { ...parameters, v: server.revision.media });

/** An error has the `status` of the answer, if there was one. */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server is not answering. Check that it is still running.");
  });
  if (response.ok) return response;
  const reason = await response.text();
  throw Object.assign(new Error(reason.charAt(0).toUpperCase() + reason.slice(1)), { status: response.status });
}

export const get = async (path, parameters = {}) => (await request(address(`/api/${path}`, parameters))).json();

export const send = (path, body = {}) =>
  request(`/api/${path}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const post = async (path, body) => (await send(path, body)).json();

/** Returns a function that runs its requests one after another, so that they arrive in the order they were made. */
export function inOrder() {
  let last = Promise.resolve();
  return async (task) => { // a promise of its own, so that a failure that no one handles is still shown
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

/** A view's `update`: it loads and draws only if one of these `sides` of the revision has changed since it last did. */
export function whenChanged(sides, load, draw) {
  let seen = null;
  return async () => {
    const revision = sides.map((side) => server.revision[side]).join();
    if (revision === seen) return;
    seen = revision;
    const loaded = await load().catch((error) => {
      if (!error.status) seen = null; // it is tried again when the server is back
      throw error;
    });
    if (revision === seen) draw(loaded);
  };
}

let library;

/** The index's files and figures, fetched once for each revision. */
export async function getLibrary() {
  const revision = server.revision.media;
  if (library?.revision !== revision) library = { revision, ...(await get("library")) };
  return library;
}

const refreshing = inOrder();

export const refresh = () => refreshing(async () => {
  Object.assign(server, await get("state"));
  changes.dispatchEvent(new Event("state"));
});

export async function watch() {
  if (!document.hidden || !server.revision) {
    await refresh().catch((error) => changes.dispatchEvent(new CustomEvent("trouble", { detail: error })));
  }
  setTimeout(watch, server.indexing?.state === "running" ? BUSY_POLL_MILLISECONDS : POLL_MILLISECONDS);
}
