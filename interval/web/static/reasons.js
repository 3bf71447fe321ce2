// Why a text got its class: for Explore's "Why?" and the box for trying a text.

import { shareBars } from "./charts.js";
import { h, isTagged, sentence } from "./dom.js";

const DECIDED = {
  label: "This text was labelled so, and a label beats every rule.",
  rule: isTagged ? "A rule that binds decided its own tag." : "A rule that binds decided.",
};

export const part = (title, ...content) => h("div.stack.tight", h("h3", title), content);

function rule({ sentence: runs, binds, overruled }) {
  const tag = overruled ? h("span.tag.bad", "overruled") : h("span.tag", binds ? "binds" : "guides");
  return h("li", sentence(runs), tag);
}

/** `source` is what decided: a label, a rule or the model. */
export function reasons(source, { words, likeliest, rules }) {
  const weighty = words.map(([word]) => h("span.tag", h("bdi", word)));
  return [
    source !== "model" && h("p", DECIDED[source]),
    (source === "model" || (isTagged && source === "rule")) && part("The model’s view", shareBars(likeliest)),
    words.length > 0 && part("Words that weighed most", h("p.meta", weighty)),
    rules.length > 0 && part("Rules that match it", h("ul.examples.checked", rules.map(rule))),
  ];
}
