//! A column that is stored by its type, as in a frame or in Parquet.

use crate::cell::Cell;
use crate::date;

/// A float holds every whole number below this.
const EXACT_INTEGERS: u64 = 1 << 53;

/// The values of a column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// NaN is a null.
    Numbers(Vec<f64>),
    /// Days since 1970. NaN is a null.
    Dates(Vec<f64>),
    /// Text.
    Texts {
        /// For each row, the position of its text. One past the last is a null.
        codes: Vec<usize>,
        /// The texts.
        texts: Vec<String>,
    },
}

impl Values {
    /// NumPy's code for a date or a span that is missing.
    pub const NOT_A_TIME: i64 = i64::MIN;

    /// Whole numbers. If a float would round some, as it would long ids, they are kept as text.
    pub fn of_integers<T: Copy + Into<i128>>(integers: &[T]) -> Self {
        let wide = integers.iter().map(|&integer| integer.into());
        if wide.clone().all(|integer| integer.unsigned_abs() < EXACT_INTEGERS.into()) {
            Self::Numbers(wide.map(|integer| integer as i64 as f64).collect())
        } else {
            Self::of_texts(wide.map(|integer| integer.to_string()))
        }
    }

    /// Instants, as ticks since 1970, of which a second has so many.
    pub fn of_instants(ticks: &[i64], per_second: i64) -> Self {
        Self::Dates(in_days(ticks, per_second))
    }

    /// Lengths of time in ticks, which become days.
    pub fn of_spans(ticks: &[i64], per_second: i64) -> Self {
        Self::Numbers(in_days(ticks, per_second))
    }

    /// A text for each row. An empty one is a null.
    pub fn of_texts(rows: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut codes = Vec::new();
        let mut texts: Vec<String> = Vec::new();
        for text in rows {
            // Ids and classes come in runs.
            if texts.last().is_none_or(|last| last != text.as_ref()) {
                texts.push(text.as_ref().to_owned());
            }
            codes.push(texts.len() - 1);
        }
        Self::Texts { codes, texts }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Texts { codes, .. } => codes.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(values) => Cell::Number(values[row]),
            Self::Dates(values) => Cell::Date(values[row]),
            Self::Texts { codes, texts } => {
                Cell::Text(texts.get(codes[row]).map_or(b"", |text| text.as_bytes().trim_ascii()))
            }
        }
    }

    /// The first row after `row` with another value, or else `end`.
    pub(crate) fn end_of_run(&self, row: usize, end: usize) -> usize {
        fn run<T: PartialEq>(values: &[T]) -> usize {
            1 + values[1..].iter().take_while(|&value| *value == values[0]).count()
        }
        row + match self {
            Self::Numbers(values) | Self::Dates(values) => run(&values[row..end]),
            Self::Texts { codes, .. } => run(&codes[row..end]),
        }
    }
}

fn in_days(ticks: &[i64], per_second: i64) -> Vec<f64> {
    let days = |&ticks: &i64| {
        if ticks == Values::NOT_A_TIME { f64::NAN } else { date::days(ticks, per_second.max(1)) }
    };
    ticks.iter().map(days).collect()
}

/// A column of a [`Frame`](crate::Frame), which has an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its name at each level of the header. It may have none.
    pub names: Vec<String>,
    /// One for each row.
    pub values: Values,
    /// Whether it labels the rows, as a level of a pandas index does. Outer levels come first.
    pub is_index: bool,
    /// Whether it is declared to hold classes.
    pub is_categorical: bool,
    /// Whether its dates have no time zone.
    pub is_local: bool,
}

impl Column {
    /// An ordinary column.
    pub fn new(name: &str, values: Values) -> Self {
        Self {
            names: vec![name.to_owned()],
            values,
            is_index: false,
            is_categorical: false,
            is_local: false,
        }
    }
}
