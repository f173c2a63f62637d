import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

from vitacgen_cli.render import lanes
from vitacgen_cli.render.lane_memory import (
    append,
    load,
    load_rows,
    pairs,
    store,
    store_rows,
    unzipped,
)
from vitacgen_cli.render.lanes import cast, counting

NUMBERS = np.random.default_rng(0).integers(-999, 999, (20, 8), np.int32)


def test_arithmetic_equals_numpys():
    @njit
    def compute(numbers, out):
        a, b = load(numbers, 0), load(numbers, 8)
        x = cast(cast(a, np.float64) / 8 - 0.25, np.float32)
        store(out, 0, cast(x, np.int32))
        store(out, 8, cast(lanes.ceil(x), np.int32))
        store(out, 16, lanes.bits(x))
        store(out, 24, (3 - a * b) >> 2 | (b & 5) << counting())
        store(out, 32, lanes.where((a < b) & (x >= -50), lanes.maximum(a, 0), lanes.minimum(b, 7)))

    compute(NUMBERS, out := np.empty((5, 8), np.int32))
    a, b = NUMBERS[:2]
    x = np.float32(a / 8 - 0.25)
    chosen = np.where((a < b) & (x >= -50), np.maximum(a, 0), np.minimum(b, 7))
    mixed = (3 - a * b) >> 2 | (b & 5) << np.arange(8)
    np.testing.assert_equal(out, [np.trunc(x), np.ceil(x), x.view(np.int32), mixed, chosen])


def test_lookups_equal_numpys():
    @njit
    def look_up(numbers, index, out):
        store_rows(out, 0, load_rows(numbers, load(index, 0)))
        columns = load_rows(numbers, 3)
        others = pairs(numbers, load(index, 0)) + unzipped(numbers, 5)
        for row, value in enumerate(columns + others):
            store(out, 8 * (8 + row), value)

    index, flat = np.array([19, 0, 7, 7, 3, 12, 1, 18], np.int32), NUMBERS.ravel()
    look_up(NUMBERS, index, out := np.empty((20, 8), np.int32))
    others = flat[index], flat[index + 1], flat[5:21:2], flat[6:21:2]
    np.testing.assert_equal(out, np.vstack([NUMBERS[index], NUMBERS[3:11].T, *others]))


def test_append_keeps_the_chosen_lanes_in_order():
    @njit
    def chosen(numbers, wanted):
        out, length = np.empty(len(numbers) + 8, np.int32), 0
        for i in range(0, len(numbers), 8):
            length = append(out, length, load(numbers, i), load(wanted, i) != 0)
        return out[:length]

    wanted = np.unpackbits(np.arange(256, dtype=np.uint8)).astype(np.int32)  # every choice
    numbers = np.arange(len(wanted), dtype=np.int32)
    np.testing.assert_equal(chosen(numbers, wanted), np.flatnonzero(wanted))


def test_a_fraction_is_not_silently_cut_to_fit_integer_lanes():
    with pytest.raises(TypingError):
        njit(lambda out: store(out, 0, counting() * 0.5))(np.empty(8, np.int32))


def test_the_bounds_check_covers_the_last_lane():
    @njit(boundscheck=True)
    def copy(numbers, index):
        store(numbers, 0, load(numbers, index))

    copy(np.zeros(9, np.int32), 1)
    with pytest.raises(IndexError):
        copy(np.zeros(9, np.int32), 2)
