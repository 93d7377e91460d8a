"""Tags: the codebook's categories, positions and details, and any that a team makes up."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec.structs import replace

from nightdesk.core.codebook.kinds.base import Context, Json, Kind, Part, is_names, read_texts
from nightdesk.core.codebook.kinds.completion import matching
from nightdesk.core.codebook.phrases import stems_in
from nightdesk.core.records import Record, Span, Value

TagKind = Literal["category", "position", "detail"]
_OFFERS = 12
_OTHER_SIDE = {"for": "against", "against": "for"}


class Tag(Record, frozen=True):
    name: str
    kind: TagKind
    category: str | None = None
    """The category that it usually comes with."""
    opposite: str | None = None
    cues: tuple[str, ...] = ()
    """Stems of the words that point to it in an article."""


class TagsKind(Kind):
    name = "tags"
    holds = tuple
    is_stated = False
    hint = "part of a tag's name, with ; between several"
    is_list = True
    upset_by = ("negation",)

    def __init__(
        self,
        key: str,
        known: Iterable[Tag] = (),
        needs: Sequence[TagKind] = (),
        no_position: str | None = None,
        former_names: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        super().__init__(key)
        self.known = {tag.name: tag for tag in known}
        self.needs = needs
        self.no_position = no_position
        self._spellings = {name.casefold(): name for name in self.known}
        self._former_names = former_names or {}

    def changed(
        self, kinds: Mapping[str, TagKind], renamed: Mapping[str, str], retired: Collection[str]
    ) -> "TagsKind":
        """The same field after a team's changes. `renamed` gives each old name's latest one."""

        def offered(name: str | None) -> str | None:
            name = renamed.get(name or "", name)
            return None if name in retired else name

        tags = self.known | {
            name: replace(self.known.get(name) or Tag(name, kind), kind=kind)
            for name, kind in kinds.items()
        }
        former_names: dict[str, list[str]] = {}
        for old, new in renamed.items():
            former_names.setdefault(new, []).append(old)
            if old in tags:
                heir = tags.get(new) or replace(tags[old], name=new)
                tags[new] = replace(heir, category=heir.category or tags[old].category)
        known = (replace(tag, category=offered(tag.category)) for tag in tags.values())
        return TagsKind(self.key, known, self.needs, offered(self.no_position), former_names)

    def fits(self, value: Value) -> bool:
        return is_names(value)

    def parts(self) -> tuple[Part, ...]:
        """All the tags, and those of each kind."""
        every = Part(self.key, stored="terms", is_list=True)

        def only(kind: TagKind) -> Part:
            def if_of_kind(name: str) -> str | None:
                return name if self.kind_of(name) == kind else None

            return replace(every, name=self._part_key(kind), reduce=if_of_kind)

        return every, *map(only, get_args(TagKind))

    def kind_of(self, name: str) -> TagKind:
        """A tag that the codebook lacks is a position if it is worded like one."""
        if name in self.known:
            return self.known[name].kind
        is_side = name.casefold().startswith(("for ", "against ", "pro-", "anti-"))
        return "position" if is_side else "detail"

    def opposed(self, a: str, b: str) -> bool:
        """Under their present names or any that they had before."""
        ours, theirs = ((name, *self._former_names.get(name, ())) for name in (a, b))
        return a != b and any(self._named_opposites(x, y) for x in ours for y in theirs)

    def _named_opposites(self, a: str, b: str) -> bool:
        if a in self.known and self.known[a].opposite == b:
            return True
        side, _, cause = a.casefold().partition(" ")
        return side in _OTHER_SIDE and b.casefold() == f"{_OTHER_SIDE[side]} {cause}"

    def show_beside(self, value: Value | None, other: Value | None) -> str:
        """Only what is added and removed, if that is less to read."""
        ours, theirs = self.terms(value or ()), self.terms(other or ())
        changes = [f"+ {name}" for name in ours if name not in theirs]
        changes += [f"− {name}" for name in theirs if name not in ours]
        return "  ".join(changes) if 0 < len(changes) < len(ours) else self.show(value)

    def other_side(self, value: Value, context: Context) -> Value | None:
        """Each position that has an opposite, among the codebook's tags or the team's, turned."""
        names = self.terms(value)
        offered = [name for name in (*self.known, *context.tags) if name not in context.retired]
        turned = [next((b for b in offered if self.opposed(a, b)), a) for a in names]
        return None if turned == names else self.in_order(turned)

    def _find(self, value: tuple[str, ...], text: str, context: Context) -> list[Span]:
        """By each tag's cues and its own words. A position says more than its category."""
        found = []
        for name in sorted(value, key=lambda name: self.kind_of(name) != "position"):
            side, _, cause = name.partition(" ")
            own = cause if side.casefold() in _OTHER_SIDE else name
            cues = self.known[name].cues if name in self.known else ()
            found += stems_in(text, [*cues, own] if name != "Other" else cues)
        return found

    def settled(self, value: Value, before: Value | None) -> Value:
        """A new position replaces its opposite, and brings its usual category if none is set."""
        if not isinstance(value, tuple) or not self.fits(value):
            return value
        names = [str(name) for name in value]
        added = [name for name in names if not (isinstance(before, tuple) and name in before)]
        kept = self._compatible([*reversed(added), *names])
        names = [name for name in names if name in kept]
        if "category" not in map(self.kind_of, names):
            tags = [self.known[name] for name in self.in_order(added) if name in self.known]
            names += [tag.category for tag in tags if tag.category and tag.name in kept][:1]
        return self.in_order(names)

    def categories_for(self, added: Collection[str], present: Iterable[str]) -> set[str]:
        """Those of the present categories that new tags belong under: the usual, or the only."""
        categories = {name for name in present if self.kind_of(name) == "category"}
        if added and len(categories) == 1 and "category" not in map(self.kind_of, added):
            return categories
        usual = {self.known[name].category for name in added if name in self.known}
        return {name for name in categories if name in usual}

    def from_record(self, record: Json) -> tuple[str, ...] | None:
        names = (self._spellings.get(n.casefold(), n) for n in read_texts(record, self.key))
        return tuple(dict.fromkeys(names)) or None

    def _offers(self, typed: str, context: Context) -> list[tuple[str, ...]]:
        """Each part names one tag. The offers differ in the last; the final one is as typed."""
        parts = [part.strip() for part in typed.split(";") if part.strip()]
        if not parts:
            return []
        names = [n for n in dict.fromkeys([*context.tags, *self.known]) if n not in context.retired]
        spellings = self._spellings | {
            name.casefold(): name for name in (*context.tags, *context.retired)
        }
        literal = [spellings.get(part.casefold(), part) for part in parts]
        earlier = [
            part if part.casefold() in spellings else (matching(part, names) or [part])[0]
            for part in literal[:-1]
        ]
        offers = [[*earlier, name] for name in matching(literal[-1], names)[:_OFFERS]]
        offers += [[*earlier, literal[-1]], literal]
        allowed = filter(context.retired.isdisjoint, offers)
        return list(dict.fromkeys(tuple(dict.fromkeys(offer)) for offer in allowed))

    def _show(self, value: tuple[str, ...]) -> str:
        return "; ".join(value)

    def _identity(self, value: tuple[str, ...]) -> Hashable:
        return frozenset(map(str.casefold, value))

    def combine(self, values: Sequence[Value]) -> Value:
        """The union. Of two opposite positions, the one that more reports give stays."""
        reports = [value for value in values if isinstance(value, tuple) and self.fits(value)]
        votes = Counter(str(name) for report in reports for name in report)
        kept = self._compatible([name for name, _ in votes.most_common()])
        names = tuple(name for name in votes if name in kept)
        return (self.in_order(names) if len(reports) > 1 else names) or values[0]

    def _compatible(self, names: Sequence[str]) -> list[str]:
        """The names without those that an earlier one, or a stated position, rules out."""
        kept: list[str] = []
        for name in names:
            if not any(self.opposed(name, other) for other in kept):
                kept.append(name)
        stated = [name for name in kept if name != self.no_position]
        return stated if len(stated) < len(kept) and self._has_position(stated) else kept

    def _has_position(self, names: Iterable[str]) -> bool:
        return "position" in map(self.kind_of, names)

    def in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        order = ("category", "position", "detail")
        return tuple(sorted(dict.fromkeys(names), key=lambda n: order.index(self.kind_of(n))))

    def _terms(self, value: tuple[str, ...]) -> list[str]:
        return list(value)

    def _problems(self, value: tuple[str, ...]) -> list[str]:
        # The codebook cannot know what a team's own tag is, so it may be the position.
        kinds = {self.known[name].kind if name in self.known else "position" for name in value}
        way_out = {"position": f", or “{self.no_position}”"} if self.no_position else {}
        missing = [f"Add a {k} tag{way_out.get(k, '')}." for k in self.needs if k not in kinds]
        return missing + [
            f"“{a}” and “{b}” exclude each other. Remove one."
            for position, a in enumerate(value)
            for b in value[position + 1 :]
            if self.opposed(a, b)
        ]

    def _to_record(self, value: tuple[str, ...] | None) -> dict[str, Any]:
        return {self.key: list(value or ())}
