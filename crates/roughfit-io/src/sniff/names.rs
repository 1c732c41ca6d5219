//! What a column's name says of it.

const TARGETS: [&str; 3] = ["target", "label", "class"];
/// `ds` is the date stamp of Prophet and statsforecast.
const TIMES: [&str; 6] = ["t", "time", "date", "datetime", "timestamp", "ds"];
/// A name with one of these among its words may be the time.
const TIME_WORDS: [&str; 4] = ["time", "date", "datetime", "timestamp"];
/// And so may one of these alone.
const UNITS_OF_TIME: [&str; 11] = [
    "year", "quarter", "month", "week", "day", "hour", "minute", "seconds", "step", "epoch",
    "times",
];

/// How strongly a name suggests a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    None,
    /// It might as well be a measurement.
    Weak,
    Strong,
}

/// The words of a name in lower case, without a unit in brackets: `openTime [s]` has two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars().take_while(|c| !"[(".contains(*c)) {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn is_one_of(name: &str, usual: &[&str]) -> bool {
    usual.iter().any(|word| name.eq_ignore_ascii_case(word))
}

pub(crate) fn id(name: &str) -> Hint {
    match &words(name)[..] {
        _ if is_one_of(name, &["id"]) => Hint::Strong,
        [_, .., last] if last == "id" => Hint::Weak,
        _ => Hint::None,
    }
}

pub(crate) fn is_target(name: &str) -> bool {
    is_one_of(name, &TARGETS)
}

pub(crate) fn time(name: &str) -> Hint {
    // A number makes it one of a row of points, as in `time_1, time_2`.
    if name.ends_with(|c: char| c.is_ascii_digit()) {
        return Hint::None;
    }
    let words = words(name);
    let whole = words.concat();
    if whole == "t" && name.starts_with('T') {
        // It is as often a temperature.
        Hint::Weak
    } else if is_one_of(&whole, &TIMES) {
        Hint::Strong
    } else if is_one_of(&whole, &UNITS_OF_TIME)
        || words.iter().any(|word| is_one_of(word, &TIME_WORDS))
    {
        Hint::Weak
    } else {
        Hint::None
    }
}

/// Whether a number such as `202401` under this name is meant as a date.
pub(crate) fn suggests_dates(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("date") || name.contains("month")
}

/// How strongly it marks the row that holds it as a header.
pub(crate) fn key(name: &str) -> Hint {
    if time(name) == Hint::Strong || is_one_of(name, &TIMES) || is_target(name) {
        Hint::Strong
    } else {
        id(name)
    }
}

/// What pandas, R and spreadsheets call the row labels that they put before the other columns.
pub(crate) fn is_leading_index(name: &str) -> bool {
    ["", "#", "index", "level_0", "level_1"].contains(&name) || name.starts_with("Unnamed: ")
}

/// What pandas and Dask call an unnamed index in Parquet.
pub(crate) fn is_stored_index(name: &str) -> bool {
    name.starts_with("__index_level_") || name == "__null_dask_index__"
}

/// Whether a row with this label sums up the others.
pub(crate) fn is_total(label: &str) -> bool {
    let words = words(label);
    words.len() <= 2
        && words.iter().any(|word| is_one_of(word, &["total", "totals", "subtotal"]))
        && words.iter().all(|word| is_one_of(word, &["total", "totals", "subtotal", "grand"]))
}

/// The same for an id, which unlike a class would hardly be `average`.
pub(crate) fn is_summary(id: &str) -> bool {
    is_total(id) || is_one_of(id, &["sum", "mean", "average"])
}
