// The three kinds of question. Each gives its `content`, its `keys`, the words to `say` to a
// screen reader and, if it is answered by typing, its `input`.

import { button, chosenId, classSelect, covering, fill, h, key, plain, sentence } from "./dom.js";
import { editRule, examples, ruleEditor } from "./editor.js";
import { action } from "./feedback.js";
import { groupWorkbench } from "./group.js";
import { choice, classPicker } from "./picker.js";
import { selectionOffer } from "./selection.js";

const VERDICTS = [
  ["A", "always", "Always", "hardly an exception"],
  ["Y", "usually", "Usually", "3 in 4 or more"],
  ["N", "no", "No", "less often"],
];

function instance(query, { classes, answer, write }) {
  const heading = "Which class is this text?";
  const text = h("blockquote.text.asked", { dir: "auto", tabindex: 0 }, query.text);
  const picker = classPicker(classes, query.likely, (class_id) => answer({ class_id }));
  const makeRule = (words) => action(() => editRule("Make a rule", { classes, words }, write))();
  const offer = query.session.rules && selectionOffer(text, makeRule, "R");
  return {
    content: [h("h2", heading), text, offer?.element, picker.element],
    keys: { ...picker.keys, r: offer?.take },
    input: picker.input,
    say: `${heading} ${query.text.slice(0, 2000)}`,
  };
}

function rule(query, { classes, answer, refocus }) {
  const heading = "Does this rule hold?";
  let editor = null;
  const said = h("div");
  const say = (segments) => fill(said, sentence(segments, "p.sentence"));
  const onchange = () => say([...query.sentence.slice(0, -1), [label.value, true]]);
  const label = classSelect(classes, query.label, { onchange });
  const sample = query.coverage > query.examples.length ? " Some of them, picked at random:" : "";
  const how = query.by_meaning ? ", by meaning rather than by exact words" : "";
  const covers = h("p.muted.small", `It matches ${covering(query)}${how}.${sample}`);
  const evidence = h("div.stack.tight", covers, examples(query));

  const edit = action(async () => {
    const onDraft = (draft) => draft && say(draft.sentence);
    editor ??= await ruleEditor({ classes, rule: query.condition, label: label.value, onDraft });
    fill(evidence, editor.element);
    adjust.hidden = true;
    editor.focus();
  });
  const judge = (verdict) =>
    action(async () => {
      const draft = await editor?.finished();
      const edited = draft && draft.condition !== query.condition ? draft.condition : null;
      await answer({ verdict, class_id: draft?.class_id ?? chosenId(label), rule: edited });
    });
  // Leaving a field gives the keys back to the verdicts.
  const onkeydown = (event) => {
    if (event.isComposing || !event.target.matches("input, select")) return;
    if (event.key === "Enter" || event.key === "Escape") {
      event.preventDefault();
      refocus();
    }
  };
  const adjust = h(
    "div.heading.adjust",
    h("label", "Change the class", label, key("C")),
    button(".quiet", ["Edit the rule", key("E")], edit),
  );
  const keys = { e: edit, c: () => (editor?.label ?? label).focus() };
  const verdicts = VERDICTS.map(([shortcut, verdict, name, meaning]) => {
    const give = (keys[shortcut.toLowerCase()] = judge(verdict));
    return choice(shortcut, h("span", name, h("small", meaning)), give);
  });
  say(query.sentence);
  return {
    content: [
      h("h2", heading),
      said,
      h("div.stack.tight", { onkeydown }, adjust, evidence),
      h("div.choices.verdicts", { role: "group", "aria-label": "Verdict" }, verdicts),
    ],
    keys,
    say: `${heading} ${plain(query.sentence)}. It matches ${covering(query)}.`,
  };
}

async function group(query, { classes, answer }) {
  const heading = "Which rule covers these texts?";
  const save = ({ rule, class_id }) => answer({ rule, class_id });
  const workbench = await groupWorkbench(query.group, classes, save);
  return { content: [h("h2", heading), workbench], keys: {}, say: heading };
}

export const question = (query, context) => ({ instance, rule, group })[query.kind](query, context);
