//! Describes the paths in a file: `cargo run --example describe -- paths.csv`.

use roughfit_io::{Options, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a file to describe")?;
    let dataset = read(file.as_ref(), &Options::default())?;
    println!("{} paths with channels {}", dataset.ids.len(), dataset.channels.join(", "));
    dataset.notes.iter().for_each(|note| println!("{note}"));
    Ok(())
}
