//! Noticing several series that were read as one, because their id is a plain number.

use std::collections::HashSet;

use roughfit_path::Series;

use crate::error::Question;

/// Fewer times than this could repeat in any pattern by chance.
const LEAST_TIMES: usize = 3;
/// Times repeat enough with so many rows each on average: as if half of them came twice.
const LEAST_ROWS_PER_TIME: f64 = 1.5;
/// Series may come and go, so there may be so many keys for each row of the fullest time.
const MOST_KEYS_PER_ROW: f64 = 1.5;

/// Refuses a lone path if most of its times repeat, and a channel is their key: it holds whole
/// numbers that differ within each time, and hardly more of them than one time has rows.
pub(crate) fn refuse_panel(series: &Series) -> Result<(), Question> {
    let Some(times) = series.times() else { return Ok(()) };
    if series.len() != 1 {
        return Ok(());
    }
    let moments = || times.chunk_by(|a, b| a == b).map(<[f64]>::len);
    let count = moments().count();
    if count < LEAST_TIMES || (times.len() as f64) < LEAST_ROWS_PER_TIME * count as f64 {
        return Ok(());
    }
    let most_rows = moments().max().unwrap_or(0);
    for (channel, name) in series.channels().iter().enumerate() {
        let values: Vec<f64> = series.paths().path(0).channel(channel).collect();
        let distinct = |values: &[f64]| {
            values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len()
        };
        if values.iter().any(|value| value.fract() != 0.0)
            || distinct(&values) as f64 > MOST_KEYS_PER_ROW * most_rows as f64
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
