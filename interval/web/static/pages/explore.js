// Searching and filtering the texts, labelling them from the list, and asking why.

import { address, get, getClasses, send } from "../api.js";
import { $, button, count, excerpt, fill, h } from "../dom.js";
import { inWords, labelled, number, percent, STILL_LEARNING } from "../dom.js";
import { editRule } from "../editor.js";
import { action, dialog, saving } from "../feedback.js";
import { listing } from "../listing.js";
import { part, reasons } from "../reasons.js";
import { asValue, chosenLabel, labelControl } from "../tags.js";

const PAUSE_MS = 150;
const AGAIN_MS = 1000;
const SOURCES = { audit: "audit label", imported: "imported label", automatic: "program’s label" };
const form = $("#filters");
let classes = await getClasses();
const chosen = () => Object.fromEntries(new FormData(form));
let typing;

function restore() {
  const kept = new URLSearchParams(location.search);
  for (const name of Object.keys(chosen())) form.elements[name].value = kept.get(name) ?? "";
}

async function fetchPage(paging) {
  const { confidence, ...filters } = chosen();
  const [min_confidence, max_confidence] = confidence.split("-");
  const chip = (name, words) => {
    const drop = () => narrow({ [name]: "" }) ?? form.elements.q.focus();
    return filters[name] && button(".chip", [words, h("span.unseen", ", remove"), " ✕"], drop);
  };
  const chips = [
    chip("rule", h("code", filters.rule)),
    chip("similar_to", `Nearest to text ${filters.similar_to}`),
    chip("like", ["Nearest to “", h("bdi", filters.like.slice(0, 60)), "”"]),
  ];
  fill($("#narrowed"), chips).hidden = !chips.some(Boolean);
  form.elements.order.disabled = Boolean(filters.similar_to || filters.like);
  const page = await get("texts", { ...filters, min_confidence, max_confidence, ...paging });
  classes = await getClasses();
  return page;
}

/** Filters live in the address, so that the back button and a reload keep them. */
function narrow(changes, remember = "pushState") {
  for (const [name, value] of Object.entries(changes)) form.elements[name].value = value;
  history[remember](null, "", address("explore", chosen()));
  load(0);
}

function explanation(why) {
  const neighbour = (text) => h("li", excerpt(text.excerpt), h("span.tag.good", labelled(text.label)));
  const region = { tabindex: 0, role: "region", "aria-label": "The whole text" };
  const nearest = why.nearest.length > 0 && h("ul.examples", why.nearest.map(neighbour));
  return [
    h("div.scroll", region, excerpt(why.marked)),
    why.stale && h("p.banner.small", { role: "status" }, STILL_LEARNING),
    reasons(why.decided_by, why),
    nearest && part("Nearest labelled texts", nearest),
  ];
}

async function explain(textId) {
  const title = (why) => `Why “${inWords(why.predicted)}”?`;
  const content = h("div.stack");
  const first = await get(`texts/${textId}`);
  const box = dialog(title(first), content);

  function show(why) {
    fill(content, explanation(why));
    box.ariaLabel = box.querySelector("h2").textContent = title(why);
    if (why.stale) setTimeout(() => box.open && get(`texts/${textId}`).then(show), AGAIN_MS);
  }

  show(first);
}

function item(text) {
  const id = text.text_id;
  const label = async (_, control) => {
    await send("PUT", `texts/${id}/label`, { class_id: chosenLabel(control) });
    fill($("#learning"), STILL_LEARNING);
    load(undefined, true);
  };
  const control = {
    "aria-label": `Label of text ${id}`,
    onchange: saving(asValue(text.label), label),
  };
  const similar = () => {
    narrow({ q: "", rule: "", like: "", similar_to: id });
    $("#main").focus();
    scrollTo(0, 0);
  };
  const sure = text.decided_by === "model" && `, ${percent(text.confidence)}`;
  const about = h(
    "p.meta",
    text.predicted &&
      h("span.tag", `${text.decided_by}: `, labelled(text.predicted), sure),
    h("span", `text ${id}`),
    text.repeats > 1 && h("span", `in ${count(text.repeats, "row")}`),
    SOURCES[text.source] && h("span", SOURCES[text.source]),
  );
  const controls = h(
    "div.row",
    labelControl(classes, text.label, { ...control, about: text }, "No label"),
    button(
      ".quiet",
      "Why?",
      action(() => explain(id)),
    ),
    button(".quiet", "Similar", similar),
  );
  return h("li.item", h("div", excerpt(text.excerpt), about), controls);
}

function loaded({ total, rows, partial, considered, growing, stale }) {
  const say = (place, words) => place.textContent === words || fill(place, words);
  const found = count(rows, "text") + (total < rows ? `, ${number(total)} of them distinct` : "");
  const among = `, among ${number(considered)} ${growing ? "read so far" : "picked at random"}`;
  say($("#found"), found + (partial ? among : ""));
  say($("#learning"), stale ? STILL_LEARNING : "");
}

form.elements.predicted.append(...classes.map(({ name }) => new Option(name, name)));
restore();
const unfinished = (page) => page.stale || page.growing;
const keyOf = (text) => text.text_id;
const empty = "No text fits all of that.";
const load = listing($("#texts"), { fetchPage, item, loaded, unfinished, empty, keyOf });

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => narrow({}, "replaceState"), PAUSE_MS);
});
addEventListener("popstate", () => restore() ?? load(0));
const byRule = () =>
  editRule("Search by rule", { rule: chosen().rule }, ({ rule }) => narrow({ rule }), "Search");
$("#by-rule").addEventListener("click", action(byRule));
// Another tab may have removed a batch, which gives later texts other ids.
document.addEventListener("visibilitychange", () => document.hidden || load());
