"""The work for an article grows no faster than its events and victims. It is counted, not timed."""

import cProfile
import pstats

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.sitting import Sitting
from tests.long_forms import make_queue, towns, venues, victims


def calls_to_open_and_link(path, codebook, reports):
    make_queue(path, codebook, reports)
    with Dataset.open(path) as dataset:
        ana = Sitting(dataset, "ana")
        ana.open(2)
        ana.submit(ana.sheet.decision("ana"))
        with cProfile.Profile() as profile:
            ana.open(4)
            assert ana.sheet.press_enter() == "accepted"
        assert ana.sheet.form.entries[0].event_id
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("make", [towns, venues, victims])
def test_five_times_the_form_is_not_much_over_five_times_the_calls(tmp_path, make):
    few, many = (calls_to_open_and_link(tmp_path / f"{n}.db", *make(n)) for n in (20, 100))
    assert many < 8 * few
