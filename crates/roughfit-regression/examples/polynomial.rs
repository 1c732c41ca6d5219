//! Fits a parabola from two blocks of rows, and prints its coefficients with their errors.

use roughfit_regression::{Error, LeastSquares, Matrix, StreamingLeastSquares};

fn main() -> Result<(), Error> {
    let mut state = StreamingLeastSquares::new(LeastSquares::default(), 2, 1);
    for block in [0..500, 500..1000] {
        let times: Vec<f64> = block.map(|step| f64::from(step) / 1000.0).collect();
        let x: Vec<f64> = times.iter().flat_map(|&t| [t, t * t]).collect();
        let y: Vec<f64> = times.iter().map(|t| t.exp()).collect();
        state.push(Matrix::new(&x, 2)?, Matrix::column(&y), None)?;
    }
    let fit = state.solve()?;
    println!("rank {}, {:?}", fit.rank, fit.model);
    println!("{:?}", fit.standard_errors);
    Ok(())
}
