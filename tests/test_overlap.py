import _thread
import threading

import numpy as np
import pytest
from helpers import BLUE

from lipshade import Face, render
from lipshade._util import overlap
from lipshade._util.overlap import aside, long_call, overlapped


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(overlap, "cores", lambda: 2)


def test_the_second_step_runs_on_this_thread_during_the_long_call():
    both = threading.Barrier(2, timeout=30)

    def meet():
        both.wait()
        return threading.get_ident()

    first, second = overlapped(lambda: long_call(meet), meet)
    assert first != second == threading.get_ident()


@pytest.mark.parametrize("long_calls", [0, 1, 3])
def test_the_second_step_runs_once(long_calls):
    ran = []
    assert overlapped(lambda: [long_call(int) for _ in range(long_calls)], lambda: ran.append(1) or "b")[1] == "b"
    long_call(int)
    assert ran == [1]


def test_each_steps_error_reaches_the_caller_and_not_the_other_step():
    def forgiving():
        try:
            return long_call(int)
        except ZeroDivisionError:
            pytest.fail("this error is the other step's")

    with pytest.raises(ZeroDivisionError):
        overlapped(forgiving, lambda: 1 / 0)
    with pytest.raises(KeyError):
        overlapped(lambda: long_call(lambda: {}[0]), int)
    with pytest.raises(KeyError):
        overlapped(lambda: {}[0], lambda: pytest.fail("it was left waiting"))
    long_call(int)


def test_a_call_is_made_once_however_late_its_thread_starts(monkeypatch):
    late, made = [], []
    monkeypatch.setattr(_thread, "start_new_thread", lambda *start: late.append(start))
    assert aside(lambda: made.append(1) or 7)() == 7
    ((function, arguments),) = late
    function(*arguments)
    assert made == [1]


def test_a_photo_gives_the_same_picture_in_one_step_in_two_and_without_threads(photo, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't start new thread")

    large = np.pad(photo, ((0, 1200), (0, 1200), (0, 0)))
    expected = render(Face.from_image(large), BLUE)
    assert np.array_equal(render(large, BLUE), expected)
    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert np.array_equal(render(large, BLUE), expected)
