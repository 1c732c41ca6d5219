//! The tables and the page of an experiment.

use roughfit_experiment::{Digest, Scores};

use crate::sections::{add_leading, add_scatter, thinned};
use crate::{Curve, Figure, Page, Table, number, r2};

/// A CSV file with the header `features,mse,r2`, at full precision.
pub fn scores_csv(rows: &[(String, Scores)]) -> String {
    let lines =
        rows.iter().map(|(name, scores)| format!("{name},{:e},{}\n", scores.mse, scores.r2));
    format!("features,mse,r2\n{}", lines.collect::<String>())
}

/// The scores of each set of features.
pub fn outcome_table(rows: &[(String, Scores)]) -> Table {
    let mut table = Table::new(["Features", "MSE", "R²"]);
    for (name, scores) in rows {
        table.push([name.clone(), number(scores.mse), r2(scores.r2)]);
    }
    table
}

/// A page on an experiment.
///
/// ```
/// let experiment = roughfit_experiment::Experiment::table1();
/// let digest = experiment.digest(&[experiment.run()?])?;
/// assert!(roughfit_report::experiment_report("Table 1", &digest).contains("signature-6"));
/// # Ok::<(), roughfit_experiment::Error>(())
/// ```
pub fn experiment_report(title: &str, digest: &Digest) -> String {
    let mut page = Page::new(title);
    let mut text = format!("On the test paths, by the {} scheme.", digest.scheme);
    if digest.repeats > 1 {
        text +=
            &format!(" Each is the median of {} seeds; the rest is of the first.", digest.repeats);
    }
    text += &format!(" {}. {}", digest.counts, digest.conditional.as_deref().unwrap_or_default());
    page.section("Scores", &text);
    page.table(&outcome_table(&digest.scores));

    page.section("Sample paths", "The first test paths that were kept.");
    let curves = digest.samples.iter().map(|points| Curve::line(thinned(points)));
    page.figure(&curves.fold(Figure::new("t", &digest.state), Figure::with));

    let text = format!(
        "The fit with the least error, {}, on {} test paths.",
        digest.best,
        digest.actual.len()
    );
    add_scatter(&mut page, &text, &digest.actual, &digest.predicted);
    add_leading(&mut page, &digest.leading);
    page.heading("Settings");
    page.listing(&digest.settings);
    page.finish()
}
