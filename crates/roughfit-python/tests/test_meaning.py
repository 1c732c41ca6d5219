"""What frames, arrays and targets mean."""

import pickle

import numpy as np
import pandas as pd
import pytest
import roughfit as rf
from numpy.testing import assert_allclose, assert_array_equal
from roughfit.sklearn import SignatureClassifier, SignatureFeatures, SignatureRegressor

X = np.random.default_rng(0).normal(size=(60, 12, 2)).cumsum(axis=1) / 4
AREA = rf.signature_words(X, [(0, 1)])[:, 0]
IDS = [f"p{number}" for number in range(60)]


def long_frame(paths=X):
    frames = [pd.DataFrame(path, columns=["a", "b"]) for path in paths]
    return pd.concat(frames, keys=IDS[: len(paths)])


def test_time_is_the_days_elapsed():
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=3), "x": [1.0, 2.0, 4.0]})
    zoned = frame.set_index("date").tz_localize("Asia/Tokyo")
    for data in [rf.read(frame), frame, zoned, zoned["x"], frame.set_index("date").to_period("D")]:
        found = rf.signature(data, 1, transforms=["time", "base-point"])
        assert found.ravel().tolist() == [2, 4]


def test_a_frame_says_when_its_time_is_no_channel():
    with pytest.warns(UserWarning, match="`t` is the time"):
        assert rf.signature(pd.DataFrame({"t": [0, 5], "x": [1, 3]}), 1).tolist() == [2]


def test_early_rows_know_nothing_of_a_first_value():
    with pytest.warns(UserWarning, match="missing values: 2"):
        data = rf.read(pd.DataFrame({"t": [0, 1, 2], "lab": [None, None, 9]}))
    assert_array_equal(data.paths[0][:, 0], [np.nan, np.nan, 9])
    assert rf.prefix_signatures(data, 1, transforms=["base-point"])[0].tolist() == [[0], [0], [9]]


def test_a_clock_may_not_tell_a_prefix_its_length():
    with pytest.raises(ValueError, match="how long its path goes on"):
        rf.prefix_signatures([X[0], X[1, :5]], 2, transforms=["time"])


def test_a_dataset_follows_what_users_do_to_it():
    with pytest.warns(UserWarning, match="missing"):
        data = rf.read(pd.DataFrame({"x": [1, None, 3]}))
    assert rf.transform(pickle.loads(pickle.dumps(data)), [])[0].tolist() == [[1], [1], [3]]
    assert data._replace(ids=["k"]).dialect == data.dialect
    data.paths[0][1] = 2
    assert rf.transform(data, [])[0].tolist() == [[1], [2], [3]]
    paths, *_ = data._replace(paths=[2 * data.paths[0]])
    assert rf.signature(rf.Dataset(paths, ["0"], ["x"], None, None), 1).tolist() == [[4]]


@pytest.mark.parametrize("flags", [AREA > 0, pd.Categorical((AREA > 0).astype(int))])
def test_truth_values_and_categoricals_are_classes(flags):
    assert len(rf.Model.fit(X, flags).classes) == 2


def test_zeros_and_ones_need_their_task():
    flags = (AREA > 0).astype(int)
    with pytest.raises(rf.OptionError, match='task="classification" or task="regression"'):
        rf.Model.fit(X, flags)
    assert rf.Model.fit(X, flags, task="classification").classes == ["0", "1"]
    assert rf.Model.fit(X, flags, task="regression").classes == []


@pytest.mark.parametrize("estimator", [SignatureClassifier, SignatureRegressor, SignatureFeatures])
def test_channels_before_points_need_their_axes(estimator):
    swapped = X.swapaxes(1, 2)
    y = AREA > 0
    with pytest.raises(rf.OptionError, match='axes="path,channel,point"'):
        estimator().fit(swapped, y)
    method = "transform" if estimator is SignatureFeatures else "predict"
    expected = getattr(estimator().fit(X, y), method)(X)
    for data in [swapped, list(swapped)]:
        found = getattr(estimator(axes="path,channel,point").fit(data, y), method)(data)
        assert_array_equal(found, expected)


def test_columns_are_matched_by_name():
    wide = pd.DataFrame(X[:, :, 0], columns=[f"t{point}" for point in range(12)])
    shuffled = wide[sorted(wide.columns)]
    y = X[:, 3, 0] - X[:, 10, 0]
    for model in [SignatureRegressor(), rf.LeastSquares(), rf.RidgeCV()]:
        assert_array_equal(model.fit(wide, y).predict(shuffled), model.predict(wide))
    streamed = rf.StreamingLeastSquares().push(wide[:30], y[:30]).push(shuffled[30:], y[30:])
    assert_allclose(streamed.solve().predict(shuffled), y, atol=1e-12)

    frames = [pd.DataFrame(path, columns=["a", "b"]) for path in X]
    mixed = [frame[["b", "a"]] if number % 2 else frame for number, frame in enumerate(frames)]
    assert_array_equal(rf.signature(mixed, 2), rf.signature(X, 2))
    assert_array_equal(
        SignatureFeatures(2).fit(frames).transform(mixed[1:]), rf.signature(X, 2)[1:]
    )
    model = rf.Model.fit(frames, AREA)
    assert_array_equal(model.predict(mixed[1:]), model.predict(frames[1:]))
    assert_allclose(rf.signature_kernel(frames[1], mixed[1]), rf.signature_kernel(X[1], X[1]))


