"""The visible text of HTML. It is taken once, where a text comes in."""

import html
import re
from typing import Any

from interval import limits

_BLOCKS = (
    "address article aside blockquote br caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table td "
    "th tr ul"
).replace(" ", "|")
_UNSEEN = "head iframe noscript script select style svg template title xml".replace(" ", "|")
_OTHERS = (
    "a abbr b base bdi bdo big body button cite code col colgroup del dfn em font html i img input "
    "ins kbd label link mark meta nobr option picture q s samp small source span strike strong sub "
    "sup tbody tfoot thead time tt u var wbr"
).replace(" ", "|")
_NAME = rf"{_BLOCKS}|{_UNSEEN}|{_OTHERS}|\w{{1,4}}:\w+"  # the last is Outlook's <o:p>

# "How to centre a <div>" names a tag, and a lone script or image is being quoted. HTML has more.
_MARKUP = re.compile(
    rf"</(?:{_BLOCKS}|{_OTHERS}|head|style)\s*>|<br\s*/?>|<(?:p|li|html|body)>\S"
    rf"|<(?:{_BLOCKS}|a|body|font|html|span)\s[^<>=]{{1,200}}=[^<>]*+>[^\s?.,]",
    re.I,
)
_NOT_A_TAG = re.compile(rf"<(?!/?(?:{_NAME})(?=[\s/>])|!|\?xml)", re.I)
_HIDING = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
# Feeds escape twice, and some lose the ampersand.
_REFERENCE = re.compile(r"&(?:amp;)?#?\w{1,10};|(?<= )#\d{2,3};|\b(?:quot|amp|lt|gt);")
_BREAK = "\ufdd0"  # not a character of any text

_IF_CLOSED = r"(?:\s[^<>]*)?/?>(?=[\s\S]*?</)"
# For ONNX's tokenizer, which has patterns and no parser. It gives the same words for usual HTML.
APPROXIMATION = [
    (rf"(?i)<({_UNSEEN})\b[\s\S]*?</\1\s*>|<!--[\s\S]*?-->|<!doctype[^<>]*>", ""),
    (rf"(?i)<(?:{_BLOCKS}){_IF_CLOSED}|<br\s*/?>|&nbsp;", " "),
    (rf"(?i)<(?:{_NAME}){_IF_CLOSED}", ""),
    (rf"(?i)</(?:{_BLOCKS})\s*>", " "),
    (rf"(?i)</(?:{_NAME})\s*>", ""),
    *[
        ("&amp;", "&"),
        ("&?\\bquot;", '"'),
        ("(?:&|(?<= ))#39;|&#x27;", "'"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ],
]


def visible(text: str) -> str:
    """What a browser would show of HTML, a block to a line. Any other text only has references
    such as &amp; written out."""
    if "<" in text and _MARKUP.search(text):
        limits.check("An HTML text", text.count("<"), limits.HTML_TAGS, "tags", "Split it up.")
        return _rendered(text)
    return _REFERENCE.sub(_character, text) if ";" in text else text


def _character(reference: re.Match[str]) -> str:
    whole = reference[0] if reference[0].startswith("&") else f"&{reference[0]}"
    plain = html.unescape(html.unescape(whole))
    # In "?a=1&copy2;" only a part is a name, and so nothing is meant by it.
    return reference[0] if len(plain) > 2 else plain


def _rendered(text: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # Outside a table, a cell's tags are dropped, and only a space keeps its words apart.
    page: Any = LexborHTMLParser(_NOT_A_TAG.sub("&lt;", text).replace("</td>", "</td> "))
    styled = (n for n in page.css("body [style]") if _HIDING.search(n.attributes["style"] or ""))
    for node in [*page.css(_UNSEEN.replace("|", ",") + ", body [hidden]"), *styled]:
        node.decompose(recursive=False)  # it may lie inside one that is gone already
    blocks = page.css(_BLOCKS.replace("|", ","))
    for node in blocks:
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    shown = page.body.text() if page.body else ""
    # Where no tag breaks a line, or some lines are laid out already, the text's own breaks count.
    own_lines = not blocks or page.css_first("pre")
    lines = (shown.replace("\n", _BREAK) if own_lines else shown).split(_BREAK)
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
