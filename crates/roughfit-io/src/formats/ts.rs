//! The `.ts` format of the UEA and UCR archives.
//!
//! After `@` headers, each line is one series: colons between its channels, commas between their
//! values, and then any target. With time stamps, a value is written `(time,value)`.

use roughfit_path::Task;

use crate::assemble::Description;
use crate::cell::Cell;
use crate::dialect::Dialect;
use crate::error::{Error, Problem, Role};
use crate::options::{Decimal, Options, Pick};
use crate::order::Clock;
use crate::rows::{Ids, Rows};
use crate::sniff::times;
use crate::source::Source;
use crate::time::TimeFormat;

/// What the `@` lines declare.
#[derive(Default)]
struct Header {
    is_labelled: Option<bool>,
    task: Option<Task>,
    channels: Option<usize>,
    length: Option<usize>,
    has_equal_lengths: bool,
    has_ended: bool,
}

impl Header {
    fn add(&mut self, line: &str) {
        let mut words = line.split_whitespace();
        let key = words.next().unwrap_or_default();
        match (key, words.next().unwrap_or_default()) {
            ("classlabel" | "targetlabel", "true") => {
                self.is_labelled = Some(true);
                self.task =
                    Some(if key == "classlabel" { Task::Classification } else { Task::Regression });
            }
            ("classlabel" | "targetlabel", "false") => {
                self.is_labelled = self.is_labelled.or(Some(false))
            }
            ("serieslength", count) => self.length = count.parse().ok(),
            ("equallength", equal) => self.has_equal_lengths = equal == "true",
            ("dimension" | "dimensions", count) => {
                self.channels = count.parse().ok().filter(|&count| count > 0)
            }
            ("data", _) => self.has_ended = true,
            _ => {}
        }
    }
}

/// One series.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a [u8],
}

fn header_and_series(text: &[u8]) -> (Header, Vec<Line<'_>>) {
    let mut header = Header::default();
    let mut series = Vec::new();
    for (line, number) in text.split(|&byte| byte == b'\n').zip(1..) {
        for text in line.split(|&byte| byte == b'\r').map(<[u8]>::trim_ascii) {
            match text {
                [] | [b'#' | b'%', ..] => {}
                [b'@', rest @ ..] if series.is_empty() => {
                    header.add(&String::from_utf8_lossy(rest).to_lowercase())
                }
                // Some files describe themselves in plain sentences before their data.
                [first, ..]
                    if !header.has_ended
                        && first.is_ascii_alphabetic()
                        && !text.starts_with(b"NaN") => {}
                _ => series.push(Line { number, text }),
            }
        }
    }
    (header, series)
}

/// Splits at `mark` outside brackets.
fn split(text: &[u8], mark: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_inside = false;
    let parts = text.split(move |&byte| {
        is_inside = byte == b'(' || (is_inside && byte != b')');
        byte == mark && !is_inside
    });
    parts.map(<[u8]>::trim_ascii)
}

/// The two parts of `(time,value)`.
fn stamp_and_value(item: &[u8]) -> Option<(Cell<'_>, Cell<'_>)> {
    let pair = item.strip_prefix(b"(")?.strip_suffix(b")")?;
    let comma = pair.iter().rposition(|&byte| byte == b',')?;
    Some((Cell::Text(pair[..comma].trim_ascii()), Cell::Text(pair[comma + 1..].trim_ascii())))
}

/// The values of one channel, and their times if they are stamped.
#[derive(Default)]
struct Channel {
    times: Vec<f64>,
    values: Vec<f64>,
}

struct SeriesReader {
    header: Header,
    is_labelled: bool,
    format: Option<TimeFormat>,
    wants_targets: bool,
}

