import pytest

from tests.stress.team import Unavailable, shared_team
from tests.stress.trials import TRIALS


@pytest.mark.parametrize("name", TRIALS)
def test_no_confirmed_work_is_lost(name):
    """Each trial makes its own assertions."""
    with shared_team() as team:
        try:
            TRIALS[name](team, short=True)
        except Unavailable as reason:
            pytest.skip(str(reason))
