// Inviting experts, and revoking their links.

import { get, post, send } from "../api.js";
import { $, budgetOf, button, count, fill, h, number, percent, when } from "../dom.js";
import { action, dialog, notify } from "../feedback.js";
import { listing } from "../listing.js";

const form = $("#invite");
const LOCAL =
  "This address works on this computer only. For others to reach it, start the server with " +
  "--host and --allow-host, and open it by that name.";

function revoke({ id, session }) {
  const submit = async () => {
    await send("DELETE", `invitations/${id}`);
    await load();
  };
  const words = h("p", "The link stops working at once. The answers given so far stay.");
  dialog(`Revoke the link for ${session.expert}?`, words, { confirm: "Revoke", submit });
}

function reissue({ id, session }) {
  const submit = async () => {
    const issued = await post(`invitations/${id}/link`);
    await load();
    setTimeout(showLink, 0, issued); // once the dialog has given the focus back
  };
  const words = h("p", "It leads to the same answers and budget. The old link stops working.");
  dialog(`Make a new link for ${session.expert}?`, words, { confirm: "Make it", submit });
}

function item(invitation) {
  const { expert, budget, spent, minutes, answers, finished, audit, overlap } = invitation.session;
  const used = budget
    ? `${number(spent)} of ${count(budget, "answer")}`
    : `${count(answers, "answer")}, with a budget of ${count(minutes, "minute")}`;
  const about = h(
    "p.meta",
    invitation.revoked && h("span.tag.bad", "revoked"),
    finished && h("span.tag.good", "finished"),
    h("span", used),
    audit && h("span", "audit"),
    overlap > 0 && h("span", `rechecks up to ${percent(overlap)}`),
    h("span", `invited ${when(invitation.created)}`),
  );
  const label = { "aria-label": `Revoke the link for ${expert}` };
  const stop = !invitation.revoked && button("", "Revoke", () => revoke(invitation), label);
  const again = button("", "New link", () => reissue(invitation), {
    "aria-label": `New link for ${expert}`,
  });
  return h("li.item", h("div", h("strong", h("bdi", expert)), about), h("div.row", again, stop));
}

function showLink({ link, session }) {
  const box = h("input.grow.code", { value: link, readonly: true, "aria-label": "The link" });
  const copy = action(async () => {
    box.select();
    // Browsers keep the clipboard from pages that are not served over HTTPS or locally.
    if (!navigator.clipboard) return notify("The link is selected. Copy it with Ctrl+C.");
    await navigator.clipboard.writeText(link);
    notify("The link is copied.");
  });
  const local = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const issued = h(
    "div.editor.stack.tight",
    h("p", "Send this link to ", h("bdi", session.expert), ". It is shown only this once."),
    h("div.row", box, button("", "Copy", copy)),
    local && h("p.muted.small", LOCAL),
  );
  fill($("#issued"), issued).hidden = false;
  box.focus();
  box.select();
}

async function invite() {
  const { expert, task } = form.elements;
  const asked = task.value === "audit" ? { audit: true } : { overlap: +task.value };
  showLink(await post("invitations", { expert: expert.value, ...budgetOf(form), ...asked }));
  expert.value = "";
  await load(0);
}

const load = listing($("#invitations"), {
  fetchPage: (paging) => get("invitations", paging),
  item,
  empty: "Nobody has been invited yet.",
});
form.addEventListener("submit", action(invite));
