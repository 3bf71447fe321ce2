// A question about a rule. With alternatives it asks why: which phrase decided the text's class?

import { post } from "./api.js";
import { button, chosenId, classSelect, covering, fill, h, isTagged, key, named } from "./dom.js";
import { plain, sentence } from "./dom.js";
import { examples, GUIDES, matchesNone, NO_MATCH, ruleEditor } from "./editor.js";
import { action } from "./feedback.js";
import { choice } from "./picker.js";
import { selectionOffer } from "./selection.js";

const NOUN = isTagged ? "tag" : "class";
const USUALLY = ["Y", "usually", "Usually", "3 in 4 or more"];
const NO = ["N", "no", "No", "less often"];
const BINDING = ["A", "always", "Always", `every match gets the ${NOUN}`];
const GUIDING = ["A", "always", "Nearly always", "it guides the model"];

/** The text with each offer's evidence marked, and that of the `chosen` one stressed. */
function marked(text, offers, chosen) {
  const letters = [...text]; // the server counts code points
  const marks = letters.map(() => null);
  for (const offer of [...offers.filter((each) => each !== chosen), chosen].filter(Boolean)) {
    for (const [start, end] of offer.spans) marks.fill(offer === chosen, start, end);
  }
  const starts = marks.flatMap((mark, at) => (at && mark === marks[at - 1] ? [] : at));
  return starts.map((start, at) => {
    const run = letters.slice(start, starts[at + 1]).join("");
    return marks[start] === null ? run : h(marks[start] ? "mark" : "mark.other", run);
  });
}

function matches(rule) {
  const sample = rule.coverage > rule.examples.length ? " Some of them, picked at random:" : "";
  const how = rule.by_meaning ? ", by meaning rather than by exact words" : "";
  return [h("p.muted.small", `It matches ${covering(rule)}${how}.${sample}`), examples(rule)];
}

/** The text and a numbered button for each offer. `show(offer)` marks one as chosen. */
function phrases(query, offers, { pick, own, none }) {
  const text = h("blockquote.text.reasoned", { dir: "auto", tabindex: 0 });
  const words = ({ words: runs }) => (runs[0][0] === "mention " && runs.length === 2 ? runs.slice(1) : runs);
  const chips = offers.map((offer, at) =>
    button(".chip", [key(String(at + 1)), sentence(words(offer), "span")], () => pick(offer)),
  );
  const selection = selectionOffer(text, own, "R", "Or select your own words");
  const row = h("div.row.phrases", { role: "group", "aria-label": "Phrases" }, chips);
  row.append(button(".quiet", [key("0"), "None of these"], (event) => event.detail > 1 || none()));
  const digits = offers.map((offer, at) => [at + 1, () => pick(offer)]);
  return {
    content: [text, h("div.stack.tight", row, h("div", selection.element))],
    keys: { ...Object.fromEntries(digits), 0: none, r: selection.take },
    show(chosen) {
      fill(text, marked(query.text, offers, chosen));
      chips.forEach((chip, at) => chip.setAttribute("aria-pressed", offers[at] === chosen));
      // A long text scrolls within its box, and the page stays where it is.
      const mark = text.querySelector("mark:not(.other)");
      if (mark) text.scrollTop = mark.offsetTop - text.clientHeight / 2;
    },
  };
}

export function ruleQuestion(query, { classes, answer, refocus }) {
  const asksWhy = query.alternatives.length > 0;
  const first = { ...query, words: query.sentence.slice(1, -2) };
  let [shown, shownOffer, editor, asked, loading] = [query, first, null, 0, false];
  const [said, evidence] = [h("div"), h("div.stack.tight")];
  const verdicts = h("div.choices.verdicts", { role: "group", "aria-label": "Verdict" });
  const label = classSelect(classes, query.label, { onchange: () => describe(shown) });
  const adjust = h("div.heading.adjust", h("label", `Change the ${NOUN}`, label, key("C")));

  const judge = (verdict) =>
    action(async () => {
      if (loading) return; // she has not seen the rule that she picked yet
      const draft = await editor?.finished();
      const { condition } = draft ?? shown;
      if (!draft && shown !== query && matchesNone(shown)) throw new Error(NO_MATCH);
      const class_id = draft?.class_id ?? chosenId(label);
      // Naming the rule makes a "no" count for the class on show, even if she has changed that.
      const same = condition === query.condition && class_id === query.class_id;
      await answer({ verdict, class_id, rule: same ? null : condition });
    });

  function describe(rule) {
    const runs = editor ? rule.sentence : [...rule.sentence.slice(0, -1), [label.value, true]];
    fill(said, sentence(runs, "p.sentence"), !rule.can_bind && h("p.muted.small", GUIDES));
    if (verdicts.dataset.binding === String(rule.can_bind)) return;
    verdicts.dataset.binding = rule.can_bind;
    const each = ([shortcut, verdict, name, meaning]) =>
      choice(shortcut, h("span", name, h("small", meaning)), judge(verdict));
    fill(verdicts, [rule.can_bind ? BINDING : GUIDING, USUALLY, NO].map(each));
  }

  function show(rule, offer) {
    [shown, shownOffer, editor, adjust.hidden] = [rule, offer, null, false];
    describe(rule);
    fill(evidence, matches(rule));
    why?.show(offer);
  }

  /** A slow reply never replaces that to a later pick. */
  async function load(request, offer) {
    const turn = ++asked;
    loading = true;
    try {
      const draft = await post("rules/preview", { ...request, class_id: chosenId(label) });
      if (turn === asked) show(draft, offer);
    } finally {
      if (turn === asked) loading = false;
    }
  }

  function cancel() {
    if (!editor) return;
    show(shown, shownOffer);
    refocus();
  }

  const edit = action(async () => {
    const onDraft = (draft) => editor && draft && describe(draft);
    editor ??= await ruleEditor({ classes, rule: shown.condition, label: label.value, onDraft });
    fill(evidence, h("div", button(".quiet", ["Cancel the edit", key("Esc")], cancel)), editor.element);
    adjust.hidden = true;
    editor.focus();
  });
  const why =
    (asksWhy || null) &&
    phrases(query, [first, ...query.alternatives], {
      pick: (offer) => action(() => load({ rule: offer.condition }, offer))(),
      own: (value) => (value ? action(() => load({ parts: [{ form: "ngram", value }] }))() : edit()),
      none: () => answer({ verdict: "none" }),
    });
  // Leaving a field gives the keys back to the verdicts.
  const onkeydown = (event) => {
    if (event.key === "Escape" && editor && !event.isComposing) return cancel();
    if (event.isComposing || !event.target.matches("input, select")) return;
    if (event.key === "Enter" || event.key === "Escape") {
      event.preventDefault();
      refocus();
    }
  };
  adjust.append(button(".quiet", ["Edit the rule", key("E")], edit));
  show(query, first);
  const heading = asksWhy ? [isTagged ? "What gives this text the tag " : "What makes this text ", named(query.label), "?"] : ["Does this rule hold?"];
  const title = h("h2", heading);
  const keys = { a: judge("always"), y: judge("usually"), n: judge("no"), e: edit, escape: cancel };
  return {
    content: [title, why?.content, said, h("div.stack.tight", { onkeydown }, adjust, evidence), verdicts],
    keys: { ...keys, ...why?.keys, c: () => (editor?.label ?? label).focus() },
    say: `${title.textContent} ${plain(query.sentence)}. It matches ${covering(query)}.`,
  };
}
