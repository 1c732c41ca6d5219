"""Parquet as Arrow writes it."""

import datetime
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import roughfit as rf
from numpy.testing import assert_allclose, assert_array_equal


def read(folder, columns, *, channels=None, **options):
    pq.write_table(pa.table(columns), folder / "x.parquet", **options)
    return rf.read(folder / "x.parquet", channels=channels)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([-1.5, 2.25], pa.float16()),
        ([-1.5, 2.25], pa.float32()),
        ([-3, 100], pa.int8()),
        ([1, 2**32 - 1], pa.uint32()),
        ([1, 2**64 - 1], pa.uint64()),
        ([True, False], pa.bool_()),
        ([Decimal("-0.05"), Decimal("1234.10")], pa.decimal128(9, 2)),
        ([Decimal("-7"), Decimal("1e30")], pa.decimal256(45, 0)),
        (["-1.5", " 2"], pa.string()),
    ],
)
@pytest.mark.parametrize("as_integer", [False, True])
def test_every_type_of_number(tmp_path, values, kind, as_integer):
    found = read(tmp_path, {"x": pa.array(values, kind)}, store_decimal_as_integer=as_integer)
    assert found.paths[0][:, 0].tolist() == [float(value) for value in values]


@pytest.mark.parametrize("int96", [False, True])
@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_stamps_are_days_since_1970(tmp_path, unit, int96):
    stamps = [datetime.datetime(1969, 12, 31, 12), datetime.datetime(2024, 1, 2, 6)]
    columns = {"time": pa.array(stamps, pa.timestamp(unit)), "x": [1.0, 2.0]}
    found = read(tmp_path, columns, use_deprecated_int96_timestamps=int96)
    assert_allclose(found.times[0], [-0.5, 19724.25], rtol=1e-15)


def test_a_date_and_a_time_of_day_add_up(tmp_path):
    clock = [datetime.time(6, 0, 27), datetime.time(18)]
    found = read(tmp_path, {"date": [datetime.date(1970, 1, 3)] * 2, "time": clock, "x": [2, 1]})
    assert_allclose(found.times[0], [2.25 + 27 / 86400, 2.75], rtol=1e-15)


@pytest.mark.parametrize("ids", [np.arange(7), np.array(list("abcdefg"))])
def test_row_groups_nulls_and_nested_columns(tmp_path, ids):
    x = np.arange(21_000.0)
    columns = {
        "extra": [{"a": 1, "b": [2, 3]}] * len(x),
        "id": ids.repeat(3000),
        "t": np.tile(np.arange(3000), 7),
        "x": pa.array(x, mask=x == 15_001),
    }
    with pytest.warns(UserWarning, match="missing values: 1;"):
        found = read(tmp_path, columns, channels=["x"], row_group_size=9000)
    assert found.ids == ids.astype(str).tolist()
    assert_array_equal(np.ravel(found.paths), x - (x == 15_001))
    assert_array_equal(np.ravel(found.times), columns["t"])
    columns["id"] = pa.array(columns["id"], mask=x == 19_000)
    with pytest.raises(ValueError, match=r"line 19001, column 2 \(id\): the id is missing"):
        read(tmp_path, columns, channels=["x"], row_group_size=9000)
    with pytest.raises(ValueError, match="nested"):
        read(tmp_path, columns)


def test_a_row_of_nulls_is_a_missing_point_unless_rows_have_keys(tmp_path):
    with pytest.warns(UserWarning, match="missing values: 1;"):
        assert read(tmp_path, {"x": [1, None, 3]}).paths[0].tolist() == [[1], [1], [3]]
    assert read(tmp_path, {"t": [0, None, 1], "x": [1, None, 3]}).paths[0].tolist() == [[1], [3]]


def test_a_folder_from_dask_has_no_channel_of_row_numbers(tmp_path):
    frame = pd.DataFrame({"id": np.arange(12) // 4, "x": np.arange(12.0)})
    dd.from_pandas(frame, npartitions=12).to_parquet(tmp_path / "parts")
    frame.to_parquet(tmp_path / "by_id", partition_cols=["id"])
    for folder in ["parts", "by_id"]:
        found = rf.read(tmp_path / folder)
        assert (found.ids, found.channels) == (["0", "1", "2"], ["x"])
        assert_array_equal(np.ravel(found.paths), frame["x"])


def test_a_flipped_bit_under_a_checksum_is_refused(tmp_path):
    options = {"write_page_checksum": True, "compression": "none", "write_statistics": False}
    read(tmp_path, {"x": [1.5, 2.5]}, use_dictionary=False, **options)
    file = tmp_path / "x.parquet"
    file.write_bytes(
        file.read_bytes().replace(np.float64(2.5).tobytes(), np.float64(3.5).tobytes())
    )
    with pytest.raises(ValueError, match="(?i)checksum"):
        rf.read(file)


def test_targets_may_be_parquet_and_a_truth_value_is_one_class(tmp_path):
    frame = pd.DataFrame({"id": np.arange(12) // 2, "x": np.arange(12.0) ** 2})
    labels = pd.DataFrame({"id": np.arange(6), "label": np.arange(6) > 2})[::-1]
    labels.to_parquet(tmp_path / "labels.parquet")
    labels.to_csv(tmp_path / "labels.csv", index=False)
    for name in ["labels.parquet", "labels.csv"]:
        found = rf.read(frame, targets=tmp_path / name)
        assert found.targets.tolist() == ["False"] * 3 + ["True"] * 3
