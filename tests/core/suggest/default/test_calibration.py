from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.suggest.default.calibration import RIGHT_WHEN_SURE, sure_from


def test_guesses_of_one_confidence_are_sure_together_or_not_at_all():
    assert sure_from([(1.0, True)] * 10 + [(1.0, False)] * 90) is None
    assert sure_from([(0.95, True)] * 30 + [(0.8, True)] * 5 + [(0.8, False)] * 20) == 0.95
    assert sure_from([(1.0, True)] * 95 + [(1.0, False)] * 5) == 1.0


@given(st.lists(st.tuples(st.sampled_from([0.7, 0.8, 1.0]), st.booleans(), st.integers(1, 60))))
def test_what_counts_as_sure_was_right_nine_times_in_ten(batches):
    outcomes = [(confidence, right) for confidence, right, count in batches for _ in range(count)]
    if threshold := sure_from(outcomes):
        sure = [right for confidence, right in outcomes if confidence >= threshold]
        assert sum(sure) >= RIGHT_WHEN_SURE * len(sure)
