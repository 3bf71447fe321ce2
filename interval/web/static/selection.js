// Offering the words that are selected in a text as a rule.

import { button, fill, key } from "./dom.js";

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const LONGEST = 120;

/** What is selected within one `.text` in `scope`, widened to whole words. */
function selectedWords(scope) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return "";
  const range = selection.getRangeAt(0);
  const first = range.startContainer;
  const text = (first instanceof Element ? first : first.parentElement)?.closest(".text");
  if (!text || !scope.contains(text)) return "";
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const whole = text.textContent;
  const [from, chosen] = [before.toString().length, range.toString()];
  const start = from + chosen.search(/\S|$/);
  const end = Math.min(whole.length, from + chosen.trimEnd().length);
  if (end <= start) return "";
  const segments = WORDS.segment(whole);
  const last = segments.containing(end - 1);
  const words = whole.slice(segments.containing(start).index, last.index + last.segment.length);
  return words.length > LONGEST ? "" : words.replace(/\s+/g, " ").trim();
}

/** In a text that has the focus, an arrow selects the next word, and with Shift one more. */
function selectByKeys(event) {
  const direction = { ArrowLeft: "left", ArrowRight: "right" }[event.key];
  const [text, selection] = [event.target.closest(".text"), getSelection()];
  if (!direction || !text || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const inside = () => selection.rangeCount && text.contains(selection.focusNode);
  const onward = (direction === "right") !== text.matches(":dir(rtl)");
  if (!inside()) selection.collapse(text, onward ? 0 : text.childNodes.length);
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  if (!event.shiftKey) onward ? selection.collapseToEnd() : selection.collapseToStart();
  selection.modify("extend", onward ? "forward" : "backward", "word");
  if (!inside()) selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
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
  scope.addEventListener("keydown", selectByKeys);
  // Once the caller has put it in the page, so that `follow` does not take it for removed.
  setTimeout(() => document.addEventListener("selectionchange", follow) ?? follow());
  return { element, take };
}