impl SeriesReader {
    /// A line's channels, and its target.
    fn fields<'a>(&self, line: &'a [u8]) -> Result<(Vec<&'a [u8]>, &'a [u8]), Problem> {
        let mut fields: Vec<&[u8]> = split(line, b':').collect();
        // aeon ends a line with a colon even where no target follows.
        let has_spare_colon = line.ends_with(b":") && self.header.channels != Some(fields.len());
        let target = if self.is_labelled || has_spare_colon {
            fields.pop().unwrap_or_default()
        } else {
            b""
        };
        if fields.is_empty() || target.contains(&b',') {
            return Err(Problem::Missing(Role::Target));
        }
        Ok((fields, target))
    }

    fn channel(&self, field: &[u8], line: &[u8]) -> Result<Channel, Error> {
        let mut channel = Channel::default();
        if field.is_empty() {
            return Ok(channel);
        }
        for item in split(field, b',') {
            let at = |problem| {
                Error::from(problem).in_column(item.as_ptr().addr() - line.as_ptr().addr(), "")
            };
            let mut value = Cell::Text(item);
            if let Some(format) = self.format {
                let (stamp, stamped_value) =
                    stamp_and_value(item).ok_or(Problem::Missing(Role::Time)).map_err(at)?;
                channel.times.push(format.read(stamp, Decimal::Point).map_err(at)?);
                value = stamped_value;
            }
            channel.values.push(value.number(Decimal::Point).map_err(at)?);
        }
        Ok(channel)
    }

    fn add(&self, line: &[u8], rows: &mut Rows) -> Result<(), Error> {
        let (fields, target) = self.fields(line)?;
        if fields.len() != rows.channels {
            return Err(Problem::Count {
                what: "channels",
                expected: rows.channels,
                found: fields.len(),
            }
            .into());
        }
        let channels =
            fields.iter().map(|field| self.channel(field, line)).collect::<Result<Vec<_>, _>>()?;
        let mut present = channels.iter().filter(|channel| !channel.values.is_empty());
        if self.header.has_equal_lengths
            && let Some(length) = self.header.length
            && let Some(other) = present.clone().find(|channel| channel.values.len() != length)
        {
            let what = "values, by @seriesLength";
            return Err(Problem::Count { what, expected: length, found: other.values.len() }.into());
        }
        let longest =
            channels.iter().max_by_key(|channel| channel.values.len()).expect("there is a channel");
        // Between stamps, holding a value would distort the channel, and a line would use the future.
        if !present.all(|channel| longest.times.starts_with(&channel.times)) {
            return Err(Problem::StampsDiffer.into());
        }

        let path = rows.new_path(String::new());
        if self.wants_targets {
            rows.set_target(path, Cell::Text(target))?;
        }
        rows.times.extend(&longest.times);
        for point in 0..longest.values.len() {
            rows.values.extend(
                channels
                    .iter()
                    .map(|channel| channel.values.get(point).copied().unwrap_or(f64::NAN)),
            );
        }
        rows.assign_unpadded(path);
        Ok(())
    }
}

pub(crate) fn read(source: &Source, options: &Options) -> Result<(Rows, Description), Error> {
    let text = source.whole_text()?;
    let (header, series) = header_and_series(&text);
    let first = series.first().ok_or(Problem::Empty)?;
    let mut format = None;
    if first.text.starts_with(b"(") {
        let first_channels = series.iter().filter_map(|line| split(line.text, b':').next());
        let items = first_channels.flat_map(|field| split(field, b','));
        let stamps: Vec<Cell<'_>> =
            items.filter_map(stamp_and_value).map(|(stamp, _)| stamp).collect();
        format = Some(times::of_cells(&stamps, options.dates)?);
    }
    let last_field = split(first.text, b':').skip(1).last();
    let is_labelled =
        header.is_labelled.unwrap_or(last_field.is_some_and(|field| !field.contains(&b',')));
    let reader =
        SeriesReader { header, is_labelled, format, wants_targets: options.wants_targets() };

    let (fields, _) =
        reader.fields(first.text).map_err(|problem| Error::from(problem).on_line(first.number))?;
    let mut rows = Rows::new(reader.header.channels.unwrap_or(fields.len()), Ids::Numbered);
    for line in &series {
        reader.add(line.text, &mut rows).map_err(|error| error.on_line(line.number))?;
    }
    if options.time == Pick::Absent {
        format = None;
    }
    let description = Description {
        channels: options.channels.clone(),
        clock: format.map(|format| Clock {
            format,
            name: String::new(),
            is_confirmed: true,
            is_doubtful: false,
        }),
        task: reader.header.task,
        dialect: Dialect { dates: format.and_then(|format| format.order), ..Dialect::default() },
        ..Description::default()
    };
    Ok((rows, description))
}
