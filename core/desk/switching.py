"""Turning codebooks on and off for the whole team, and what becomes of a draft then.

The choice is `codebooks` in `nightdesk.toml`. Every command reads it as it starts, and an open
desk follows it.
"""

from collections.abc import Callable

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.drafts import Draft, fitted
from nightdesk.core.desk.form import Form
from nightdesk.core.errors import NightdeskError
from nightdesk.core.files import replacing
from nightdesk.core.settings import SETTINGS_FILE, load_settings, read_text


def switch_codebook(dataset: Dataset, name: str, *, on: bool) -> None:
    """Change that one setting in the file, and keep the rest of it as it was written."""
    import tomlkit

    path = (dataset.folder / SETTINGS_FILE).resolve()
    with dataset.store.write():  # so that two coders who switch at once both have their way
        names = load_settings(dataset.folder).codebooks
        if (dataset.codebook(name).name in names) == on:
            return
        if names == (name,):
            raise NightdeskError(f"Turn another codebook on first: {name} is the only one.")
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        listed = document.setdefault("codebooks", list(names))
        if on:
            order = list(dataset.all_codebooks)
            listed.insert(sum(each in order[: order.index(name)] for each in names), name)
        while not on and name in listed:
            listed.remove(name)
        try:
            with replacing(path) as file:
                file.write(tomlkit.dumps(document).encode())
        except OSError as error:
            raise NightdeskError(f"{path} cannot be changed: {error.strerror}.") from None


def codebooks_for(dataset: Dataset, draft: Draft) -> dict[str, Codebook]:
    """The team's codebooks, and any that was turned off while the draft had events under it."""
    used = {entry.codebook for form in (draft.form, *draft.earlier) for entry in form.entries}
    return dataset.codebooks | {
        name: codebook for name, codebook in dataset.all_codebooks.items() if name in used
    }


def under_todays_codebooks(dataset: Dataset, draft: Draft, fresh: Callable[[], Draft]) -> Draft:
    """A saved draft, with the events of a `fresh` one under each codebook turned on since.

    The number of events becomes a stop. Otherwise Enter would say that the article has nothing
    under a codebook that its coder never looked for.
    """
    codebooks = codebooks_for(dataset, draft)
    draft = fitted(draft, codebooks)
    added = codebooks.keys() - set(draft.codebooks or codebooks)
    if draft.pending:
        return draft
    if not added:
        return replace(draft, codebooks=tuple(codebooks))
    first = fresh()
    entries = [entry for entry in first.form.entries if entry.codebook in added]
    spare = tuple(entry for entry in first.form.spare if entry.codebook in added)

    def widened(form: Form) -> Form:
        wider = form.adding(*entries).at(form.cursor)
        return replace(wider, spare=form.spare + spare, count_sure=False)

    return replace(
        draft,
        form=widened(draft.form),
        earlier=tuple(map(widened, draft.earlier)),
        prefilled=draft.prefilled | {n: each for n, each in first.prefilled.items() if n in added},
        codebooks=tuple(codebooks),
    )
