// Comparing the model with one that was downloaded earlier.

import { address, upload } from "./api.js";
import { intervalBar, range } from "./charts.js";
import { $, count, excerpt, fill, h, isTagged, labelled, number, percent, table, waiting } from "./dom.js";
import { action } from "./feedback.js";
import { part } from "./reasons.js";

const CHANGES = 20;
const VERDICTS = {
  new: "The new model is right more often.",
  old: "The earlier model is right more often.",
  null: "The audit cannot tell which is better.",
};

function duel(audit) {
  if (!audit) {
    const link = h("a.button", { href: address("audit") }, "Audit the model");
    return h("div.banner", h("p", "Only an audit can tell which is right more often."), link);
  }
  const row = (name, score, alone) => [
    name,
    [intervalBar(score), percent(score.value), h("div.muted.small", range(score))],
    number(alone),
  ];
  const rows = [row("Earlier", audit.old, audit.only_old), row("New", audit.new, audit.only_new)];
  const taught =
    audit.taught > 0 && ` Left out: ${count(audit.taught, "text")} that the earlier model was taught.`;
  const worrying = audit.better === "old" || audit.out_of_date;
  return [
    h(
      worrying ? "div.banner.warn" : "div.banner",
      h("p", h("strong", VERDICTS[audit.better]), ` ${audit.scope}`, taught),
    ),
    table(
      "Both models on the audit",
      ["Model", `Right, of ${number(audit.new.total)}`, "It alone is right"],
      rows,
    ),
  ];
}

function change({ old, new: now, text_ids: ids, examples }) {
  const title = h(
    "summary",
    `${count(ids.length, "text")} from `,
    h("strong", labelled(old)),
    " to ",
    h("strong", labelled(now)),
  );
  return h(
    "details",
    title,
    h(
      "ul.examples.small",
      examples.map((each) => h("li", excerpt(each.excerpt))),
    ),
  );
}

function report({ compared, partial, changed, changes, audit }) {
  const among = `${number(changed)} of ${partial ? "a sample of " : ""}${count(compared, "text")}`;
  const title = changes.length > CHANGES ? `The ${CHANGES} commonest changes` : "What changes";
  return [
    h("p", h("span.big", percent(changed / compared)), ` change ${isTagged ? "tags" : "class"} (${among})`),
    duel(audit),
    changed > 0 && part(title, changes.slice(0, CHANGES).map(change)),
  ];
}

export function offerComparison() {
  const [input, place] = [$("#earlier"), $("#comparison")];
  const compare = async () => {
    const [file] = input.files;
    if (!file) return;
    fill(place, waiting("Running both models…"));
    const result = await upload("compare", file).finally(() => fill(place) && (input.value = ""));
    fill(place, h("p.muted.small", "Compared with ", h("bdi", file.name), "."), report(result));
  };
  input.addEventListener("change", action(compare));
}
