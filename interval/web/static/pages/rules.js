// Every rule with its figures.

import { address, download, get, getClasses, post, send, upload } from "../api.js";
import { range } from "../charts.js";
import { $, button, count, covering, h, isTagged, number, percent, select, sentence } from "../dom.js";
import { editRule, GUIDES, savedWords } from "../editor.js";
import { action, dialog, notify, saving } from "../feedback.js";
import { listing } from "../listing.js";

const VERDICTS = { always: "Always", usually: "Usually", no: "Rejected", written: "Written" };
if (isTagged) VERDICTS.never = "Never";

function overruled({ overruled: all, outranked, binds, stale }) {
  const rivals = binds ? "a narrower rule" : "a rule that binds";
  const by = [
    outranked && `${number(outranked)} by ${rivals}`,
    all > outranked && `${number(all - outranked)} by ${binds ? "labels" : "the model or labels"}`,
  ];
  return (by.filter(Boolean).join(", ") || "never") + (stale ? " (updating…)" : "");
}

function figures(rule) {
  const figure = (name, ...value) => h("div", h("dt", name), h("dd", value));
  const aside = (words) => h("span.muted", ` (${words})`);
  return h(
    "dl.figures",
    figure("Covers", covering(rule), aside(percent(rule.share))),
    figure("Overlap", percent(rule.overlap)),
    figure("Conflicts", percent(rule.conflicts)),
    figure("Labels agree", rule.labelled ? `${rule.agreeing} of ${rule.labelled}` : "none yet"),
    figure("Overruled", rule.overruled === null ? "not known yet" : overruled(rule)),
    figure(
      "Precision",
      rule.precision ? `about ${percent(rule.precision.value)}` : "not known yet",
      rule.precision && aside(range(rule.precision)),
    ),
  );
}

function remove(rule) {
  const submit = async () => {
    await send("DELETE", `rules/${rule.id}`);
    await load();
  };
  const note = h("p.muted", "Its verdict is forgotten too. To keep both, switch it off instead.");
  dialog("Delete this rule?", [sentence(rule.sentence), note], { confirm: "Delete", submit });
}

function item(rule) {
  const change = async (changes) => {
    await send("PATCH", `rules/${rule.id}`, changes);
    await load();
  };
  const save = ({ rule: condition, class_id }) => change({ rule: condition, class_id });
  const edit = async () => {
    const classes = await getClasses();
    const label = classes.find(({ id }) => id === rule.class_id)?.name;
    await editRule("Edit the rule", { classes, rule: rule.condition, label, mayKeep: true }, save);
  };
  const verdicts = { ...VERDICTS, always: rule.can_bind ? "Always" : "Nearly always" };
  const verdict = select(Object.entries(verdicts), rule.verdict, {
    "aria-label": "Verdict",
    class: "medium",
    onchange: saving(rule.verdict, (value) => change({ verdict: value })),
  });
  const onchange = saving(rule.enabled, (enabled) => change({ enabled }));
  const box = h("input", { type: "checkbox", checked: rule.enabled, onchange });
  const against = `${rule.labelled - rule.agreeing} of its ${rule.labelled} labelled matches`;
  const warning = `The labels contradict this rule: ${against} say otherwise.`;
  const about = h(
    "p.meta",
    !rule.enabled && h("span.tag", "Off"),
    rule.binds && h("span.tag.good", "Binds"),
    rule.enabled && !rule.binds && rule.verdict !== "no" && h("span.tag", "Guides"),
    h("span", "by ", h("bdi", rule.expert), rule.seconds != null && ` in ${rule.seconds} s`),
    h("code", rule.condition),
  );
  const controls = h(
    "div.row",
    verdict,
    rule.verdict !== "no" && h("label.check.small", box, "In use"),
    h("a.button.quiet.small", { href: address("explore", { rule: rule.condition }) }, "Matches"),
    button("", "Edit", action(edit)),
    button(".quiet", "Delete", () => remove(rule)),
  );
  return h(
    "li.stack.tight",
    h("div.item", h("div", sentence(rule.sentence), about), controls),
    figures(rule),
    ["always", "never"].includes(rule.verdict) && !rule.can_bind && h("p.muted.small", GUIDES),
    rule.contradicted && h("p.banner.warn.small", `${warning} Narrow it, or switch it off.`),
  );
}

const load = listing($("#rules"), {
  fetchPage: (paging) => get("rules", paging),
  item,
  unfinished: ({ items }) => items.some((rule) => rule.stale),
  empty: "No rules yet. They come up as you teach, and you can write or import your own.",
});

async function add(rule) {
  notify(savedWords(await post("rules", rule), rule.verdict));
  await load(0);
}

async function importFile({ target: input }) {
  const [file] = input.files;
  if (!file) return;
  const { rules } = await upload("rules/import", file).finally(() => (input.value = ""));
  notify(`Imported ${count(rules, "rule")}.`);
  await load(0);
}

const compose = async () =>
  editRule("New rule", { classes: await getClasses(), mayBind: true, mayKeep: true }, add);
$("#new").addEventListener("click", action(compose));
$("#import").addEventListener("click", () => $("#rule-file").click());
$("#rule-file").addEventListener("change", action(importFile));
$("#export").addEventListener(
  "click",
  action(() => download("rules")),
);
