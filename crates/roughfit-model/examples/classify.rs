//! Tells slow waves from fast ones: `cargo run --example classify`.

use roughfit_model::{Batch, Model, ModelKind, Series, Targets};

const POINTS: usize = 60;

/// Waves of two paces in turn, each with a phase of its own.
fn waves(numbers: std::ops::Range<usize>) -> Result<(Series, Targets), roughfit_path::Error> {
    let mut paths = Batch::new(1)?;
    for number in numbers.clone() {
        let pace = [0.3, 0.5][number % 2];
        let values: Vec<f64> =
            (0..POINTS).map(|point| (number as f64 + pace * point as f64).sin()).collect();
        paths.push(&values)?;
    }
    Ok((
        Series::new(paths),
        Targets::of_classes(numbers.map(|number| ["slow", "fast"][number % 2])),
    ))
}

fn main() -> Result<(), roughfit_model::Error> {
    let (train, classes) = waves(0..20)?;
    let model = Model::fit(&train, &classes, &ModelKind::Auto)?;
    let (test, classes) = waves(20..60)?;
    for score in model.evaluate(&test, &classes)?.scores()? {
        println!(
            "{}: {}, against {} by the commonest class",
            score.measure.name(),
            score.model,
            score.baseline
        );
    }
    Ok(())
}
