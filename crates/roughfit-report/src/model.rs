//! The table and the page of a model.

use roughfit_model::{Baseline, Confusion, Digest, Measure, Sample, Score};

use crate::sections::{add_leading, add_scatter, thinned};
use crate::{Curve, Figure, Page, Table, number, r2};

/// A confusion matrix with more classes than this would be unreadable.
const MAX_CLASSES: usize = 60;
/// A legend shows so many characters of a label.
const LABEL_CHARACTERS: usize = 24;

/// A model's scores beside its baseline's.
pub fn evaluation_table(scores: &[Score], baseline: Baseline) -> Table {
    let mut table = Table::new(["Score", "Model", baseline.name()]);
    for score in scores {
        let text = if score.measure == Measure::R2 { r2 } else { number };
        table.push([score.measure.name().to_owned(), text(score.model), text(score.baseline)]);
    }
    table
}

/// A page on a model. `source` says what its scores were measured on.
///
/// ```
/// use roughfit_model::{Batch, Model, ModelKind, Series, Targets};
///
/// let series = Series::new(Batch::equal(vec![0.0, 1.0, 2.0, 2.0, 1.0, 0.0], 3, 1)?);
/// let classes = Targets::of_classes(["up", "down"]);
/// let model = Model::fit(&series, &classes, &ModelKind::Auto)?;
/// let digest = model.digest(&model.evaluate(&series, &classes)?, &series, Some(&classes))?;
/// assert!(roughfit_report::model_report("Slopes", "In training.", &digest).contains("accuracy"));
/// # Ok::<(), roughfit_model::Error>(())
/// ```
pub fn model_report(title: &str, source: &str, digest: &Digest) -> String {
    let mut page = Page::new(title);
    page.section("Scores", source);
    page.table(&evaluation_table(&digest.scores, digest.baseline));

    page.section("Sample paths", "The first channel of some training series.");
    let axes = Figure::new("Point", digest.channels.first().map_or("", String::as_str));
    page.figure(&digest.samples.iter().map(curve).fold(axes, Figure::with));

    match &digest.confusion {
        None => add_scatter(
            &mut page,
            "Exact predictions lie on the line.",
            &digest.actual,
            &digest.predicted,
        ),
        Some(confusion) if confusion.classes.len() <= MAX_CLASSES => {
            add_confusion(&mut page, confusion)
        }
        Some(_) => {}
    }
    add_leading(&mut page, &digest.training.leading);
    page.heading("Settings");
    page.table(&settings(digest));
    page.finish()
}

fn curve(sample: &Sample) -> Curve {
    let points: Vec<(f64, f64)> =
        sample.values.iter().enumerate().map(|(point, &value)| (point as f64, value)).collect();
    let line = Curve::line(thinned(&points));
    match &sample.label {
        Some(label) => line.label(label.chars().take(LABEL_CHARACTERS).collect::<String>()),
        None => line,
    }
}

fn add_confusion(page: &mut Page, confusion: &Confusion) {
    page.section(
        "Confusion matrix",
        "Rows are the actual classes, and columns the predicted ones.",
    );
    let mut table = Table::new([String::new()].iter().chain(&confusion.classes));
    for (class, counts) in confusion.classes.iter().zip(&confusion.counts) {
        table.push([class.clone()].into_iter().chain(counts.iter().map(usize::to_string)));
    }
    page.table(&table);
}

fn settings(digest: &Digest) -> Table {
    let training = &digest.training;
    let mut table = Table::new(["Setting", "Value"]);
    table.push(["Features", &format!("{} ({})", training.description, training.features)]);
    table.push(["Channels", &digest.channels.join(", ")]);
    table.push(["Training rows", &training.rows.to_string()]);
    table.push(["Ridge penalty", &training.penalty.map_or("none".to_owned(), number)]);
    if let Some(forecast) = &digest.forecast {
        table.push([
            "Forecast",
            &format!("{}, {} points ahead", forecast.channel, forecast.horizon),
        ]);
    }
    table
}
