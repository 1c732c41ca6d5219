//! The HTML reports of an experiment and of a model.

use roughfit_experiment::{Evaluation, Experiment, Model, Outcome, Runner, Targets, median_scores};
use roughfit_path::PathView;

use crate::page::Page;
use crate::{Curve, Error, Figure, Table, number, r2};

/// A figure shows this many paths, and at most this many points of a series or a cloud.
const PATHS: usize = 5;
const POINTS: usize = 1500;
/// A confusion matrix with more classes than this would be unreadable.
const MAX_CLASSES: usize = 60;

/// The median scores of an experiment's repeats, and of predicting the training mean.
pub fn outcome_table(outcomes: &[Outcome]) -> Table {
    let mut table = Table::new(["Features", "MSE", "R²"]);
    let baseline = outcomes
        .first()
        .filter(|_| outcomes.len() == 1)
        .map(|outcome| ("none (the mean)".to_owned(), outcome.baseline));
    for (name, scores) in median_scores(outcomes).into_iter().chain(baseline) {
        table.push([name, number(scores.mse), r2(scores.r2)]);
    }
    table
}

/// A model's scores beside its baseline's.
pub fn evaluation_table(model: &Model, evaluation: &Evaluation) -> Result<Table, Error> {
    let baseline = match (model.forecast(), model.classes()) {
        (Some(_), _) => "Naive forecast",
        (_, []) => "Training mean",
        _ => "Commonest class",
    };
    let mut table = Table::new(["Score", "Model", baseline]);
    for (name, own, baseline) in evaluation.scores()? {
        let text = if name == "r2" { r2 } else { number };
        table.push([name.to_owned(), text(own), text(baseline)]);
    }
    Ok(table)
}

/// The first channel against the point's number times `spacing`.
fn curve(path: PathView<'_>, spacing: f64) -> Curve {
    let points = (0..path.points()).step_by(path.points().div_ceil(POINTS));
    Curve::line(points.map(|point| (point as f64 * spacing, path.point(point)[0])))
}

fn scatter(actual: &[f64], predicted: &[f64]) -> Figure {
    let points = actual
        .iter()
        .copied()
        .zip(predicted.iter().copied())
        .step_by(actual.len().div_ceil(POINTS).max(1));
    let ends = [f64::min, f64::max].map(|pick| actual.iter().copied().fold(f64::NAN, pick));
    Figure::new("Actual", "Predicted")
        .with(Curve::points(points))
        .with(Curve::reference(ends.map(|end| (end, end))))
}

fn add_leading(page: &mut Page, leading: &[(String, f64)]) {
    page.section(
        "Leading features",
        "A feature's effect is its coefficient's size times its standard deviation. Correlated \
         features can have large effects that cancel.",
    );
    let mut table = Table::new(["Feature", "Effect"]);
    leading.iter().for_each(|(name, effect)| table.push([name.clone(), number(*effect)]));
    page.table(&table);
}

/// A page on the outcomes of an experiment's repeats. Its figures show the first.
pub fn experiment_report(
    title: &str,
    experiment: &Experiment,
    outcomes: &[Outcome],
) -> Result<String, Error> {
    let mut page = Page::new(title);
    if let Some(outcome) = outcomes.first() {
        let repeats = if outcomes.len() > 1 {
            format!(" Each is the median of {} seeds; the rest is of the first.", outcomes.len())
        } else {
            String::new()
        };
        let conditional = outcome.conditional.as_deref().unwrap_or_default();
        page.section(
            "Scores",
            &format!(
                "On the test paths, by the {} scheme.{repeats} {}. {conditional}",
                outcome.scheme, outcome.counts
            ),
        );
        page.table(&outcome_table(outcomes));
        add_test_paths(&mut page, experiment, outcome)?;
    }
    page.element("h2", "Settings");
    page.element("pre", &experiment.to_toml());
    Ok(page.finish())
}

