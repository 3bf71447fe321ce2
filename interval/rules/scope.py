"""Where a condition that needs models is sought. Its predicates may be known for different numbers
of texts, and it is known for the fewest of those."""

from collections.abc import Mapping

from interval.corpus.bag import Bag
from interval.corpus.texts import Texts
from interval.features.families import family_of
from interval.features.pool import Pool
from interval.rules.language import Condition, Predicate, predicates, uses

_NONE = Bag.of_ids([])


def slow_family(predicate: Predicate) -> str | None:
    """The family whose names it looks in, unless it needs none or only the embedding."""
    if predicate.kind not in ("entity", "pos", "prompt"):
        return None
    return family_of(predicate.kind, predicate.args[0] if predicate.kind == "prompt" else None)


def slow_families(*conditions: Condition) -> set[str]:
    return set(filter(None, (slow_family(p) for each in conditions for p in predicates(each))))


class Scope(Texts):
    """The first docs of `plain`, for which `bags` has the slow families and `pool` the vectors."""

    def __init__(self, size: int, plain: Texts, pool: Pool | None, bags: dict[str, Bag]) -> None:
        super().__init__(plain.texts)
        self.size, self.plain, self.pool, self.bags = size, plain, pool, bags

    def __len__(self) -> int:
        return self.size

    @classmethod
    def of(
        cls,
        condition: Condition,
        plain: Texts,
        pool: Pool | None,
        details: Mapping[str, Bag],
        most: int,
    ) -> "Scope":
        """Of at most so many docs. `details` may go further than the pool's own blocks."""
        loaded = {name: block.bag for name, block in pool.blocks.items()} if pool else {}
        bags = {
            family: max(details.get(family, _NONE), loaded.get(family, _NONE), key=len)
            for family in sorted(slow_families(condition))
        }
        embedded = len(pool or ()) if uses(condition, "like") else most
        size = min(most, len(plain), embedded, *map(len, bags.values()))
        # Kept with what it refers to, so that it is matched once and never outlives a pool.
        key = "scope", size, embedded, len(plain), *bags
        return (pool or plain).memo(key, lambda: cls(size, plain, pool, bags))
