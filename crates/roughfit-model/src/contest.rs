//! Whether a simpler model has shown itself better than the default one.
//!
//! A dozen rivals each try some twenty penalties, so on few rows one of them has the least
//! leave-one-out error by luck. The rows' own errors tell luck from evidence.

use roughfit_regression::{Matrix, RidgeClassifier, Tuned};

/// The gain must be this many standard errors, which one of a dozen rivals reaches by luck less
/// than once in ten fits. `Tuned::clearly_beats` would do for a single rival.
const STANDARD_ERRORS: f64 = 2.5;
/// A tenth of the squared error is evidence, even where a few rows hold most of it.
const OVERWHELMING: f64 = 0.1;

/// Both were tuned by leave-one-out on the targets `y`, which have a column for each class or one
/// for a number.
pub(crate) fn is_upset(rival: &Tuned, holder: &Tuned, y: Matrix<'_>) -> bool {
    if rival.error() >= holder.error() {
        return false;
    }
    let is_classes = y.columns() > 1;
    let losses = |tuned: &Tuned| -> Vec<f64> {
        let rows = tuned.left_out.chunks(y.columns()).enumerate();
        let loss = |(row, errors): (usize, &[f64])| match is_classes {
            true => f64::from(is_misclassified(y.row(row), errors)),
            // A few rows hold most of the squared error, and would hide what the others show.
            false => errors[0].abs() / holder.error().sqrt(),
        };
        rows.map(loss).collect()
    };
    let gains: Vec<f64> = losses(holder).iter().zip(losses(rival)).map(|(a, b)| a - b).collect();
    // For classes this is McNemar's test.
    let standard_error = gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt();
    gains.iter().sum::<f64>() > STANDARD_ERRORS * standard_error
        || (!is_classes && rival.error() < OVERWHELMING * holder.error())
}

fn is_misclassified(targets: &[f64], errors: &[f64]) -> bool {
    let scores: Vec<f64> =
        targets.iter().zip(errors).map(|(target, error)| target - error).collect();
    RidgeClassifier::winner(&scores) != RidgeClassifier::winner(targets)
}
