//! What a model makes of times, gaps and targets.

use roughfit_model::{Batch, Error, Model, ModelKind, Note, Series, Targets, Task};
use roughfit_path::TimeUnit;
use roughfit_test_support::{assert_close, assert_refused, normals, walks};

use crate::support::{forecast, kind, kinds, mse, series};

/// Every path's points at the times that `time` gives their numbers.
fn timed(batch: &Batch, time: impl Fn(usize) -> f64) -> Series {
    let times = batch.view().iter().flat_map(|path| 0..path.points()).map(time).collect();
    series(batch).with_times(times, TimeUnit::Plain).unwrap()
}

#[test]
fn a_model_fitted_on_one_gap_uses_another_or_refuses_it() {
    // Were all durations equal, the words `t.x`, `x.t` and `x` could not be told apart.
    let batch = walks(0, &[8, 10, 13].repeat(20), 1);
    let integral = |values: &[f64]| -> f64 {
        values.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0 - values[0]).sum()
    };
    let integrals: Vec<f64> = batch.view().iter().map(|path| integral(path.values())).collect();
    let targets = Targets::of_numbers(integrals.clone());
    let fitted_on = timed(&batch, |point| point as f64);
    let slower = timed(&batch, |point| 100.0 + 2.0 * point as f64);

    let of_the_paper = kind(|options| {
        options.depth = Some(2);
        options.least_squares = true;
    });
    let model = Model::fit(&fitted_on, &targets, &of_the_paper).unwrap();
    let doubled: Vec<f64> = integrals.iter().map(|value| 2.0 * value).collect();
    assert_close(&model.predict(&slower).unwrap().outputs, &doubled, 1e-8);

    for kind in kinds() {
        let model = Model::fit(&fitted_on, &targets, &kind).unwrap();
        match model.predict(&slower) {
            Ok(own) => assert_ne!(own.outputs, model.predict(&fitted_on).unwrap().outputs),
            Err(error) => assert_eq!(error, Error::OtherGap { fitted: 1.0, found: 2.0 }),
        }
    }
}

#[test]
fn a_forecast_counts_absent_months_and_refuses_another_gap() {
    let wave = |month: usize| (month as f64 * std::f64::consts::TAU / 12.0).sin();
    let monthly = |months: &[usize]| {
        let values = months.iter().map(|&month| wave(month)).collect();
        timed(&Batch::equal(values, months.len(), 1).unwrap(), |point| months[point] as f64)
    };
    let all: Vec<usize> = (0..400).collect();
    let (model, _) = forecast(&monthly(&all), "c0", 3);

    // Absent rows are read as the same rows with blanks.
    let is_absent = |month: &usize| (200..203).contains(month);
    let present: Vec<usize> = all.iter().copied().filter(|month| !is_absent(month)).collect();
    let mut blank = monthly(&all);
    blank.paths_mut().next().unwrap()[200..203].fill(f64::NAN);
    let of_absent = model.evaluate_forecast(&monthly(&present)).unwrap();
    assert_eq!(of_absent.notes, [Note::AbsentPoints { count: 3 }]);
    let [without, with] =
        [monthly(&present), blank].map(|own| model.predict(&own).unwrap().outputs);
    assert_eq!(without[without.len() - 197..], with[with.len() - 197..]);
    assert!(mse(&of_absent).is_finite());

    let every_other: Vec<usize> = (0..400).step_by(2).collect();
    assert_refused(model.predict(&monthly(&every_other)), "fitted on points 1 apart");
}

#[test]
fn a_path_that_lacks_a_channel_is_fitted_and_predicted() {
    let mut series = series(&walks(0, &[10; 30], 2));
    for value in series.paths_mut().next().unwrap().iter_mut().skip(1).step_by(2) {
        *value = f64::NAN;
    }
    for kind in kinds() {
        let model = Model::fit(&series, &Targets::of_numbers(normals(1, 30)), &kind).unwrap();
        let prediction = model.predict(&series).unwrap();
        assert!(prediction.notes.contains(&Note::EmptyChannels { paths: 1 }));
        assert!(prediction.outputs.iter().all(|output| output.is_finite()));
    }
}

#[test]
fn whole_numbers_need_their_task_and_spellings_of_a_class_are_one() {
    let series = series(&walks(0, &[10; 8], 1));
    let flags = Targets::of_values((0..8).map(|path| f64::from(path % 2)).collect());
    let refusal = Model::fit(&series, &flags, &ModelKind::Auto).unwrap_err();
    assert_eq!(refusal.advice().unwrap().options().next(), Some("task"));

    let written = Targets::of_classes((0..8).map(|path| ["False", "True"][path % 2]));
    let model = Model::fit(&series, &written, &ModelKind::Auto).unwrap();
    let lower = Targets::of_classes((0..8).map(|path| ["false", "true"][path % 2]));
    for targets in [lower, flags.declared(Task::Classification)] {
        assert_eq!(model.evaluate(&series, &targets).unwrap().actual, written);
    }
}

#[test]
fn a_forecast_of_working_days_refuses_every_day_and_takes_any_stretch_of_its_own() {
    let batch = walks(0, &[600], 1);
    let working = timed(&batch, |point| (point / 5 * 7 + point % 5) as f64);
    let (model, _) = forecast(&working, "c0", 3);
    for first in 0..5 {
        assert!(model.predict(&working.stretch(0, first..first + 60)).is_ok());
    }
    assert_refused(model.predict(&timed(&batch, |point| point as f64)), "but these are 1 apart");
}

#[test]
fn hours_as_dates_are_not_mixed_with_hours_as_numbers() {
    let batch = walks(0, &[4; 20], 1);
    let hours = (0..80).map(|point| f64::from(point % 4) / 24.0).collect();
    let dated = series(&batch).with_times(hours, TimeUnit::Days).unwrap();
    let kind = kind(|options| options.depth = Some(2));
    let model = Model::fit(&dated, &Targets::of_numbers(normals(1, 20)), &kind).unwrap();
    let counted = timed(&batch, |point| point as f64);
    assert!(matches!(model.predict(&counted), Err(Error::OtherGap { .. })));
    assert_refused(Series::concat([&dated, &counted]), "another unit");
}

#[test]
fn a_model_of_unnamed_channels_takes_named_ones_in_order() {
    let batch = walks(0, &[6; 10], 2);
    let unnamed = Series::new(batch.clone());
    let model =
        Model::fit(&unnamed, &Targets::of_numbers(normals(1, 10)), &ModelKind::Auto).unwrap();
    assert_eq!(model.predict(&series(&batch)).unwrap(), model.predict(&unnamed).unwrap());
}
