// Offering the words that are selected in a text as a rule.

import { button, fill, key } from "./dom.js";

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const LONGEST = 120;

/** What is selected within one `.text` in `scope`, widened to whole words. */
function selectedWords(scope) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return "";
  const range = selection.getRangeAt(0);
  const text = range.startContainer.parentElement?.closest(".text");
  if (!text || !scope.contains(text)) return "";
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const whole = text.textContent;
  const start = before.toString().length;
  const end = Math.min(whole.length, start + range.toString().length);
  if (end <= start) return "";
  const segments = WORDS.segment(whole);
  const last = segments.containing(end - 1);
  const words = whole.slice(segments.containing(start).index, last.index + last.segment.length);
  return words.length > LONGEST ? "" : words.replace(/\s+/g, " ").trim();
}

/** A button that follows the selection in `scope`. `pick` gets the words, or "" for none. */
export function selectionOffer(scope, pick, shortcut = null, invitation = "Select words to make a rule") {
  let words = "";
  const take = () => pick(words);
  // Pressing a button would clear the selection before the click arrives.
  const onmousedown = (event) => event.preventDefault();
  const element = button(".quiet.offer-rule", "", take, { onmousedown });

  function show() {
    const said = words ? `Make a rule from “${words}”` : invitation;
    fill(element, said, shortcut && key(shortcut)).classList.toggle("chip", Boolean(words));
  }

  function follow() {
    if (!element.isConnected) return document.removeEventListener("selectionchange", follow);
    words = selectedWords(scope);
    show();
  }

  show();
  // Once the caller has put it in the page, so that `follow` does not take it for removed.
  setTimeout(() => document.addEventListener("selectionchange", follow) ?? follow());
  return { element, take };
}
