// The history of answers and, for the owner, disagreements and doubted labels.

import { get, getClasses, send } from "../api.js";
import { $, button, classSelect, count, excerpt, fill, h, isOwner } from "../dom.js";
import { inWords, isTagged, labelled, number, percent, select, sentence, when } from "../dom.js";
import { action, notify, saving } from "../feedback.js";
import { listing } from "../listing.js";
import { forget } from "../outbox.js";
import { asValue, chosenLabel, labelControl } from "../tags.js";

const KINDS = {
  label: "Label",
  audit: "Audit label",
  example: "Typed example",
  rule: "Rule",
  none: "No phrase decided it",
  skip: "Skipped",
};
const VERDICTS = [
  ["always", "Always"],
  ["usually", "Usually"],
  ["no", "No"],
  ...(isTagged ? [["never", "Never"]] : []),
];
let classes = await getClasses();
const lists = [];
const reload = () => Promise.all(lists.map((load) => load()));

function who({ expert, changed_by: changer }) {
  const other = changer && changer !== expert;
  return h("span", h("bdi", expert), other && [", changed by ", h("bdi", changer)]);
}

const origin = (given) => [
  h("span.tag", KINDS[given.kind]),
  given.overruled && h("span.tag.bad", "overruled"),
  who(given),
  h("span", when(given.at)),
];

function answer(given) {
  const change = (name) =>
    saving(asValue(given[name]), async (value, control) => {
      const changes = name === "label" ? { class_id: chosenLabel(control) } : { [name]: value };
      // A changed answer has a new id, which the next change must use.
      given = await send("PATCH", `answers/${given.id}`, changes);
      if (given.sentence) said.replaceChildren(sentence(given.sentence));
      fill(about, origin(given));
      lists.slice(1).forEach((load) => load());
    });
  const takeBack = action(async () => {
    await send("DELETE", `answers/${given.id}`);
    forget(given.query_id);
    notify("The answer is taken back.");
    await reload();
  });
  const said = h("div", given.excerpt ? excerpt(given.excerpt) : sentence(given.sentence));
  const about = h("p.meta", origin(given));
  const verdicts = given.verdict === "written" ? [["written", "Written"], ...VERDICTS] : VERDICTS;
  const verdict = { "aria-label": "Verdict", class: "short", onchange: change("verdict") };
  const label = { "aria-label": "Class", onchange: change("label") };
  const controls = h(
    "div.row",
    given.verdict && select(verdicts, given.verdict, verdict),
    !["skip", "none"].includes(given.kind) &&
      (["rule", "example"].includes(given.kind)
        ? classSelect(classes, given.label, label)
        : labelControl(classes, given.label, { ...label, about: given }, !given.label && "No label")),
    button(".quiet", "Take back", takeBack),
  );
  return h("li.item", h("div", said, about), controls);
}

function settle(text, { label, class_id }, words) {
  const give = action(async () => {
    await send("PUT", `texts/${text.text_id}/label`, { class_id });
    notify(`Labelled ${inWords(label)}.`);
    await reload();
  });
  return button("", h("span", words, labelled(label)), give);
}

function disagreement(text) {
  const vote = (given) => h("span", who(given), ": ", h("strong", labelled(given.label)));
  const labels = [...new Map(text.votes.map((given) => [String(given.class_id), given])).values()];
  const other = saving("", async (_, control) => {
    await send("PUT", `texts/${text.text_id}/label`, { class_id: chosenLabel(control) });
    await reload();
  });
  const control = { "aria-label": "Settle on another class", onchange: other };
  return h(
    "li.item",
    h("div", excerpt(text.excerpt), h("p.meta", text.votes.map(vote))),
    h(
      "div.row",
      labels.map((label) => settle(text, label, "Settle on ")),
      (isTagged || classes.length > labels.length) &&
        labelControl(classes, null, { ...control, about: text }, isTagged ? "Other tags…" : "Another class…"),
    ),
  );
}

function doubt(text) {
  const about = h(
    "p.meta",
    h("span", h("bdi", text.expert), ": ", h("strong", labelled(text.label))),
    h("span", "the model: ", h("strong", labelled(text.suggested)), `, ${percent(text.confidence)}`),
  );
  const suggested = { label: text.suggested, class_id: text.suggested_id };
  const choices = [settle(text, text, "Keep "), settle(text, suggested, "Change to ")];
  return h("li.item", h("div", excerpt(text.excerpt), about), h("div.row", choices));
}

/** A section that is shown only while it has something to say. */
function section(route, item, worthShowing, empty) {
  const loaded = (page) => ($(`#${route}`).hidden = !worthShowing(page));
  const fetchPage = (paging) => get(route, paging);
  lists.push(listing($(`#${route} > div`), { fetchPage, item, loaded, empty, limit: 5 }));
}

function agreement({ total, shared }) {
  $("#agreement").textContent =
    `Of ${count(shared, "text")} labelled more than once, ${number(total)} got different ` +
    "classes. Until you settle one, the majority counts, or else the latest label.";
  return shared > 0;
}

async function fetchPage(paging) {
  const page = await get("answers", paging);
  classes = await getClasses();
  return page;
}

lists.push(listing($("#history"), { fetchPage, item: answer, empty: "No answers yet." }));
if (isOwner) {
  section("disagreements", disagreement, agreement, "Nothing to settle.");
  section("doubts", doubt, ({ total }) => total > 0, "");
}
