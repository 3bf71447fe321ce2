// Getting an answer to the server. It is kept in the browser until the server has it, and is sent
// again until then; the server charges a repeat only once.

import { post } from "./api.js";
import { $, button, fill, h } from "./dom.js";

const KEPT = "interval-unsaved";
const TIMEOUT_MS = 20_000;
const RETRY_MS = 3000;
let unsaved = false;

// Ids alone will not do: another project may later be served at this address.
const identity = (query) => JSON.stringify([query.session.id, query.id, query.text, query.rule]);
const mayPass = ({ status }) => status === 0 || status === 401 || status > 500;

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

function warn(error) {
  return new Promise((retry) => {
    const title = h("strong", "Your answer is not saved yet. ");
    const words = h("p", title, `${error.message} The answer will be sent again.`);
    if (!unsaved) {
      const banner = h("div.banner.bad", words, button("", "Send it now"));
      fill($("#unsaved"), banner).scrollIntoView({ block: "nearest" });
    }
    unsaved = true;
    $("#unsaved button").onclick = retry;
    setTimeout(retry, RETRY_MS);
  });
}

/** Resolves once the server has the answer, and throws only if the server refuses it. */
export async function deliver(query, route, body) {
  localStorage.setItem(KEPT, JSON.stringify({ query: identity(query), route, body }));
  const path = `sessions/${query.session.id}/${route}`;
  try {
    for (;;) {
      try {
        return await post(path, { query_id: query.id, ...body }, AbortSignal.timeout(TIMEOUT_MS));
      } catch (error) {
        if (!mayPass(error)) throw error;
        await warn(error);
      }
    }
  } finally {
    unsaved = false;
    localStorage.removeItem(KEPT);
    fill($("#unsaved"));
  }
}

/** The `route` and `body` of an answer to the open query that an earlier page never got through. */
export function leftOver(session, query) {
  const kept = JSON.parse(localStorage.getItem(KEPT));
  if (query && kept?.query === identity(query)) return kept;
  // Its session has moved on, so it did arrive. Kept, it would answer again after an undo.
  if (kept && JSON.parse(kept.query)[0] === session.id) localStorage.removeItem(KEPT);
  return null;
}
