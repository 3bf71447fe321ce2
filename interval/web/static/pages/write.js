// Writing rules from groups of similar texts.

import { get, getClasses, latestSession, post } from "../api.js";
import { $, button, fill, h, isOwner } from "../dom.js";
import { savedWords } from "../editor.js";
import { action, notify } from "../feedback.js";
import { groupWorkbench } from "../group.js";

const session = isOwner || (await latestSession());
const place = $("#group");
let offset = 0;

async function save(rule) {
  const saved = await post(isOwner ? "rules" : `sessions/${session.id}/rules`, rule);
  const said = isOwner ? savedWords(saved) : "The rule is saved.";
  notify(`${said} It took you ${Math.round(rule.seconds)} s.`);
  await show();
}

async function show() {
  try {
    const group = await get("group", { offset: offset++ });
    const other = button("", "Show other texts", action(show));
    fill(place, await groupWorkbench(group, await getClasses(), save, other));
  } catch (error) {
    fill(place, h("p.card.empty", error.message));
  }
  place.tabIndex = -1;
  if (offset > 1) place.focus();
}

if (!isOwner && (session.finished || !session.rules)) {
  fill(place, h("p.card.empty", "Your invitation has no budget for rules."));
} else {
  await show();
}
