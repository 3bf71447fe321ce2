// Searching and filtering the texts, labelling them from the list, and asking why.

import { address, get, getClasses, send } from "../api.js";
import { shareBars } from "../charts.js";
import { $, button, classSelect, count, excerpt, fill, h } from "../dom.js";
import { named, percent, sentence } from "../dom.js";
import { editRule } from "../editor.js";
import { action, dialog, saving } from "../feedback.js";
import { listing } from "../listing.js";

const PAUSE_MS = 150;
const SOURCES = { audit: "audit label", imported: "imported label", automatic: "program’s label" };
const form = $("#filters");
const classes = await getClasses();
const chosen = () => Object.fromEntries(new FormData(form));
let typing;

function restore() {
  const kept = new URLSearchParams(location.search);
  for (const name of Object.keys(chosen())) form.elements[name].value = kept.get(name) ?? "";
}

function fetchPage(paging) {
  const { confidence, ...filters } = chosen();
  const [min_confidence, max_confidence] = confidence.split("-");
  const chip = (name, words) => {
    const drop = () => narrow({ [name]: "" }) ?? form.elements.q.focus();
    return filters[name] && button(".chip", [words, h("span.unseen", ", remove"), " ✕"], drop);
  };
  const chips = [
    chip("rule", h("code", filters.rule)),
    chip("similar_to", `Nearest to text ${filters.similar_to}`),
  ];
  fill($("#narrowed"), chips).hidden = !chips.some(Boolean);
  form.elements.order.disabled = Boolean(filters.similar_to);
  return get("texts", { ...filters, min_confidence, max_confidence, ...paging });
}

/** Filters live in the address, so that the back button and a reload keep them. */
function narrow(changes, remember = "pushState") {
  for (const [name, value] of Object.entries(changes)) form.elements[name].value = value;
  history[remember](null, "", address("explore", chosen()));
  load(0);
}

async function explain(textId) {
  const why = await get(`texts/${textId}`);
  const part = (title, items, none) =>
    h("div.stack.tight", h("h3", title), items.length ? h("ul.examples", items) : h("p", none));
  const neighbour = (text) => h("li", excerpt(text.excerpt), h("span.tag.good", named(text.label)));
  const region = { tabindex: 0, role: "region", "aria-label": "The whole text" };
  dialog(`Why “${why.predicted}”?`, [
    h("div.scroll", region, excerpt(why.marked)),
    h("div.stack.tight", h("h3", "The model’s view"), shareBars(why.likeliest)),
    part(
      "Rules that match it",
      why.rules.map((rule) => sentence(rule.sentence, "li")),
      "None.",
    ),
    part("Nearest labelled texts", why.nearest.map(neighbour), "None yet."),
  ]);
}

function item(text) {
  const id = text.text_id;
  const label = (value) => send("PUT", `texts/${id}/label`, { label: value || null });
  const control = {
    "aria-label": `Label of text ${id}`,
    onchange: saving(text.label ?? "", label),
  };
  const similar = () => {
    narrow({ q: "", rule: "", similar_to: id });
    $("#main").focus();
    scrollTo(0, 0);
  };
  const about = h(
    "p.meta",
    text.predicted &&
      h("span.tag", "model: ", named(text.predicted), `, ${percent(text.confidence)}`),
    h("span", `text ${id}`),
    text.repeats > 1 && h("span", `in ${count(text.repeats, "row")}`),
    SOURCES[text.source] && h("span", SOURCES[text.source]),
  );
  const controls = h(
    "div.row",
    classSelect(classes, text.label, control, "No label"),
    button(
      ".quiet",
      "Why?",
      action(() => explain(id)),
    ),
    button(".quiet", "Similar", similar),
  );
  return h("li.item", h("div", excerpt(text.excerpt), about), controls);
}

let predictionsAwaited = false;

function loaded({ total, partial, items }) {
  const note = partial ? ", among those read so far" : "";
  const unpredicted = classes.length > 1 && items.length && !items.some((text) => text.predicted);
  const training = unpredicted && !predictionsAwaited ? ". The model is still learning…" : "";
  fill($("#found"), `${count(total, "distinct text")}${note}${training}`);
  if (!training) return;
  predictionsAwaited = true;
  // Sorting by confidence waits for the first model, which a plain search does not.
  get("texts", { order: "most_sure", limit: 1 }).then(() => load());
}

form.elements.predicted.append(...classes.map(({ name }) => new Option(name, name)));
restore();
const load = listing($("#texts"), { fetchPage, item, loaded, empty: "No text fits all of that." });

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => narrow({}, "replaceState"), PAUSE_MS);
});
addEventListener("popstate", () => restore() ?? load(0));
const byRule = () =>
  editRule("Search by rule", { rule: chosen().rule }, ({ rule }) => narrow({ rule }), "Search");
$("#by-rule").addEventListener("click", action(byRule));
