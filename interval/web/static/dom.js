// Building elements and wording numbers. Strings only ever become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);
export const isOwner = "owner" in document.body.dataset;
export const isTagged = "tagged" in document.body.dataset;

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Set attributes and, for names like `onclick`, listeners. False and null set nothing. */
export function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** `h("p.muted.small", {id: "x"}, "text")`; the attributes may be left out. */
export function h(description, ...rest) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : null;
  return dress(element, attributes, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function button(description, label, onclick, attributes = {}) {
  return h(`button${description}`, { type: "button", onclick, ...attributes }, label);
}

/** `options` are pairs of a value and its wording. */
export function select(options, value, attributes = {}) {
  const element = h(
    "select",
    attributes,
    options.map(([v, said]) => new Option(said, v)),
  );
  element.value = value ?? "";
  return element;
}

/** A choice among the classes; `none` words the choice of no class, if that is allowed. */
export function classSelect(classes, value, attributes, none = null) {
  const options = classes.map(({ name }) => [name, name]);
  const element = select(none ? [["", none], ...options] : options, value, attributes);
  classes.forEach(({ id }, at) => (element.options[at + Boolean(none)].dataset.id = id));
  return element;
}

/** The id of the class chosen in a `classSelect`. Its name may have changed on the server. */
export function chosenId(element) {
  const id = element.selectedOptions[0]?.dataset.id;
  return id ? +id : null;
}

export const field = (label, control) => h("label.field", label, control);
export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);
export const waiting = (words) => h("p.waiting", words);

/** A class's name. It may break after underscores, and cannot reorder the words around it. */
export function named(name) {
  return h(
    "bdi",
    name.split(/(?<=_)/).flatMap((part, at) => [at > 0 && h("wbr"), part]),
  );
}

/** A text's class, or its tags. */
export const inWords = (label) => (Array.isArray(label) ? label.join(", ") || "no tag" : label);
export const labelled = (label) => named(inWords(label));

/** A user's text, from the API's runs of [text, marked]. */
export function excerpt(segments, description = "p.text") {
  const runs = segments.map(([text, marked]) => (marked ? h("mark", text) : text));
  return h(description, { dir: "auto" }, runs);
}

/** A rule in plain words. */
export function sentence(segments, description = "p") {
  const runs = segments.map(([text, stressed]) => (stressed ? h("strong", named(text)) : text));
  return h(description, runs);
}

export const plain = (segments) => segments.map(([text]) => text).join("");
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const STILL_LEARNING = "The model is still learning. This updates by itself.";
export const covering = (rule) => (rule.estimated ? "about " : "") + count(rule.coverage, "text");

/** Rounding never turns "hardly any" into none, or "nearly all" into all. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

export function when(seconds) {
  return new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** The fields of the budget macro, as the API takes them. */
export const budgetOf = ({ elements }) => ({ [elements.unit.value]: +elements.amount.value });

/** A table that scrolls within the page. The first cell of each row is its header. */
export function table(label, heads, rows) {
  const row = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", cell)),
    );
  const head = h(
    "tr",
    heads.map((said) => h("th", { scope: "col" }, said)),
  );
  const region = { tabindex: 0, role: "region", "aria-label": label };
  return h("div.scroll", region, h("table", h("thead", head), h("tbody", rows.map(row))));
}
