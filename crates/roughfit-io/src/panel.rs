//! Noticing several series that were read as one, because their id is a plain number.

use std::collections::HashSet;

use roughfit_path::Series;

use crate::error::Question;

/// Fewer times than this could repeat in any pattern by chance.
const LEAST_TIMES: usize = 3;

/// Refuses a lone path if most of its times repeat, and a channel is their key: it holds whole
/// numbers that differ within each time, and hardly more of them than one time has rows.
pub(crate) fn refuse_panel(series: &Series) -> Result<(), Question> {
    let (Some(times), 1) = (series.times(), series.len()) else { return Ok(()) };
    let moments = || times.chunk_by(|a, b| a == b).map(<[f64]>::len);
    let count = moments().count();
    if count < LEAST_TIMES || 3 * count > 2 * times.len() {
        return Ok(());
    }
    let most_rows = moments().max().unwrap_or(0);
    for (channel, name) in series.channels().iter().enumerate() {
        let values: Vec<f64> = series.paths().path(0).channel(channel).collect();
        let distinct = |values: &[f64]| {
            values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len()
        };
        if values.iter().any(|value| value.fract() != 0.0) || 2 * distinct(&values) > 3 * most_rows
        {
            continue;
        }
        let mut rest = &values[..];
        let differ_within =
            |rows: usize| rest.split_off(..rows).is_some_and(|keys| distinct(keys) == rows);
        if moments().all(differ_within) {
            return Err(Question::Panel { name: name.clone() });
        }
    }
    Ok(())
}
