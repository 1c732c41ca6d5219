//! What the pages of experiments and of models share.

use roughfit_model::Effect;

use crate::{Curve, Figure, Page, Table, number};

/// A figure shows at most this many points of a series or a cloud.
const POINTS: usize = 1500;

/// Evenly spaced ones of some points, few enough to draw.
pub(crate) fn thinned(points: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64)> {
    points.iter().copied().step_by(points.len().div_ceil(POINTS).max(1))
}

pub(crate) fn add_scatter(page: &mut Page, text: &str, actual: &[f64], predicted: &[f64]) {
    let points: Vec<(f64, f64)> = actual.iter().copied().zip(predicted.iter().copied()).collect();
    let least = actual.iter().copied().fold(f64::NAN, f64::min);
    let greatest = actual.iter().copied().fold(f64::NAN, f64::max);
    let exact = Curve::reference([(least, least), (greatest, greatest)]);
    page.section("Predicted against actual", text);
    page.figure(
        &Figure::new("Actual", "Predicted").with(Curve::points(thinned(&points))).with(exact),
    );
}

pub(crate) fn add_leading(page: &mut Page, leading: &[Effect]) {
    page.section(
        "Leading features",
        "A feature's effect is its coefficient's size times its standard deviation. Correlated \
         features can have large effects that cancel.",
    );
    let mut table = Table::new(["Feature", "Effect"]);
    for effect in leading {
        table.push([effect.name.clone(), number(effect.size)]);
    }
    page.table(&table);
}
