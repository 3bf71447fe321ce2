// Choosing the operating point: a share of one class to catch, and when to ask a person.

import { get, getClasses, send } from "./api.js";
import { sharePlot } from "./charts.js";
import { $, chosenId, classSelect, field, fill, h, isTagged, named, percent, select } from "./dom.js";
import { action, notify } from "./feedback.js";

function inWords(share) {
  const whole = [10, 20, 100].find((size) => Number.isInteger(+(share * size).toFixed(6)));
  return whole ? `${Math.round(share * whole)} in ${whole}` : percent(share);
}

/** A plot with a list of its points. A level that was set elsewhere stays on offer. */
function choice({ title, axis, none, words, outcome, steps, series, chosen }) {
  const levels = steps.map((step) => step.level);
  const offered = [...new Set([...levels, chosen ?? levels[0]])].sort();
  const list = select([["", none], ...offered.map((level) => [level, words(level)])], chosen);
  const [plot, said] = [h("div.stack.tight"), h("p", { role: "status" })];
  const show = () => {
    const step = steps.find(({ level }) => level === +list.value);
    fill(plot, sharePlot(title, axis, levels, series, step?.level, pick));
    fill(said, step && outcome(step));
  };
  const pick = (level) => {
    list.value = level;
    show();
  };
  list.addEventListener("change", show);
  show();
  return { parts: [field(title, list), said, plot], level: () => +list.value || null };
}

const line = (name, steps, key) => ({ name, values: steps.map((step) => step[key]) });

function catching({ label, catching: steps, chosen }) {
  return choice({
    title: "How many to catch",
    axis: "Caught",
    none: isTagged ? "Use its usual threshold" : "Just take the likeliest class",
    words: (level) => `Catch ${inWords(level)}`,
    outcome: ({ flagged, precision }) => [
      `About ${percent(flagged)} of all texts would get `,
      named(label),
      `, and ${percent(precision)} of those rightly.`,
    ],
    steps: steps.map((step) => ({ ...step, level: step.recall })),
    series: [line("Given it rightly", steps, "precision"), line("Given it at all", steps, "flagged")],
    chosen: chosen.catch === label ? chosen.recall : null,
  });
}

function reviewing({ reviewing: steps }, chosen) {
  return choice({
    title: "What to send to a person",
    axis: "Sure below",
    none: "Nothing",
    words: (level) => `What it is under ${percent(level)} sure of`,
    outcome: ({ sent, accuracy }) =>
      `About ${percent(sent)} of the texts would go to a person` +
      (accuracy ? `, and ${percent(accuracy)} of the rest would be right.` : "."),
    steps: steps.map((step) => ({ ...step, level: step.below })),
    series: [line("Right, of the rest", steps, "accuracy"), line("Sent", steps, "sent")],
    chosen,
  });
}

export async function showOperatingPoint(classId = null, below = undefined) {
  const place = $("#operating-point");
  const classes = await getClasses();
  if (classes.length < 2) return fill(place, h("p.muted", "This needs at least two classes."));
  const offered = await get("operating-point", { class_id: classId });
  const first = catching(offered);
  const second = reviewing(offered, below === undefined ? offered.chosen.review_below : below);
  const onchange = action(async () => {
    await showOperatingPoint(chosenId(which), second.level());
    $("#catch").focus();
  });
  const which = classSelect(classes, offered.label, { id: "catch", onchange });
  const onsubmit = action(async () => {
    const recall = first.level();
    const class_id = recall && chosenId(which);
    await send("PUT", "operating-point", { class_id, recall, review_below: second.level() });
    notify("Saved. It holds on every screen, and in every download from now on.");
  });
  const columns = h(
    "div.plots",
    h("div.stack.tight", field(`A ${isTagged ? "tag" : "class"} that must not be missed`, which), first.parts),
    h("div.stack.tight", second.parts),
  );
  const partial = offered.partial && h("p.muted.small", "They rest on the texts read so far.");
  const save = h("div", h("button.primary", "Save this choice"));
  fill(place, h("form.stack", { onsubmit }, partial, columns, save));
}