def test_a_multi_index_has_a_path_for_each_id_and_targets_follow_the_ids():
    frame = long_frame()
    assert_array_equal(rf.signature(frame, 2), rf.signature(X, 2))
    by_id = pd.Series(AREA, index=IDS).sort_index()
    assert_allclose(rf.Model.fit(frame, by_id).predict(frame), AREA, atol=1e-3)
    assert SignatureRegressor().fit(frame, by_id).score(frame, by_id) > 0.999


def test_nan_pads_shorter_paths():
    ragged = [path[: 5 + number % 8] for number, path in enumerate(X)]
    padded = np.full_like(X, np.nan)
    for rows, path in zip(padded, ragged, strict=True):
        rows[: len(path)] = path
    weights = np.ones((60, 6))
    with pytest.warns(UserWarning, match="paths that end in NaN"):
        assert_array_equal(rf.signature(padded, 2), rf.signature(ragged, 2))
        gradient = rf.signature_vjp(padded, 2, weights)
        found = SignatureRegressor().fit(padded, AREA).predict(padded)
    assert_array_equal(
        gradient[0], np.pad(rf.signature_vjp(ragged, 2, weights)[0], [(0, 7), (0, 0)])
    )
    assert_array_equal(found, SignatureRegressor().fit(ragged, AREA).predict(ragged))


