// A group of similar texts beside the rule editor, with a live check of which ones a draft matches.

import { button, excerpt, fill, h, sentence } from "./dom.js";
import { ruleEditor, secondsSince } from "./editor.js";
import { action } from "./feedback.js";
import { selectionOffer } from "./selection.js";

const selectable = (text) => Object.assign(excerpt(text.excerpt), { tabIndex: 0 });

/** `save` gets the rule, its class's id and the seconds since the group was shown. */
export async function groupWorkbench(group, classes, save, otherButton = null) {
  const list = h("ol.examples.checked");
  const tally = h("p.muted.small", { role: "status" });

  function show(draft) {
    const verdict = ({ matches }) =>
      matches ? h("span.tag.good", "matches") : h("span.tag", "no match");
    const texts = draft?.checked ?? group.texts;
    fill(
      list,
      texts.map((text) => h("li", selectable(text), draft && verdict(text))),
    );
    const matched = texts.filter((text) => text.matches).length;
    fill(tally, draft && `Your rule matches ${matched} of these ${texts.length}.`);
  }

  show(null);
  const textIds = group.texts.map((text) => text.text_id);
  const editor = await ruleEditor({ classes, textIds, onDraft: show });
  const shown = performance.now();
  const offer = selectionOffer(list, async (words) => {
    if (words) await editor.mention(words);
    editor.focus();
  });
  const suggestions = group.suggestions.map(({ words, condition, label }) => {
    const use = () => editor.load({ rule: condition, label: editor.label.value || label });
    return button(".chip", sentence(words, "span"), use);
  });
  const onsubmit = action(async () => {
    const { condition, class_id } = await editor.finished();
    await save({ rule: condition, class_id, seconds: secondsSince(shown) });
  });
  const buttons = h("div.row", h("button.primary", "Save the rule"), otherButton);
  editor.status.before(buttons); // above the matches, whose height keeps changing
  return h(
    "div.group",
    h("div.card.stack.tight", h("div.heading", h("h2", "The texts"), tally), list, offer.element),
    h(
      "form.card.stack",
      { onsubmit },
      h("h2", "Your rule"),
      suggestions.length > 0 &&
        h("div.stack.tight", h("h3", "Several of them…"), h("div.row", suggestions)),
      editor.element,
    ),
  );
}
