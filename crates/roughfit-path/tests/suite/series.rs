//! What times and gaps mean.

use roughfit_path::{Batch, Error, Series, TimeUnit, Transform, Windows};

fn series(values: &[f64], offsets: &[usize]) -> Series {
    Series::new(Batch::ragged(values.to_vec(), offsets.to_vec(), 1).unwrap())
}

#[test]
fn time_is_what_has_elapsed_wherever_it_stands_among_the_transforms() {
    let days = series(&[5.0, 6.0, 7.0], &[0, 3]);
    let days = days.with_times(vec![19_723.0, 19_724.0, 19_725.0], TimeUnit::Days).unwrap();
    for transforms in
        [[Transform::Time, Transform::BasePoint], [Transform::BasePoint, Transform::Time]]
    {
        let paths = days.transform(&transforms).unwrap();
        assert_eq!(paths.view().values(), [0.0, 0.0, 0.0, 5.0, 1.0, 6.0, 2.0, 7.0]);
    }
}

#[test]
fn points_before_a_first_value_know_nothing_of_it() {
    let late = series(&[f64::NAN, f64::NAN, 9.0], &[0, 3]);
    let paths = late.transform(&[Transform::BasePoint]).unwrap();
    assert_eq!(paths.view().values(), [0.0, 0.0, 0.0, 9.0]);
}

#[test]
fn a_clock_may_not_tell_a_prefix_how_long_its_path_is() {
    let unequal = series(&[1.0; 5], &[0, 2, 5]);
    let refusal = unequal.transform_for(Windows::Prefixes, &[Transform::Time]).unwrap_err();
    assert_eq!(refusal, Error::ClockTellsLength);
    let timed = unequal.with_times(vec![0.0, 1.0, 0.0, 1.0, 2.0], TimeUnit::Plain).unwrap();
    assert!(timed.transform_for(Windows::Prefixes, &[Transform::Time]).is_ok());
}
