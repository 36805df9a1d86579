import itertools
import time

import pytest

from handful.parallel import in_order


def test_results_keep_their_order_whichever_finishes_first():
    def work(number):
        time.sleep(0.002 * (number % 3))
        return -number

    assert list(in_order(work, range(30), workers=3)) == [-n for n in range(30)]


def test_only_a_few_jobs_are_drawn_ahead():
    jobs = itertools.count()
    results = in_order(str, jobs, workers=2, ahead=3)
    assert next(results) == "0"
    results.close()
    assert next(jobs) <= 7


def test_an_error_arrives_in_its_turn():
    results = in_order(lambda number: 1 / number, [2, 1, 0, 4], workers=2)
    assert [next(results), next(results)] == [0.5, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)
