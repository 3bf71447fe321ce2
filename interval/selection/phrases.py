"""Which runs of words are terms that a person would keep in a rule."""

from collections import defaultdict
from collections.abc import Mapping

from interval import tuning
from interval.text.words import function_words

Phrase = tuple[str, ...]
_JOINERS = ("'", "-", ".", "/", "&", "_")  # marks that may stand inside a word


def is_telling(word: str, language: str) -> bool:
    """Whether it means something on its own. Single letters do only in scripts without spaces."""
    wordlike = word.isalnum() and not word.isdigit() and (len(word) > 1 or word > "\u0900")
    return wordlike and word not in function_words(language)


def whole_terms(counts: Mapping[Phrase, int], language: str, opening: bool) -> set[Phrase]:
    """Of phrases with the number of texts that have each: those that stand on their own, and are
    not nearly always part of a longer one. A text's `opening` may be of any words."""

    def stands(phrase: Phrase) -> bool:
        first, last = phrase[0], phrase[-1]
        if any(not word.isalnum() and word not in _JOINERS for word in phrase[1:-1]):
            return False
        if opening:
            return True
        starts = is_telling(first, language) or first in function_words(language, "opening")
        if is_telling(last, language):
            return starts
        # "top up" and "error 500", but not every preposition or number that follows a word.
        closes = len(phrase) == 2 and (
            last in function_words(language, "closing") or last.isdigit()
        )
        return (
            starts and closes and counts[phrase] >= tuning.COHESION * counts.get(phrase[:-1], 1e9)
        )

    standing = set(filter(stands, counts))
    # By phrase, the count of the commonest longer one that goes on after it, or leads up to it.
    after: dict[Phrase, int] = defaultdict(int)
    before: dict[Phrase, int] = defaultdict(int)
    paired: dict[str, int] = defaultdict(int)
    for phrase in standing:
        paired[phrase[0]] = max(paired[phrase[0]], counts[phrase] * (len(phrase) == 2))
        for cut in range(1, len(phrase)):
            after[phrase[:cut]] = max(after[phrase[:cut]], counts[phrase])
            before[phrase[cut:]] = max(before[phrase[cut:]], counts[phrase] * (not opening))

    def is_cut(phrase: Phrase) -> bool:
        """Also if its last word is nearly always half of a pair, as "top" is in "set my top"."""
        ends = [(phrase, after[phrase]), (phrase, before[phrase])]
        ends += [] if opening else [(phrase[-1:], paired[phrase[-1]])]
        return any(longer >= tuning.WHOLE_TERM * counts.get(part, 1e9) for part, longer in ends)

    return {phrase for phrase in standing if not is_cut(phrase)}
