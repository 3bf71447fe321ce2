// Calls to the HTTP API.

const ROOT = new URL("../", import.meta.url);
const SIGNED_OUT = "You are signed out, or your link was revoked. Open it again, or ask for a new one.";

export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(status, message, choices = null) {
    super(message);
    Object.assign(this, { status, choices });
  }
}

/** The address of a page or route, with the parameters that have a value. */
export function address(path, parameters = {}) {
  const url = new URL(path, ROOT);
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== "" && value != null) url.searchParams.set(name, value);
  }
  return url;
}

async function request(url, options, read) {
  let response;
  try {
    response = await fetch(url, options);
    if (response.ok) return response.status === 204 ? null : await read(response);
  } catch {
    throw new ApiError(0, "The server cannot be reached. Check that it is running.");
  }
  // A proxy's own error page is not JSON.
  const said = await response.json().then(
    (body) => body.error,
    () => null,
  );
  const message = response.status === 401 ? SIGNED_OUT : said?.message;
  const unexplained = `The server replied with ${response.status}.`;
  throw new ApiError(response.status, message ?? unexplained, said?.choices);
}

const asJson = (response) => response.json();

export const get = (path, parameters) => request(address(`api/${path}`, parameters), {}, asJson);

export function send(method, path, body = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  const options = { method, headers, body: JSON.stringify(body), signal };
  options.keepalive = method !== "POST"; // a small change outlives the page that made it
  return request(address(`api/${path}`), options, asJson);
}

export const post = (path, body, signal) => send("POST", path, body, signal);

export function upload(path, file, options) {
  const body = new FormData();
  body.set("file", file);
  if (options) body.set("options", JSON.stringify(options));
  return request(address(`api/${path}`), { method: "POST", body }, asJson);
}

/** Fetched rather than linked to, so that the page can show the wait, and any error. */
export function download(path) {
  return request(address(`api/downloads/${path}`), {}, async (response) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = response.headers.get("Content-Disposition").split("filename=")[1];
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

export const getClasses = async () => (await get("classes", { limit: 1000 })).items;

/** The caller's latest session, if any. */
export async function latestSession(audit) {
  return (await get("sessions", { mine: true, audit, limit: 1 })).items[0];
}
