//! What each column of a table is for.

mod collect;

use std::collections::HashSet;

use crate::cell::Cell;
use crate::date::Dates;
use crate::{Decimal, Error, Layout, Options, Problem};

pub(crate) const ID_NAMES: [&str; 1] = ["id"];
pub(crate) const TIME_NAMES: [&str; 5] = ["t", "time", "date", "datetime", "timestamp"];
pub(crate) const TARGET_NAMES: [&str; 3] = ["target", "label", "class"];

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// A name in its own case wins over the same in another.
pub(crate) fn position(header: &[String], name: &str) -> Result<usize, Problem> {
    let found = header
        .iter()
        .position(|column| column == name)
        .or_else(|| header.iter().position(|column| same_name(column, name)));
    found.ok_or_else(|| Problem::NoColumn {
        name: name.to_owned(),
        columns: header[..header.len().min(20)].join(", "),
    })
}

/// The column that was named or hinted at, or else those with one of the usual names.
pub(crate) fn find(
    header: &[String],
    (given, hint): (&Option<String>, &Option<String>),
    usual: &[&str],
) -> Result<Vec<usize>, Problem> {
    match given.as_ref().or(hint.as_ref().filter(|hint| position(header, hint).is_ok())) {
        Some(name) => Ok(vec![position(header, name)?]),
        None => Ok((0..header.len())
            .filter(|&i| usual.iter().any(|name| same_name(&header[i], name)))
            .collect()),
    }
}

pub(crate) struct Columns {
    header: Vec<String>,
    layout: Layout,
    id: Option<usize>,
    /// One column, or a date and a time of day.
    time: Vec<usize>,
    target: Option<usize>,
    values: Vec<usize>,
    /// In the wide layout, the times that the header gives.
    stamps: Vec<f64>,
    /// Whether the time column's name says that it holds dates.
    dated: bool,
    dates: Dates,
    decimal: Option<Decimal>,
}

impl Columns {
    /// `sample` is the text of the first rows. An unnamed column has an empty name.
    pub fn new(
        header: Vec<String>,
        sample: &[Vec<String>],
        decimal: Option<Decimal>,
        options: &Options,
    ) -> Result<Self, Error> {
        let cells = |column: usize| {
            sample.iter().filter_map(move |row| row.get(column)).filter(|text| !text.is_empty())
        };
        let is_numeric = |column: usize| {
            cells(column).all(|text| Cell::Text(text.as_bytes()).number(decimal).is_ok())
        };
        let one = |found: Vec<usize>, what: &str, option| match found[..] {
            [a, b, ..] => Err(Problem::Ambiguous {
                question: format!("`{}` or `{}` could be the {what}", header[a], header[b]),
                option,
            }),
            _ => Ok(found.first().copied()),
        };
        let chosen = options.channels.as_deref().unwrap_or_default();
        let is_chosen = |column: usize| chosen.contains(&header[column]);
        let mut id =
            one(find(&header, (&options.id, &options.hints[0]), &ID_NAMES)?, "id", "--id")?;
        let mut targets = find(&header, (&options.target, &options.hints[2]), &TARGET_NAMES)?;
        targets.retain(|&column| {
            options.target.is_some()
                || (!is_chosen(column)
                    && (options.find_target || !chosen.is_empty() || !is_numeric(column)))
        });
        let target = one(targets, "target", "--target")?;
        let mut time = find(&header, (&options.time, &options.hints[1]), &TIME_NAMES)?;
        time.retain(|&column| {
            options.time.is_some() || !(is_chosen(column) || [id, target].contains(&Some(column)))
        });
        let is_clock = |column: usize| {
            cells(column).all(|text| text.find(':').is_some_and(|colon| colon <= 2))
        };
        time.sort_by_key(|&column| is_clock(column));
        if !matches!(time[..], [day, clock] if !is_clock(day) && is_clock(clock)) {
            one(time.clone(), "time", "--time")?;
        }

        // pandas and R write their index as a first column with no name.
        let is_index = |name: &str| {
            ["", "index", "level_0"].contains(&name)
                || name.starts_with("Unnamed: 0")
                || name.starts_with("__index_level_")
        };
        let has_names = header.iter().any(|name| !name.is_empty());
        let taken = |column: usize| [id, target].contains(&Some(column)) || time.contains(&column);
        let indices: Vec<usize> = (0..header.len())
            .filter(|&i| has_names && is_index(&header[i]) && !taken(i) && !is_chosen(i))
            .filter(|&i| {
                header[i].starts_with("__") || header[..i].iter().all(|name| is_index(name))
            })
            .collect();
        let index = indices.last().copied();
        let is_data = |&column: &usize| {
            !taken(column)
                && !indices.contains(&column)
                && (!header[column].is_empty() || cells(column).next().is_some())
        };
        let mut values: Vec<usize> = (0..header.len()).filter(is_data).collect();

        let ids_repeat = id.map(|id| cells(id).collect::<HashSet<_>>().len() < cells(id).count());
        let layout = match options.layout {
            Some(layout) => layout,
            None if !time.is_empty() || ids_repeat == Some(true) || values.len() < 2 => {
                Layout::Long
            }
            None if !chosen.is_empty()
                && chosen.iter().all(|name| position(&header, name).is_ok()) =>
            {
                Layout::Long
            }
            None => guess_layout(&header, &values, ids_repeat.is_some() || target.is_some())?,
        };
        let (mut dates, mut stamps) = (Dates::new(options.dates), Vec::new());
        if layout == Layout::Wide {
            id = id.or(index);
            let times = values.iter().map(|&column| {
                Cell::Text(header[column].as_bytes()).time(decimal, false, &mut dates)
            });
            stamps = times.collect::<Result<_, _>>().unwrap_or_default();
            time.clear();
        } else {
            time.extend(index.filter(|&index| {
                time.is_empty() && cells(index).any(|text| text.parse::<i64>().is_err())
            }));
            if !chosen.is_empty() && has_names {
                values =
                    chosen.iter().map(|name| position(&header, name)).collect::<Result<_, _>>()?;
            }
        }
        let mut seen = HashSet::new();
        let named = (0..header.len())
            .filter(|&column| layout == Layout::Long && !header[column].is_empty());
        if let Some(column) = named.into_iter().find(|&column| !seen.insert(&header[column])) {
            return Err(Error::from(Problem::Repeated { name: header[column].clone() })
                .in_column(column, ""));
        } else if values.is_empty() {
            return Err(Problem::Missing { what: "column of values" }.into());
        }
        let dated =
            time.first().is_some_and(|&column| header[column].to_lowercase().contains("date"));
        Ok(Self { header, layout, id, time, target, values, stamps, dated, dates, decimal })
    }
}

/// For a table with no time column and no repeated id. `per_row` tells that each row has an id
/// or a target of its own.
fn guess_layout(header: &[String], values: &[usize], per_row: bool) -> Result<Layout, Problem> {
    let stem = |column: usize| {
        header[column].trim_end_matches(|c: char| c.is_ascii_digit() || "./-: ".contains(c))
    };
    let is_numbered = values.iter().all(|&column| stem(column) == stem(values[0]));
    match (is_numbered, per_row) {
        (true, true) => Ok(Layout::Wide),
        (false, false) => Ok(Layout::Long),
        // A few names such as `x1` and `x2` are channels.
        (true, false) if values.len() <= 3 && !stem(values[0]).is_empty() => Ok(Layout::Long),
        _ => Err(Problem::Ambiguous {
            question: "each row could be one point of a path, or a whole path".to_owned(),
            option: "--layout long or --layout wide",
        }),
    }
}
