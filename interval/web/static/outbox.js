// Getting an answer to the server. It is kept in the browser until the server has it, and is sent
// again until then; the server charges a repeat only once.

import { get, post } from "./api.js";
import { $, button, fill, h } from "./dom.js";

const KEPT = "interval-unsaved";
const TIMEOUT_MS = 20_000;
const RETRY_MS = 3000;
const WHEN_SIGNED_IN = "Your last answer is not saved. This browser keeps it until you are back.";
let unsaved = false;

const place = (session) => `${KEPT}-${session.id}`;
const kept = (name) => JSON.parse(localStorage.getItem(name));
const places = () => Object.keys(localStorage).filter((name) => name.startsWith(`${KEPT}-`));
const mayPass = ({ status }) => status === 0 || status > 500;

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
export async function deliver({ id, started }, route, body) {
  localStorage.setItem(place({ id }), JSON.stringify({ session: { id, started }, route, body }));
  let keep = false;
  try {
    for (;;) {
      try {
        return await post(`sessions/${id}/${route}`, body, AbortSignal.timeout(TIMEOUT_MS));
      } catch (error) {
        keep = error.status === 401;
        if (keep) error.message += ` ${WHEN_SIGNED_IN}`;
        if (!mayPass(error)) throw error;
        await warn(error);
      }
    }
  } finally {
    unsaved = false;
    if (!keep) localStorage.removeItem(place({ id }));
    fill($("#unsaved"));
  }
}

/** The answers that earlier pages never got through, whatever has become of their questions. */
export async function leftOver() {
  const ours = async (answer) => {
    // An id alone will not do: another project may later be served at this address.
    const session = await get(`sessions/${answer.session.id}`).catch(() => null);
    return session?.started === answer.session.started ? answer : [];
  };
  return (await Promise.all(places().map(kept).map(ours))).flat();
}

/** An answer that she takes back must not be sent again. */
export function forget(queryId) {
  for (const name of places()) {
    if (kept(name).body.query_id === queryId) localStorage.removeItem(name);
  }
}
