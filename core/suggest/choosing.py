"""Turns a model's name or folder into the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nightdesk.core.records import CodedArticle
from nightdesk.core.settings import Settings
from nightdesk.core.suggest import SHIPPED, papers
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.heads import heads_in, usable_heads_in
from nightdesk.core.suggest.model import Model, ModelLoadError
from nightdesk.core.suggest.reading.reader import Reader, open_cache

MODEL_NAMES = ("default", "shipped", "chat", *papers.PAPER_MODELS)


@dataclass(frozen=True)
class Models:
    """The models of the team whose database and settings are in `folder`."""

    folder: Path
    settings: Settings
    has_database: bool = True
    """Without one, nothing is written to `folder` unasked."""
    reviews: Callable[[], Sequence[CodedArticle]] = tuple
    """Fetches the team's reviews, if a model wants them as examples."""

    @cached_property
    def reader(self) -> Reader:
        cache = open_cache(self.folder / "models" if self.has_database else None)
        offline = self.settings.model_folder
        return Reader(cache, self.folder / Path(offline).expanduser() if offline else None)

    def home_of(self, name: str) -> Path:
        """Where `train` puts a model unless it is told otherwise."""
        return self.folder / "models" / papers.paper_folder_name(name)

    def load(self, choice: str | None = None) -> Model:
        """By name or by folder; with neither, the one that the settings name."""
        name = choice or self.settings.model
        if name == "shipped":
            return DefaultEngine(name, self.reader, heads_in(SHIPPED))
        if name == "default":
            return self.default()
        if name == "chat":
            return self._chat()
        if name in papers.PAPER_MODELS:
            if not papers.is_paper_model(self.home_of(name)):
                raise ModelLoadError(f"{name} is not trained. Run: nightdesk train --model {name}")
            return papers.load_paper_model(self.home_of(name), self.default(), name)
        trained = Path(name) if choice else self.folder / Path(name).expanduser()
        if papers.is_paper_model(trained):
            return papers.load_paper_model(trained, self.default())
        if heads_in(trained):
            heads = heads_in(SHIPPED) | usable_heads_in(trained)
            return DefaultEngine(trained.resolve().name, self.reader, heads)
        raise ModelLoadError(
            f"There is no model {name!r}. Name a folder that `nightdesk train` wrote, "
            f"or one of: {', '.join(MODEL_NAMES)}."
        )

    def default(self) -> DefaultEngine:
        """The team's heads where it has trained some, and otherwise the shipped ones."""
        own = usable_heads_in(self.home_of("default"))
        learnt = sum(len(heads.learnt) for heads in own.values())
        name = f"default+{learnt}" if own else "default"
        return DefaultEngine(name, self.reader, heads_in(SHIPPED) | own)

    def _chat(self) -> Model:
        """Imported here, because the client library takes a second to load."""
        from nightdesk.core.suggest.chat.engine import ChatEngine
        from nightdesk.core.suggest.chat.prompt import Examples
        from nightdesk.core.suggest.chat.server import ChatServer

        server = ChatServer(self.settings)
        return ChatEngine(server, self.default(), Examples(self.reader, self.reviews()))
