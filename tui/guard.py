"""Keeps a burst, a paste or a held key from deciding what nobody has seen."""

from dataclasses import dataclass
from enum import Enum, auto
from math import inf

BURST_SECONDS = 0.020
AFTER_DECISION_SECONDS = 0.150
REPEAT_SECONDS = 0.100
"""A held key repeats faster than this, and no finger does."""
REPEAT_DELAY_SECONDS = 0.700
"""The longest that a keyboard waits before it starts to repeat."""
DOUBLE_CLICK_SECONDS = 0.500
CLICK = "click"
"""The guard takes the mouse's button for a key of this name."""


class Weight(Enum):
    """How much an action decides, and so how sure the guard must be that its key was meant."""

    PLAIN = auto()
    """Never waits and is never refused, since SSH bunches keys."""
    CAREFUL = auto()
    """Accepts a guess or removes something, on the screen."""
    DECIDING = auto()
    """Decides what is on the screen."""
    REACHING = auto()
    """Reaches beyond the screen, as undo does, so not even a burst's first key may do it."""


@dataclass(frozen=True)
class Verdict:
    refusal: str | None = None
    hold_seconds: float = 0
    """Act only after this long, and not at all if the key turns out to start a run."""


class KeyGuard:
    def __init__(self) -> None:
        self._last_key = ""
        self._last_press = self._last_decision = self._last_refusal = -inf

    def continues_run(self, key: str, at: float) -> bool:
        gap = at - self._last_press
        return gap < BURST_SECONDS or (key == self._last_key and gap < REPEAT_SECONDS)

    def judge(self, key: str, at: float, weight: Weight, painted_at: float) -> Verdict:
        """Call it for every key, with the time at which that arrived."""
        verdict = (
            Verdict() if weight is Weight.PLAIN else self._verdict(key, at, weight, painted_at)
        )
        self._last_key, self._last_press = key, at
        if verdict.refusal:
            self._last_refusal = at
        return verdict

    def decided(self, at: float) -> None:
        self._last_decision = at

    def _verdict(self, key: str, at: float, weight: Weight, painted_at: float) -> Verdict:
        if self.continues_run(key, at):
            return Verdict("it came in a burst of keys")
        if key == self._last_key == CLICK and at - self._last_press < DOUBLE_CLICK_SECONDS:
            return Verdict("it was the second of a double click")
        if at - self._last_decision < AFTER_DECISION_SECONDS:
            return Verdict("it came too soon after the last decision")
        if at < painted_at:
            return Verdict("this was not on the screen yet")
        if weight is Weight.CAREFUL:
            return Verdict()
        same_key = self._last_press if key == self._last_key else -inf
        if at - max(same_key, self._last_refusal) < REPEAT_DELAY_SECONDS:
            return Verdict(hold_seconds=REPEAT_SECONDS)
        return Verdict(hold_seconds=BURST_SECONDS if weight is Weight.REACHING else 0)
