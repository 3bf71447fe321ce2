// The loop behind Teach and Audit: show a question, send its answer, fetch the next.

import { address, get, getClasses, latestSession, post } from "./api.js";
import { accuracy } from "./charts.js";
import { $, budgetOf, button, count, fill, h, isOwner, waiting } from "./dom.js";
import { action, announce, clearComplaint, complain, notify } from "./feedback.js";
import { listenForKeys } from "./keys.js";
import { showMeter, timeIsUp } from "./meter.js";
import { deliver, leftOver } from "./outbox.js";
import { question } from "./questions.js";

const card = $("#question");
const link = (path, words) => h("a.button", { href: address(path) }, words);
let auditing, classes, classesVersion, session, query, view;
let [busy, lost] = [false, false];

/** One thing at a time: a key pressed before the next question shows must not answer it. */
async function exclusively(run) {
  if (busy) return;
  busy = true;
  card.setAttribute("aria-busy", "true");
  try {
    await run();
  } catch (error) {
    // The question on show may be answered already, so it must not be left there.
    query = view = null;
    const again = error.status !== 401 && button("", "Try again", () => exclusively(resume));
    fill(card, h("div.banner.bad", { role: "alert" }, h("p", error.message), again));
    layOut("question");
  } finally {
    busy = false;
    card.setAttribute("aria-busy", "false");
  }
}

function layOut(shown) {
  card.hidden = shown !== "question";
  $("#between").hidden = shown !== "between";
  $("#controls").hidden = !session;
  $("#extras").hidden = card.hidden || !query;
  $("#skip").disabled = card.hidden || !query;
}

async function showBetween(title, ...outcome) {
  view = null;
  fill($("#between-title"), title);
  fill($("#outcome"), outcome);
  if (isOwner) $("#carry-on").hidden = !query;
  layOut("between");
  $("#between").focus();
}

async function showEnd() {
  const given = lost
    ? `${count(session.answers, "answer")} of yours ${session.answers === 1 ? "is" : "are"} saved.`
    : `You gave ${count(session.answers, "answer")}, and all are saved.`;
  const title = session.finished ? "That’s the budget spent" : "There is nothing left to ask";
  if (!isOwner) return showBetween(title, h("p", `${given} Thank you.`));
  const links = h("div.row", link("progress", "See how good it is"), link("download", "Download"));
  if (!auditing) return showBetween(title, h("p", given), links);
  const result = h("div.stack.tight", waiting("Scoring the model…"));
  showBetween("The audit’s result", result, links);
  get("audit", { batch: session.batch }).then((audit) => fill(result, accuracy(audit)));
}

async function advance(keepSame = false) {
  const next = await get(`sessions/${session.id}/next`);
  const changed = next && next.classes_version !== classesVersion;
  const same = keepSame && view && next?.id === query?.id && !changed;
  query = next;
  session = query?.session ?? (await get(`sessions/${session.id}`));
  showMeter(session);
  if (!query) return showEnd();
  if (same) return;
  if (changed) [classes, classesVersion] = [await getClasses(), query.classes_version];
  const answer = (body) => next.id === query?.id && exclusively(() => submit("answers", body));
  view = await question(query, { classes, answer, write, refocus: () => card.focus() });
  fill(card, view.content);
  layOut("question");
  // The type-ahead takes the letters. On a phone, focusing it would cover the text with a keyboard.
  const typing = view.input && matchMedia("(hover: hover)").matches;
  fill($("#undo kbd"), typing ? "←" : "U");
  fill($("#skip kbd"), typing ? "→" : "S");
  (typing ? view.input : card).focus({ preventScroll: true });
  if (card.getBoundingClientRect().top < 0) scrollTo(0, 0);
  announce(view.say);
}

async function save({ session: of, route, body }) {
  try {
    await deliver(of, route, body);
    clearComplaint();
  } catch (error) {
    if (error.status === 401) throw error;
    const elsewhere = "This question was already answered, perhaps in another tab.";
    const answered = error.status === 409 && error.message.includes("another answer");
    complain(`That answer was not saved. ${answered ? elsewhere : error.message}`);
    lost = true;
  }
}

async function submit(route, body) {
  await save({ session: query.session, route, body: { query_id: query.id, ...body } });
  await advance();
}

const skip = () => view && exclusively(() => submit("skips", {}));

function undo() {
  if (!session?.last || timeIsUp()) return;
  exclusively(async () => {
    await post(`sessions/${session.id}/undo`, { query_id: session.last.query_id });
    await advance();
  });
}

async function write(rule) {
  await post(`sessions/${session.id}/rules`, rule);
  notify("The rule is saved.");
  // Not awaited: the dialog has to close before a new question can take the focus.
  exclusively(() => advance(true));
}

/** A link may name the batch to audit. An audit of other texts is then not carried on with. */
async function offerBatches() {
  const { items } = await get("batches", { limit: 1000 });
  const wanted = new URLSearchParams(location.search).get("batch");
  const options = items.map(({ name }) => new Option(name, name, false, name === wanted));
  fill($("#batch"), new Option("All the texts", ""), options).parentElement.hidden = items.length < 2;
  const removed = session?.batch && !items.some(({ name }) => name === session.batch);
  if (removed || (wanted && !query && (session?.batch !== wanted || session.finished))) session = null;
}

async function resume() {
  for (const answer of await leftOver()) await save(answer);
  // An invited expert has one session, whichever kind it is.
  const finding = session ?? latestSession(isOwner ? auditing : null);
  [classes, session] = await Promise.all([getClasses(), finding]);
  if (classes.length < 2) {
    const words = h("p", "Teaching needs at least two classes.");
    layOut("question");
    return fill(card, words, h("div", link("classes", "Find or add classes")));
  }
  if (auditing && isOwner) await offerBatches();
  if (session) return advance(true);
  const how = "You will be shown texts to classify and rules to judge, one at a time.";
  return showBetween(auditing ? "Audit the model" : "Ready to teach", !auditing && h("p", how));
}

async function start() {
  const batch = $("#batch")?.value || null;
  session = await post("sessions", { ...budgetOf($("#new-session")), audit: auditing, batch });
  query = null;
  fill(card, waiting("Getting your question ready…"));
  layOut("question");
  exclusively(advance);
}

export function teach(audit) {
  auditing = audit;
  const once = (run) => (event) => event.detail > 1 || run();
  $("#undo").addEventListener("click", once(undo));
  $("#skip").addEventListener("click", once(skip));
  $("#new-session")?.addEventListener("submit", action(start));
  $("#rebudget")?.addEventListener("click", () => busy || showBetween("Set a new budget"));
  $("#carry-on")?.addEventListener("click", () => exclusively(advance));
  // Someone typing a class's name must not undo or skip because the field has lost the focus.
  const letters = () => (view?.input ? {} : { u: undo, s: skip });
  const bindings = () => ({ arrowleft: undo, arrowright: skip, ...letters(), ...view?.keys });
  listenForKeys(bindings, $("#shortcuts"));
  // Another tab may have answered meanwhile. This also fires on coming back by the back button.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && view && !$("dialog[open]")) exclusively(resume);
  });
  exclusively(resume);
}
