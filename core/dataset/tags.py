"""Adding, renaming, merging and retiring tags, across all events. Each can be undone."""

from msgspec.structs import replace

from nightdesk.core.codebook import Tag, TagsKind
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.renames import Renames, tag_fields, tags_kind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.store.tags import TeamTag, is_in_use, team_tags, term_counts
from nightdesk.core.text import clean_line

LONGEST_NAME = 100


class TagInUse(Record, frozen=True):
    tag: Tag
    events: int
    retired: bool
    former_names: tuple[str, ...]


def list_tags(dataset: Dataset) -> list[TagInUse]:
    """Every tag under its present name, most used first."""
    store = dataset.store
    own, renames = team_tags(store), Renames.load(store)
    listed: dict[str, TagInUse] = {}
    for codebook in dataset.all_codebooks.values():
        if kind := tags_kind(store, codebook):
            counts = term_counts(store, tag_fields(codebook)[0])
            for name in dict.fromkeys(map(renames.tag, [*counts, *kind.known, *own])):
                tag = kind.known.get(name) or Tag(name, kind.kind_of(name))
                listed[name] = TagInUse(
                    replace(tag, opposite=tag.opposite and renames.tag(tag.opposite)),
                    counts.get(name, 0) + (listed[name].events if name in listed else 0),
                    retired=name in own and own[name].retired,
                    former_names=tuple(old for old in renames.tags if renames.tag(old) == name),
                )
    return sorted(listed.values(), key=lambda each: -each.events)


def add_tag(dataset: Dataset, coder: str, name: str, kind: TagKind) -> None:
    """Add a tag to those that the whole team is offered."""
    name = _checked(name)
    with action(dataset, coder, f"add the {kind} “{name}”") as adding:
        taken = [each.tag.name for each in list_tags(dataset)] + list(team_tags(dataset.store))
        if same := _spelt_alike(name, taken):
            present = Renames.load(dataset.store).tag(same)
            raise NightdeskError(f"That tag is there already, as “{present}”.")
        _save(adding, TeamTag(name, kind))


def set_tag_kind(dataset: Dataset, coder: str, name: str, kind: TagKind) -> None:
    with action(dataset, coder, f"make “{name}” a {kind}") as setting:
        _save(setting, replace(_present(dataset, name), kind=kind))


def retire_tag(dataset: Dataset, coder: str, name: str, retired: bool = True) -> None:
    """Events keep a retired tag, but it is no longer offered or pre-filled."""
    with action(dataset, coder, f"{'retire' if retired else 'bring back'} “{name}”") as retiring:
        _save(retiring, replace(_present(dataset, name), retired=retired))


def rename_tag(dataset: Dataset, coder: str, old: str, new: str) -> str:
    """Where `new` is a tag already, the two are merged. Gives what was done, in words."""
    store, new = dataset.store, _checked(new)
    with store.write():
        renamed = _present(dataset, old)
        others = [each.tag.name for each in list_tags(dataset) if each.tag.name != old]
        kept = _spelt_alike(new, others)
        if kept:
            _refuse_unsound_merge(dataset, old, kept)
        elif new == old:
            raise NightdeskError(f"It is called “{old}” already.")
        elif (present := Renames.load(store).tag(new)) not in (new, old):
            raise NightdeskError(
                f"“{new}” is now “{present}”. Merge into that, or pick a new name."
            )
        description = f"merge “{old}” into “{kept}”" if kept else f"rename “{old}” to “{new}”"
        with action(dataset, coder, description) as renaming:
            if not kept:
                _save(renaming, replace(renamed, name=new, kind=_kind_to_keep(dataset, old, new)))
            _save(renaming, replace(renamed, replaced_by=kept or new))
    return description


def may_rename(dataset: Dataset, tag: TeamTag) -> bool:
    """Whether a rename from another database can be repeated here and change no event."""
    store = dataset.store
    if not tag.replaced_by or Renames.load(store).tag(tag.replaced_by) == tag.name:
        return False
    return not is_in_use(store, tag.name)


def _refuse_unsound_merge(dataset: Dataset, old: str, kept: str) -> None:
    for kind in _kinds(dataset):
        if kind.opposed(old, kept):
            raise NightdeskError(f"“{old}” and “{kept}” are opposites, and cannot be merged.")
        needed = kind.kind_of(old)
        if needed in kind.needs and kind.kind_of(kept) != needed:
            raise NightdeskError(
                f"“{old}” is a {needed}, which every event needs, and “{kept}” is a "
                f"{kind.kind_of(kept)}. Change the kind of one first."
            )


def _kind_to_keep(dataset: Dataset, old: str, new: str) -> TagKind | None:
    """None for a tag made up on the form whose new name is worded as the same kind."""
    for kind in _kinds(dataset):
        if old in kind.known or kind.kind_of(old) != kind.kind_of(new):
            return kind.kind_of(old)
    return None


def _kinds(dataset: Dataset) -> list[TagsKind]:
    kinds = (tags_kind(dataset.store, codebook) for codebook in dataset.all_codebooks.values())
    return [kind for kind in kinds if kind]


def _present(dataset: Dataset, name: str) -> TeamTag:
    tag = team_tags(dataset.store).get(name) or TeamTag(name)
    if tag.replaced_by:
        raise NightdeskError(f"“{name}” has meanwhile become “{tag.replaced_by}”. Change that.")
    if all(each.tag.name != name for each in list_tags(dataset)):
        raise NightdeskError(f"There is no tag “{name}”.")
    return tag


def _spelt_alike(name: str, names: list[str]) -> str | None:
    alike = [each for each in names if each.casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def _checked(name: str) -> str:
    name = clean_line(name)
    if not 0 < len(name) <= LONGEST_NAME or ";" in name:
        raise NightdeskError(f"A tag's name has 1 to {LONGEST_NAME} characters, and no semicolon.")
    return name


def _save(doing: DatasetAction, tag: TeamTag) -> None:
    doing.set("tag", (tag.name,), [tag.kind, tag.replaced_by, int(tag.retired)])
