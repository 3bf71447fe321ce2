// The texts' topics, and putting them in classes.

import { address, get, getClasses, post } from "./api.js";
import { $, button, count, fill, h, isTagged, labelled, waiting } from "./dom.js";
import { action, notify } from "./feedback.js";

const SHOWN_CHARACTERS = 300;
const NOUN = isTagged ? "tag" : "class";
const form = $("#topics");
const asked = new URLSearchParams(location.search);
const batch = asked.get("batch");
let [cards, known] = [[], []];

function card(topic) {
  const about = (words) => ({ "aria-label": `${words} ${topic.name}` });
  const input = h("input.grow", {
    ...about(`The ${NOUN} for`),
    placeholder: `Name its ${NOUN}`,
    list: "names",
    maxlength: 200,
    dir: "auto",
    autocomplete: "off",
  });
  const toggle = () => {
    input.disabled = !input.disabled;
    ignore.ariaPressed = input.disabled;
    tally();
  };
  const ignore = button("", "Ignore", toggle, { ...about("Ignore"), "aria-pressed": "false" });
  const ticks = topic.examples.map(() => h("input", { type: "checkbox", checked: true }));
  const example = (text, at) => {
    const cut = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
    return h("li", h("label.check", ticks[at], h("span", { dir: "auto" }, cut)));
  };
  const element = h(
    "li.card.stack.tight.topic",
    h("h3", h("bdi", topic.name)),
    h(
      "p.meta",
      h("span", (topic.estimated ? "about " : "") + count(topic.size, "text")),
      topic.label && h("span.tag", "now ", labelled(topic.label)),
      h("bdi", topic.phrases.slice(3).join(", ")),
    ),
    h("ul.examples.small", topic.examples.map(example)),
    h("div.row", input, ignore),
  );
  /** Null while she has left it alone. */
  const choice = () => {
    const label = input.disabled ? null : input.value.trim();
    element.classList.toggle("chosen", label !== "");
    const example_ids = topic.example_ids.filter((_, at) => ticks[at].checked);
    return label === "" ? null : { label, phrases: topic.phrases, example_ids };
  };
  return { id: topic.id, element, choice };
}

const choices = () => cards.map((each) => each.choice()).filter(Boolean);

function tally() {
  const named = choices().filter(({ label }) => label);
  const names = [...new Map(named.map(({ label }) => [label.toLowerCase(), label])).values()];
  const ignored = choices().length - named.length;
  const nouns = `${names.length} ${names.length === 1 ? NOUN : isTagged ? "tags" : "classes"}`;
  const said = [
    named.length && `${count(named.length, "topic")} in ${nouns}`,
    ignored && `${ignored} ignored`,
  ];
  fill($("#chosen p"), said.filter(Boolean).join(", "));
  $("#chosen").hidden = !choices().length;
  // What she is typing would be offered back to her.
  const offered = [...new Set([...known, ...names])].filter((name) => name !== document.activeElement.value);
  fill(
    $("#names"),
    offered.map((name) => new Option(name)),
  );
}

async function showTopics(missing = true) {
  $("#topic-choices").hidden = true;
  fill($("#topic-list"), waiting("Reading the texts, and grouping them…"));
  const finding = get("topics", { batch, missing }).finally(() => fill($("#topic-list")));
  const [{ topics }, classes] = await Promise.all([finding, getClasses()]);
  // What she has chosen stays on show, even if it is not among these.
  const kept = cards.filter((each) => each.choice());
  cards = [...kept, ...topics.filter(({ id }) => !kept.some((each) => each.id === id)).map(card)];
  known = classes.map(({ name }) => name);
  const list = h(
    "ul.topics",
    cards.map(({ element }) => element),
  );
  const none = h("p.card.empty", `Every topic fits a ${NOUN}.`);
  fill(
    $("#topic-list"),
    batch && h("p.muted.small", "Only in ", h("bdi", batch), "."),
    cards.length ? list : none,
  );
  $("#topic-choices").hidden = classes.length < 2;
  tally();
}

/** `changed` is called when the classes have. */
export async function offerTopics(changed) {
  const save = async () => {
    const first = known.length < 2;
    await post("topics", { topics: choices() });
    cards = [];
    tally();
    const enough = (await getClasses()).length > 1;
    notify(enough ? "Saved." : `Saved. Teaching needs one more ${NOUN}.`);
    await changed();
    scrollTo(0, 0);
    if (!enough) return showTopics();
    fill($("#topic-list"));
    $("#topic-choices").hidden = false;
    const teach = h("a.button.primary", { href: address("") }, first ? "Start teaching" : "Teach");
    const words = h("p", "The model has started from your choices. A few questions will sharpen it.");
    fill($("#next-step"), h("div.banner", words, teach));
    teach.focus();
  };
  form.addEventListener("submit", action(save));
  for (const kind of ["input", "focusin"]) form.addEventListener(kind, tally);
  addEventListener("beforeunload", (event) => choices().length && event.preventDefault());
  // Enter must not save thirty topics when she has named one.
  form.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target.list && event.preventDefault(),
  );
  $("#missing-topics").addEventListener(
    "click",
    action(() => showTopics(true)),
  );
  $("#all-topics").addEventListener(
    "click",
    action(() => showTopics(false)),
  );
  if (batch || asked.has("topics") || (await getClasses()).length < 2) await showTopics();
  else $("#topic-choices").hidden = false;
  if (batch) form.scrollIntoView();
}
