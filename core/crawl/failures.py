"""Why a page did not arrive. Each message is short enough for a column of a list."""

from nightdesk.core.errors import NightdeskError


class FetchError(NightdeskError):
    """The page failed, and may be tried again."""


class PostponedError(FetchError):
    """The page was not asked for, so this costs it none of its tries."""


class StatusError(FetchError):
    """The server answered, but not with the page."""

    def __init__(self, status: int, url: str) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.url = url

    @property
    def is_paywall(self) -> bool:
        return self.status in (401, 402, 403, 451)
