//! Comparing fresh results with those on disk, up to the rounding in which CPUs differ.

use std::path::Path;

use crate::files::Files;
use anyhow::{Context, Result, ensure};

const RELATIVE: f64 = 1e-4;
/// The least errors in the studies are themselves near the rounding of the fit.
const ABSOLUTE: f64 = 1e-14;

/// With `paper_only`, the page on disk may go on to mention the further studies.
pub fn check(files: &Files, folder: &Path, paper_only: bool) -> Result<()> {
    let mut stale = Vec::new();
    for (name, fresh) in files.iter() {
        let path = folder.join(name);
        let stored =
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let agrees = match (str::from_utf8(fresh), str::from_utf8(&stored)) {
            (Ok(fresh), Ok(stored)) if paper_only => {
                agree(fresh, stored.split("\n# Further").next().unwrap_or(stored))
            }
            (Ok(fresh), Ok(stored)) => agree(fresh, stored),
            _ => same_picture(fresh, &stored).unwrap_or(false),
        };
        if !agrees {
            stale.push(name);
        }
    }
    ensure!(
        stale.is_empty(),
        "stale in {}: {}; run `cargo xtask reproduce`",
        folder.display(),
        stale.join(", ")
    );
    Ok(())
}

/// Compares pixels, because the compressed bytes depend on how the encoder was built.
fn same_picture(a: &[u8], b: &[u8]) -> Option<bool> {
    let pixels = |bytes: &[u8]| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().ok()?;
        let mut pixels = vec![0; reader.info().raw_bytes()];
        reader.next_frame(&mut pixels).ok().map(|_| pixels)
    };
    let (a, b) = (pixels(a)?, pixels(b)?);
    let changed = a.iter().zip(&b).filter(|(a, b)| a.abs_diff(**b) > 16).count();
    Some(a.len() == b.len() && changed <= a.len() / 10_000)
}

fn agree(a: &str, b: &str) -> bool {
    let words = |text| {
        str::split(text, |c: char| c.is_whitespace() || ",\"".contains(c))
            .filter(|word| !word.is_empty())
    };
    words(a).count() == words(b).count()
        && words(a).zip(words(b)).all(|(a, b)| a == b || close(a, b).unwrap_or(false))
}

/// Whether two numbers agree within the tolerance, or one unit of their last printed decimal.
fn close(a: &str, b: &str) -> Option<bool> {
    let (x, y) = (a.parse::<f64>().ok()?, b.parse::<f64>().ok()?);
    let (digits, exponent) = a.split_once('e').unwrap_or((a, "0"));
    let power = exponent.parse::<i32>().ok()?;
    let unit = digits
        .split_once('.')
        .map_or(0.0, |(_, decimals)| 10_f64.powi(power - decimals.len() as i32));
    Some((x - y).abs() <= RELATIVE * x.abs() + ABSOLUTE + 1.01 * unit)
}

#[cfg(test)]
mod tests {
    use super::agree;

    #[test]
    fn rounding_is_forgiven_and_changes_are_not() {
        assert!(agree("mse,2.048e-5 of 1738", "mse,2.049e-5 of 1738"));
        assert!(!agree("mse,2.048e-5", "mse,2.058e-5"));
        assert!(!agree("1738 kept", "1739 kept"));
        assert!(!agree("1738 kept", "1738 kept too"));
    }
}
