// The budget left, and the last answer.

import { $, count, fill, h, labelled, number, plain } from "./dom.js";

let [ticking, deadline] = [null, Infinity];

export const timeIsUp = () => performance.now() >= deadline;

function clock(seconds) {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function lastAnswer({ kind, label, verdict, excerpt, sentence }) {
  const given = { skip: "Skipped", none: "No phrase", rule: verdict }[kind] ?? label ?? "No label";
  const about = h("bdi", plain(excerpt ?? sentence ?? []));
  return ["Last: ", h("strong", labelled(given)), " · ", about];
}

export function showMeter(session) {
  const { budget, spent, minutes, audit } = session;
  const ends = performance.now() + session.seconds_left * 1000;
  deadline = minutes ? ends : Infinity;

  function draw() {
    // The server's clock starts with the first question; it alone decides when time is up.
    const seconds = Math.max(0, (ends - performance.now()) / 1000);
    const left = [
      budget && [h("strong", number(budget - spent)), ` of ${count(budget, "answer")} left`],
      budget && minutes && " · ",
      minutes && [h("strong", clock(seconds)), " left"],
    ];
    fill($("#left"), audit && "Audit · ", left.filter(Boolean));
    $("#spent").value = Math.max(budget && spent / budget, minutes && 1 - seconds / 60 / minutes);
    // Once the time is up, an answer that is undone would not be asked for again.
    $("#undo").disabled = !session.last || timeIsUp();
  }

  clearInterval(ticking);
  if (minutes) ticking = setInterval(draw, 1000);
  draw();
  $("#meter").hidden = false;
  fill($("#last"), session.last && lastAnswer(session.last));
}
