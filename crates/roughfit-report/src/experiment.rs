//! The tables and the page of an experiment.

use roughfit_experiment::{Digest, Outcome, Scores, median_scores};

use crate::sections::{add_leading, add_scatter, thinned};
use crate::{Curve, Figure, Page, Table, number, r2};

/// A CSV file with the header `features,mse,r2`, at full precision.
pub fn scores_csv(rows: &[(String, Scores)]) -> String {
    let lines =
        rows.iter().map(|(name, scores)| format!("{name},{:e},{}\n", scores.mse, scores.r2));
    format!("features,mse,r2\n{}", lines.collect::<String>())
}

/// The median scores of an experiment's repeats and, for a single run, of predicting the training mean.
pub fn outcome_table(outcomes: &[Outcome]) -> Table {
    let mut rows = median_scores(outcomes);
    if let [only] = outcomes {
        rows.push(("none (the mean)".to_owned(), only.baseline));
    }
    let mut table = Table::new(["Features", "MSE", "R²"]);
    for (name, scores) in rows {
        table.push([name, number(scores.mse), r2(scores.r2)]);
    }
    table
}

/// A page on the outcomes of an experiment's repeats, with the digest of the first.
pub fn experiment_report(title: &str, outcomes: &[Outcome], digest: &Digest) -> String {
    let mut page = Page::new(title);
    if let Some(first) = outcomes.first() {
        let mut text = format!("On the test paths, by the {} scheme.", first.scheme);
        if outcomes.len() > 1 {
            text += &format!(
                " Each is the median of {} seeds; the rest is of the first.",
                outcomes.len()
            );
        }
        text += &format!(" {}. {}", first.counts, first.conditional.as_deref().unwrap_or_default());
        page.section("Scores", &text);
        page.table(&outcome_table(outcomes));
    }

    page.section("Sample paths", "The first test paths that were kept.");
    let curves = digest.samples.iter().map(|points| Curve::line(thinned(points)));
    page.figure(&curves.fold(Figure::new("t", &digest.state), Figure::with));

    let text = format!(
        "The fit with the least error, {}, on {} test paths.",
        digest.best,
        digest.pairs.len()
    );
    add_scatter(&mut page, &text, &digest.pairs);
    add_leading(&mut page, &digest.leading);
    page.heading("Settings");
    page.listing(&digest.settings);
    page.finish()
}
