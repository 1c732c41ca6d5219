//! Tables of text.

/// Four significant digits, with an exponent for small and large sizes.
///
/// ```
/// use roughfit_report::number;
///
/// assert_eq!([number(0.17634), number(2.048e-5), number(0.0)], ["0.1763", "2.048e-5", "0"]);
/// ```
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        0.1..1e4 => format!("{value:.*}", (3.0 - value.abs().log10().floor()) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// An R^2, with enough decimals to show two digits of its distance from 1.
///
/// ```
/// assert_eq!(roughfit_report::r2(0.99999612), "0.9999961");
/// ```
pub fn r2(value: f64) -> String {
    format!("{value:.*}", (1.0 - (1.0 - value).log10().floor()).clamp(3.0, 12.0) as usize)
}

/// A value and its error, both to the second digit of the error. The error is rounded up.
///
/// ```
/// use roughfit_report::with_error;
///
/// assert_eq!(with_error(16.070155, 0.00841), ["16.0702", "0.0085"]);
/// assert_eq!(with_error(2.5e-9, 1.25e-11), ["2.500e-9", "1.3e-11"]);
/// ```
pub fn with_error(value: f64, error: f64) -> [String; 2] {
    /// Smaller errors are shown with an exponent.
    const LEAST_PLAIN: f64 = 1e-7;
    if !(error > 0.0 && error.is_finite()) {
        return [value.to_string(), error.to_string()];
    }
    let place = error.log10().floor() - 1.0;
    let unit = 10_f64.powf(place);
    let error = (error / unit).ceil() * unit;
    if error >= LEAST_PLAIN {
        let decimals = (-place).max(0.0) as usize;
        return [format!("{value:.decimals$}"), format!("{error:.decimals$}")];
    }
    let decimals = (value.abs().log10().floor() - place).max(0.0) as usize;
    [format!("{value:.decimals$e}"), format!("{error:.1e}")]
}

/// A header and rows of text.
///
/// ```
/// let mut table = roughfit_report::Table::new(["name", "value"]);
/// table.push(["a|b", "1"]);
/// assert_eq!(table.markdown(), "| name | value |\n| --- | --- |\n| a\\|b | 1 |\n");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// No rows yet.
    pub fn new(header: impl IntoIterator<Item: ToString>) -> Self {
        Self { header: header.into_iter().map(|cell| cell.to_string()).collect(), rows: Vec::new() }
    }

    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item: ToString>) {
        self.rows.push(row.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// The table in Markdown, with any markup in its cells escaped.
    pub fn markdown(&self) -> String {
        let escape = |cell: &String| {
            let marked = |c| {
                "\\|<>*_`[]&".contains(c).then_some('\\').into_iter().chain([if c == '\n' {
                    ' '
                } else {
                    c
                }])
            };
            cell.chars().flat_map(marked).collect::<String>()
        };
        let line = |cells: &Vec<String>| {
            format!("| {} |\n", cells.iter().map(escape).collect::<Vec<_>>().join(" | "))
        };
        let rule = vec!["---".to_owned(); self.header.len()];
        [&self.header, &rule].into_iter().chain(&self.rows).map(line).collect()
    }

    /// The table in aligned columns, for a terminal.
    pub fn text(&self) -> String {
        let lines = || [&self.header].into_iter().chain(&self.rows);
        let width =
            |column: usize| lines().filter_map(|row| Some(row.get(column)?.chars().count())).max();
        let widths: Vec<usize> = (0..).map_while(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            format!("{}\n", cells.collect::<String>().trim_end())
        };
        lines().map(line).collect()
    }
}
