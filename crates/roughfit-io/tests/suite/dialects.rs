//! However a table is saved, it reads the same, and its dialect says how.

use proptest::prelude::*;
use proptest::sample::select;
use roughfit_io::Problem;
use roughfit_test_support::{config, normals};

use crate::support::{csv, read_as, times, values};

const PATHS: usize = 3;
const POINTS: usize = 5;
/// The tenth of January 2024, in days since 1970.
const FIRST_DAY: usize = 19_732;

/// One way to save a table.
#[derive(Clone, Debug)]
struct Style {
    separator: &'static str,
    has_decimal_comma: bool,
    is_quoted: bool,
    has_index: bool,
    is_upper_case: bool,
    is_newest_first: bool,
    /// With `DD` for the day.
    date: &'static str,
    title: &'static str,
    line_end: &'static str,
}

prop_compose! {
    fn styles()(
        separator in select(vec![",", ";", "\t", "|", ", "]),
        [has_decimal_comma, is_quoted, has_index, is_upper_case, is_newest_first] in any::<[bool; 5]>(),
        date in select(vec!["2024-01-DD", "DD.01.2024", "1/DD/2024", "DD Jan 2024", "202401DD", "2024-01-DDT00:00:00Z"]),
        title in select(vec!["", "\u{feff}", "Readings\n", "# exported\n# by hand\n", "Readings\n\n"]),
        line_end in select(vec!["\n", "\r\n", "\n\n"]),
    ) -> Style {
        Style { separator, has_decimal_comma, is_quoted, has_index, is_upper_case, is_newest_first, date, title, line_end }
    }
}

impl Style {
    fn line(&self, index: &str, cells: [&str; 3]) -> String {
        let written = |cell: &str| {
            let needs_quotes = self.separator.starts_with(',') && cell.contains(',');
            if self.is_quoted || needs_quotes { format!("\"{cell}\"") } else { cell.to_owned() }
        };
        let cells = self.has_index.then_some(index).into_iter().chain(cells);
        cells.map(written).collect::<Vec<_>>().join(self.separator) + self.line_end
    }

    fn table(&self, values: &[f64]) -> String {
        let header = if self.is_upper_case { ["ID", "DATE", "X"] } else { ["id", "date", "x"] };
        let mut text = self.title.to_owned() + &self.line("", header);
        for row in 0..PATHS * POINTS {
            let path = row / POINTS;
            let point = if self.is_newest_first { POINTS - 1 - row % POINTS } else { row % POINTS };
            let date = self.date.replace("DD", &(10 + point).to_string());
            let mark = if self.has_decimal_comma { "," } else { "." };
            let value = values[path * POINTS + point].to_string().replace('.', mark);
            text += &self.line(&row.to_string(), [&format!("p{path}"), &date, &value]);
        }
        text
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn every_style_gives_the_same_series_and_a_dialect_that_does(
        style in styles(),
        seed in 0..100_u64,
    ) {
        let written = normals(seed, PATHS * POINTS);
        let text = style.table(&written);
        let reading = match csv(&text) {
            Ok(reading) => reading,
            Err(error) => {
                // Only a quote after a space is no quote, by RFC 4180.
                let is_malformed = style.separator == ", " && text.contains('"');
                prop_assert!(is_malformed && !matches!(*error.problem, Problem::Io(_)), "{error}\n{text}");
                return Ok(());
            }
        };
        prop_assert_eq!(values(&reading).concat(), written, "{}", text);
        prop_assert_eq!(reading.series.ids(), ["p0", "p1", "p2"]);
        let days: Vec<f64> = (0..PATHS * POINTS).map(|row| (FIRST_DAY + row % POINTS) as f64).collect();
        prop_assert_eq!(times(&reading), days);

        let again = read_as("data.csv", &text, &reading.dialect.options()).unwrap();
        prop_assert_eq!(values(&again), values(&reading));
        prop_assert_eq!(again.dialect, reading.dialect);
    }
}
