//! Turns a price series into a timed lead-lag path.

use roughfit_path::{BatchView, Error, Transform};

fn main() -> Result<(), Error> {
    let prices = BatchView::equal(&[100.0, 102.0, 101.0], 3, 1)?;
    let batch = prices.transform(&[Transform::LeadLag, Transform::Time])?;
    let path = batch.view().path(0);
    for index in 0..path.points() {
        println!("{:?}", path.point(index));
    }
    Ok(())
}