fn add_test_paths(
    page: &mut Page,
    experiment: &Experiment,
    outcome: &Outcome,
) -> Result<(), roughfit_experiment::Error> {
    let (runner, simulation) = (Runner::new(experiment)?, &experiment.simulation);
    let test = runner.test_paths();
    let wanted = (POINTS as f64 * test.len() as f64 / outcome.counts.test as f64)
        .min(1e8 / simulation.steps as f64) as usize;
    let rows = runner.rows(test.start..test.end.min(test.start + wanted.max(PATHS)))?;
    let best = (0..outcome.fits.len())
        .min_by(|&a, &b| outcome.fits[a].scores.mse.total_cmp(&outcome.fits[b].scores.mse))
        .unwrap_or(0);
    let explanation = runner.explain(outcome, best, &rows)?;

    page.section("Sample paths", "The first test paths that were kept.");
    let solution = runner.simulator().run(rows.paths.iter().copied().take(PATHS))?.solution;
    let curves = solution
        .iter()
        .flat_map(|paths| paths.view().iter())
        .map(|path| curve(path, simulation.horizon / simulation.steps as f64));
    page.figure(&curves.fold(Figure::new("t", &experiment.sde.build()?.states()[0]), Figure::with));
    page.section(
        "Predicted against actual",
        &format!(
            "The fit with the least error, {}, on {} test paths.",
            outcome.fits[best].name,
            rows.paths.len()
        ),
    );
    page.figure(&scatter(&rows.targets, &explanation.predicted));
    add_leading(page, &explanation.leading);
    Ok(())
}

/// A page on a model. `source` says what the evaluation was made on, and `series` and their
/// `labels` are those to draw samples from.
pub fn model_report(
    title: &str,
    model: &Model,
    (evaluation, source): (&Evaluation, &str),
    (series, labels): (roughfit_experiment::Series<'_>, &[String]),
) -> Result<String, Error> {
    let (mut page, training) = (Page::new(title), model.training());
    page.section("Scores", source);
    page.table(&evaluation_table(model, evaluation)?);

    page.section("Sample paths", "The first channel of some training series.");
    let (count, shown) = (series.paths.len(), series.paths.len().min(PATHS));
    let sample = |index: usize| {
        let line = curve(series.paths.path(index), 1.0);
        labels
            .get(index)
            .into_iter()
            .fold(line, |line, label| line.label(label.chars().take(24).collect::<String>()))
    };
    let axes = Figure::new("Point", series.channels.first().map_or("", String::as_str));
    page.figure(&(0..shown).map(|k| sample(k * count / shown)).fold(axes, Figure::with));

    if let (Targets::Numbers(actual), Targets::Numbers(predicted)) =
        (&evaluation.actual, &evaluation.predicted)
    {
        page.section("Predicted against actual", "Exact predictions lie on the line.");
        page.figure(&scatter(actual, predicted));
    } else if let Some((classes, counts)) =
        evaluation.confusion().filter(|(classes, _)| classes.len() <= MAX_CLASSES)
    {
        page.section(
            "Confusion matrix",
            "Rows are the actual classes, and columns the predicted ones.",
        );
        let mut table = Table::new([String::new()].iter().chain(&classes));
        for (class, counts) in classes.iter().zip(counts) {
            table.push([class.clone()].into_iter().chain(counts.iter().map(usize::to_string)));
        }
        page.table(&table);
    }
    add_leading(&mut page, &training.leading);

    page.element("h2", "Settings");
    let mut settings = Table::new(["Setting", "Value"]);
    settings.push(["Features", &format!("{} ({})", training.description, training.features)]);
    settings.push(["Channels", &model.channels().join(", ")]);
    settings.push(["Training rows", &training.rows.to_string()]);
    settings.push(["Ridge penalty", &training.penalty.map_or("none".to_owned(), number)]);
    if let Some(forecast) = model.forecast() {
        settings.push([
            "Forecast",
            &format!("{}, {} points ahead", forecast.channel, forecast.horizon),
        ]);
    }
    page.table(&settings);
    Ok(page.finish())
}
