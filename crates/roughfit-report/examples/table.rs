//! Runs the paper's first experiment and prints its scores as a Markdown table.

use roughfit_experiment::{Error, Experiment};
use roughfit_report::{Table, number, r2};

fn main() -> Result<(), Error> {
    let mut table = Table::new(["Features", "MSE", "R²"]);
    for fit in Experiment::table1().run()?.fits {
        table.push([fit.name, number(fit.scores.mse), r2(fit.scores.r2)]);
    }
    print!("{}", table.markdown());
    Ok(())
}
