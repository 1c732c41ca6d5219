//! How a file is read.

use std::fmt;

use crate::options::{DateOrder, Decimal, Layout, Options, Pick, Separator};

/// What was sniffed or given. Each field is the [option](Options) of the same name, and is empty
/// where it does not apply.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let file = folder.path().join("a.csv");
/// std::fs::write(&file, "Year;CO2\n1970;325,7\n1971;326,3\n")?;
/// let dialect = roughfit_io::sniff(&file, &Default::default())?;
/// assert!(dialect.to_string().contains("time: Year\n"));
///
/// let mut options = dialect.options();
/// options.time = roughfit_io::Pick::Absent;
/// assert!(roughfit_io::read(&file, &options)?.series.times().is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Options` describes each field")]
pub struct Dialect {
    pub separator: Option<Separator>,
    pub skip: Option<usize>,
    pub header: Option<bool>,
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
    pub layout: Option<Layout>,
    pub id: Pick,
    pub time: Pick,
    pub target: Pick,
    pub channels: Option<Vec<String>>,
    pub axes: Option<String>,
}

impl Dialect {
    /// Options that leave nothing to be sniffed.
    pub fn options(&self) -> Options {
        let Self {
            separator,
            skip,
            header,
            decimal,
            dates,
            layout,
            id,
            time,
            target,
            channels,
            axes,
        } = self.clone();
        Options {
            separator,
            skip,
            header,
            decimal,
            dates,
            layout,
            id,
            time,
            target,
            channels,
            axes,
            ..Options::default()
        }
    }

    /// Each option that applies, with its value as users type it.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let all = [
            ("separator", text(self.separator)),
            ("skip", text(self.skip)),
            ("header", text(self.header.map(|has| if has { "yes" } else { "no" }))),
            ("decimal", text(self.decimal)),
            ("dates", text(self.dates)),
            ("layout", text(self.layout)),
            ("id", text(self.id.typed())),
            ("time", text(self.time.typed())),
            ("target", text(self.target.typed())),
            ("channels", self.channels.as_ref().map(|names| names.join(","))),
            ("axes", self.axes.clone()),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in self.settings() {
            writeln!(f, "{name}: {value}")?;
        }
        Ok(())
    }
}
