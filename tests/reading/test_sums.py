"""The kernel that fills every table of sums."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import polars as pl
import pytest

from reportgen.book.sums import POLICIES, Key, Measure, PolicyProduct, Rows, Sums, SumTable, in_polars, scale_for
from reportgen.book.sums.band_pairs import BandPairSums
from reportgen.book.sums.margins import add_as_margins

COST = Measure("cost", scale=scale_for(1e9))
MEASURES = {"policies": POLICIES, "cost": COST, "squares": PolicyProduct.of(COST, COST, scale_for(1e13))}
PERIOD, AGE, AREA = Key("period", 2, first=7), Key("age", 5), Key("area", 3)
RANDOM = np.random.default_rng(1)
ROWS = pl.DataFrame(
    {
        "period": RANDOM.integers(7, 9, 4000),
        "age": RANDOM.integers(0, 5, 4000),
        "area": RANDOM.integers(0, 3, 4000),
        "cost": RANDOM.gamma(2, 500, 4000),
        "policy": np.where(np.arange(4000) < 3000, -1, np.arange(4000) // 2),
    }
)


def summed(table, *batches):
    sums = Sums(table)
    for batch in batches:
        sums.add(Rows(batch))
    return sums


def test_a_policys_rows_are_summed_before_they_are_squared():
    rows = pl.DataFrame({"cost": [1.0, 2.0, 4.0], "policy": [0, 0, -1]})
    assert summed(SumTable([], MEASURES), rows).cell() == {"policies": 2, "cost": 7, "squares": 3**2 + 4**2}


def test_a_measure_with_no_scale_is_exact_from_pennies_to_billions_and_skips_what_is_absurd():
    table = SumTable([], {"amount": Measure("amount")})
    amounts = [[4e12, 0.25], [-4e12, 0.5], [0.125, None, float("nan"), float("inf"), 2e13]]
    assert summed(table, *(pl.DataFrame({"amount": batch}) for batch in amounts)).total("amount") == 0.875


@pytest.mark.parametrize("rows_in_batch", [2, 500])
def test_neither_batches_nor_a_journey_to_another_process_change_a_bit(rows_in_batch):
    table, rows = SumTable([PERIOD, AGE, AREA], MEASURES | {"exact": Measure("cost")}), ROWS[2500:3500]
    first, second = (summed(table, *half.reverse().iter_slices(rows_in_batch)) for half in (rows[:500], rows[500:]))
    first.merge(deepcopy(second))
    assert first.frame.equals(summed(table, rows).frame)
    by_polars = rows.group_by("period", "age", "area").agg(pl.sum("cost")).sort("period", "age", "area")
    assert first.frame["exact"].to_list() == pytest.approx(by_polars["cost"].to_list())


def test_rows_that_are_taken_out_leave_no_cell_behind():
    table, young = SumTable([AGE], MEASURES), pl.col("age") == 0
    sums = summed(table, ROWS[:3000])
    sums.add(Rows(ROWS[:3000].filter(young)), sign=-1)
    assert sums.frame.equals(summed(table, ROWS[:3000].filter(~young)).frame)


def test_margins_are_the_tables_that_they_stand_for():
    tables = [Sums(SumTable([PERIOD, key], MEASURES)) for key in (AGE, AREA)]
    add_as_margins(tables, Rows(ROWS))
    assert all(sums.frame.equals(summed(sums.table, ROWS).frame) for sums in tables)


def test_band_pairs_hold_each_two_way_table():
    pairs = BandPairSums(PERIOD, [AGE, AREA], {"cost": COST}, {})
    pairs.add(Rows(ROWS))
    two_way = summed(SumTable([PERIOD, AGE, AREA], MEASURES), ROWS).dense("cost")[1]
    assert pairs.square("cost", 8)[:5, 5:].tolist() == two_way.tolist()


def test_examples_are_the_first_rows_in_the_file():
    table = SumTable([AREA], {"dear": Measure(where=lambda rows: rows["cost"] > 2000, keeps_examples=True)})
    rows = ROWS.with_row_index("source_row")
    first_few = rows.filter(pl.col("cost") > 2000, area=1)["source_row"][:5].to_list()
    assert summed(table, rows[2000:], rows[:2000]).examples("dear", 1) == first_few


@pytest.mark.parametrize("is_sorted", [False, True], ids=["scattered", "in stretches"])
@pytest.mark.parametrize("size", [20, 60_000, 10**9], ids=["held in order", "held as they fill", "listed"])
def test_each_way_of_keeping_a_table_gives_the_same_sums(size, is_sorted):
    random = np.random.default_rng(size)
    # Each batch brings cells that the earlier ones lacked.
    batches = [ROWS.with_columns(cell=random.integers(0, most, 4000) * (size // 20)) for most in (1, 3, 8, 20)]
    batches = [batch.sort("cell") if is_sorted else batch for batch in batches]
    sums = summed(SumTable([Key("cell", size)], {"cost": COST, "rows": Measure()}), *batches).frame
    expected = pl.concat(batches).group_by("cell").agg(pl.sum("cost"), rows=pl.len()).sort("cell")
    assert sums.select("cell", "rows").rows() == expected.select("cell", "rows").rows()
    assert sums["cost"].to_list() == pytest.approx(expected["cost"].to_list())


def test_threads_that_fill_one_table_lose_no_row():
    random, table = np.random.default_rng(2), SumTable([Key("cell", 100_000)], MEASURES)
    batches = [ROWS.with_columns(cell=random.integers(0, 100_000, 4000)) for _ in range(40)]
    shared = Sums(table)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.add, map(Rows, batches)))
    assert shared.frame.equals(summed(table, *batches).frame)


def test_rows_chosen_from_rows_keep_their_own_values():
    rows = Rows(pl.DataFrame({"cost": [1.0, None, 3.0, float("nan"), 5.0], "area": [0, 1, 1, 1, 1]}))
    in_area = rows.where(lambda rows: rows["area"] == 1)
    assert in_area.where(lambda rows: rows["cost"] > 2)["cost"].tolist() == [3, 5]
    assert in_area[in_polars(pl.col("cost").is_null())].tolist() == [True, False, False, False]


@pytest.mark.parametrize("rows", [30, 4000], ids=["columns apart", "columns in runs"])
def test_band_pairs_are_the_cross_products_of_the_bands_dummies(rows):
    frame, columns = ROWS[:rows].with_columns(use=pl.int_range(rows) % 7), [AGE, AREA, Key("use", 7), PERIOD]
    pairs = BandPairSums(Key.single("all"), columns, {"cost": COST}, {})
    pairs.add(Rows(frame))
    dummies = np.hstack([np.eye(key.size)[frame[key.name] - key.first] for key in columns])
    assert pairs.square("cost", 0) == pytest.approx(dummies.T @ (dummies * frame["cost"].to_numpy()[:, None]))
