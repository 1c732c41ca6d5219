//! Describes the paths in a file: `cargo run --example describe -- paths.csv`.

use roughfit_io::{Options, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a file to describe")?;
    let reading = read(file.as_ref(), &Options::default())?;
    println!("{} paths, read with\n{}", reading.series.len(), reading.dialect);
    for note in reading.notes {
        println!("{note}");
    }
    Ok(())
}
