//! Quantiles, from which robust scales are made.

/// The value below which a `share` of `values` lie, by linear interpolation. NaN if there are none.
///
/// ```
/// assert_eq!(roughfit_compute::quantile([4.0, 1.0, 2.0, 3.0], 0.5), 2.5);
/// ```
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    if values.is_empty() {
        return f64::NAN;
    }
    let position = share.clamp(0.0, 1.0) * (values.len() - 1) as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    match above.iter().copied().min_by(f64::total_cmp) {
        Some(next) if position.fract() > 0.0 => below + position.fract() * (next - below),
        _ => below,
    }
}
