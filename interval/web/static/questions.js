// The three kinds of question. Each gives its `content`, its `keys`, the words to `say` to a
// screen reader and, if it is answered by typing, its `input`.

import { h, isTagged } from "./dom.js";
import { editRule } from "./editor.js";
import { action } from "./feedback.js";
import { groupWorkbench } from "./group.js";
import { classPicker } from "./picker.js";
import { ruleQuestion as rule } from "./rule-question.js";
import { selectionOffer } from "./selection.js";
import { tagPicker } from "./tags.js";

function instance(query, { classes, answer, write }) {
  const heading = isTagged ? "Which tags does this text have?" : "Which class is this text?";
  const text = h("blockquote.text.asked", { dir: "auto", tabindex: 0 }, query.text);
  const cell = ([name, value]) => h("span", h("bdi", name), ": ", h("strong", h("bdi", value)));
  const cells = Object.entries(query.cells).map(cell);
  const confirm = (class_id) => answer({ class_id });
  const picker = isTagged
    ? tagPicker(classes, query.likely, { confirm })
    : classPicker(classes, query.likely, confirm);
  const makeRule = (words) => action(() => editRule("Make a rule", { classes, words }, write))();
  const offer = query.session.rules && selectionOffer(text, makeRule, "R");
  return {
    content: [h("h2", heading), text, cells.length > 0 && h("p.meta", cells), offer?.element, picker.element],
    keys: { ...picker.keys, r: offer?.take },
    input: picker.input,
    say: `${heading} ${query.text.slice(0, 2000)}`,
  };
}

async function group(query, { classes, answer }) {
  const heading = "Which rule covers these texts?";
  const save = ({ rule, class_id }) => answer({ rule, class_id });
  const workbench = await groupWorkbench(query.group, classes, save);
  return { content: [h("h2", heading), workbench], keys: {}, say: heading };
}

export const question = (query, context) => ({ instance, rule, group })[query.kind](query, context);
