//! Prints the log signature of a timed series, with the name of each coefficient.

use roughfit_signature::{Basis, BatchView, Error, Plan, Transform};

fn main() -> Result<(), Error> {
    let series = BatchView::equal(&[1.0, 3.0, 2.0, 5.0], 4, 1)?.transform(&[Transform::Time])?;
    let plan = Plan::log_signature(2, 3, Basis::Words)?;
    for (word, value) in plan.columns().iter().zip(plan.apply(series.view())?.values()) {
        println!("{:6} {value:8.4}", word.name(&["t", "x"]));
    }
    Ok(())
}