def test_a_dialect_can_be_changed_and_given_back(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("Title\ndate;x\n01/02/2024;1,5\n01/03/2024;2,5\n")
    with pytest.raises(rf.OptionError, match='dates="day-first" or dates="month-first"'):
        rf.read(file)
    dialect = rf.sniff(file, dates="day-first")
    assert (dialect["separator"], dialect["skip"], dialect["decimal"]) == ("semicolon", 1, "comma")
    assert np.diff(rf.read(file, **dialect).times[0]) == 29
    assert np.diff(rf.read(file, **dialect | {"dates": "month-first"}).times[0]) == 1


def flat_frame():
    times = np.tile([0.5, 1.0, 3.0], 2)
    return pd.DataFrame({"id": list("aaabbb"), "t": times, "x": np.arange(6.0) ** 2})


@pytest.mark.parametrize(
    "shape",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("t"),
        lambda frame: frame.set_index("id"),
        lambda frame: frame.set_index(["id", "t"]),
        lambda frame: frame.sample(frac=1, random_state=0).sort_values("id"),
        lambda frame: frame.astype({"id": "category", "x": "Float64"}),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: pd.concat({id: rows[["t", "x"]] for id, rows in frame.groupby("id")}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*time order")
def test_a_frame_its_csv_and_its_parquet_are_read_alike(tmp_path, shape):
    frame = shape(flat_frame())
    frame.to_csv(tmp_path / "a.csv")
    frame.to_parquet(tmp_path / "a.parquet")
    for source in [frame, tmp_path / "a.csv", tmp_path / "a.parquet"]:
        data = rf.read(source)
        assert (data.ids, data.channels) == (["a", "b"], ["x"])
        assert_array_equal(data.times, [[0.5, 1, 3]] * 2)
        assert_array_equal(np.ravel(data.paths), np.arange(6) ** 2)


@pytest.mark.parametrize(
    "ids", [np.arange(60.0)[::-1], pd.date_range("2024-01-01", periods=60)[::-1], IDS]
)
def test_targets_follow_ids_of_any_type_and_a_wrong_id_is_refused(ids):
    frame = pd.DataFrame(X.reshape(-1, 2), columns=["a", "b"]).assign(id=np.repeat(ids, 12))
    y = pd.Series(AREA, index=pd.Index(ids, name="id")).sort_index()
    for data in [frame, [rows for _, rows in frame.groupby("id", sort=False)]]:
        assert_allclose(rf.Model.fit(data, y, depth=2).predict(data), AREA, atol=1e-3)
    with pytest.raises(ValueError, match="no target has the id"):
        rf.Model.fit(frame, y[1:])


def test_targets_that_could_pair_in_two_ways_are_refused():
    frame = pd.DataFrame(X.reshape(-1, 2), columns=["a", "b"])
    with pytest.raises(ValueError, match="could be the paths' ids, or only row numbers"):
        rf.Model.fit(frame.assign(id=np.arange(60)[::-1].repeat(12)), pd.Series(AREA))
    with pytest.raises(ValueError, match="in the order in which they first appear"):
        SignatureFeatures().fit(long_frame(), pd.Series(AREA, index=IDS).sort_index())


def test_a_wide_frame_has_a_path_in_each_row():
    wide = pd.DataFrame({"id": ["a", "b"], "t0": [1, 2], "t1": [2, 5], "t2": [4, 9]})
    assert rf.signature(wide.set_index("id"), 1).tolist() == [[3], [7]]
    lags = pd.DataFrame([[1, 2, 9], [0, 1, 5]], columns=["t-2", "t-1", "t"])
    assert SignatureFeatures(1).fit_transform(lags)[:, 1].tolist() == [8, 5]
    assert rf.signature(rf.read(lags, layout="wide"), 1).tolist() == [[8], [5]]


@pytest.mark.parametrize("labels", [range(2000, 2012), sorted(f"t{k}" for k in range(12))])
def test_an_estimator_reads_a_frame_and_its_values_alike(labels):
    wide = pd.DataFrame(X[:, :, 0], columns=labels)
    features = SignatureFeatures().fit(wide)
    for data in [wide.to_numpy(), wide[wide.columns[::-1]]]:
        assert_array_equal(features.transform(data), features.transform(wide))


def test_features_keep_the_clock_of_their_fit():
    days = pd.date_range("2024-01-01", periods=12)
    dated = [pd.DataFrame(path[:, :1], index=days) for path in X]
    assert SignatureFeatures(1).fit(X[:, :, :1]).transform(dated)[0, 0] == 1
    assert SignatureFeatures(1).fit_transform(dated)[0, 0] == 11
    with pytest.raises(ValueError, match="fitted on series with times"):
        SignatureFeatures(1).fit(dated).transform(X[:, :, :1])


def test_the_levels_of_an_index_are_the_id_and_the_time():
    frame = flat_frame().rename(columns={"id": "engine", "t": "cycle"})
    frame = frame.assign(cycle=[7, 0, 1] * 2).set_index(["engine", "cycle"])
    with pytest.raises(rf.OptionError, match="name the time's column"):
        rf.read(frame)
    assert_array_equal(rf.read(frame.sort_index()).times, [[0, 1, 7]] * 2)


def test_a_measurement_called_time_does_not_beat_an_index_of_dates():
    frame = pd.DataFrame({"time": [30, 21, 25], "x": [1, 2, 4]}, pd.date_range("2024", periods=3))
    with pytest.raises(rf.OptionError, match="could be the time"):
        rf.read(frame)


def test_arrow_dates_and_weeks_are_days(tmp_path):
    days = pd.Series(pd.date_range("2024-01-01", periods=3, freq="7D"))
    weekly = pd.DataFrame({"x": [1.0, 2.0, 4.0]}, pd.PeriodIndex(days, freq="W"))
    weekly.to_csv(tmp_path / "a.csv")
    arrow = pd.DataFrame({"date": days.astype("date32[pyarrow]"), "x": [1, 2, 4]})
    for source in [weekly, tmp_path / "a.csv", arrow]:
        assert rf.read(source).times[0].tolist() == [19723, 19730, 19737]


def test_an_empty_batch_gives_no_rows():
    assert rf.Model.fit(X, AREA).predict(X[:0]).shape == (0,)
    assert SignatureFeatures(2).fit(X).transform(X[:0]).shape == (0, 6)


def test_targets_that_line_up_with_a_frames_rows_follow_those():
    long = pd.DataFrame(X.reshape(-1, 2), columns=["a", "b"])
    long = long.assign(id=np.arange(60).repeat(12), y=AREA.repeat(12))
    wide = pd.DataFrame(X[:, :, 0]).add_prefix("t").assign(id=np.arange(60)[::-1])
    wide = wide.assign(y=X[:, -1, 0] - X[:, 0, 0]).sample(frac=1, random_state=0)
    for frame, expected in [(long, AREA), (wide, wide["y"])]:
        paths = frame.drop(columns="y")
        assert_allclose(
            rf.Model.fit(paths, frame["y"], depth=2).predict(paths), expected, atol=1e-3
        )
    with pytest.raises(ValueError, match="several targets"):
        rf.Model.fit(long.drop(columns="y"), long["a"])
    with pytest.raises(ValueError, match="column `id` would be a point"):
        SignatureRegressor().fit(long, long["y"])


def test_an_estimator_keeps_the_order_of_hours_that_wrap():
    wide = pd.DataFrame([[0, 1, 2, 3]], columns=["h22", "h23", "h0", "h1"])
    assert SignatureFeatures(1, transforms=[]).fit_transform(wide).tolist() == [[3]]
