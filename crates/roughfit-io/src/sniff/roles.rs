//! Which columns are the id, the time and the target.
//!
//! A column that the user names has its role. Otherwise names decide, then what a column holds,
//! and last whether it is an index. Two columns with equal claims are a question.

use roughfit_path::find_name;

use super::names::{self, Hint};
use super::times::has_clock;
use crate::cell::Kind;
use crate::error::{Problem, Question};
use crate::options::{Options, Pick, Purpose};
use crate::table::{Head, Heading};

#[derive(Debug, Default)]
pub(crate) struct Roles {
    pub id: Option<usize>,
    pub is_id_given: bool,
    /// One column, or a date and a time of day.
    pub time: Vec<usize>,
    pub is_time_given: bool,
    /// Whether the time might be a measurement, so that its values must bear it out.
    pub is_time_doubtful: bool,
    pub target: Option<usize>,
    /// The columns that label the rows and have no role yet, outermost first.
    pub indices: Vec<usize>,
    /// Other columns that are not channels.
    left_out: Vec<usize>,
    /// The columns that were asked for as channels, and so have no other role unless given one.
    wanted: Vec<usize>,
}

/// The column with this name or, failing that, at this position.
pub(crate) fn position(names: &[String], name: &str) -> Result<usize, Problem> {
    let counted = || name.trim_start_matches('#').parse::<usize>().ok()?.checked_sub(1);
    let found = find_name(names, name).or_else(|| counted().filter(|&column| column < names.len()));
    found.ok_or_else(|| {
        let shown = |(title, number): (&String, usize)| {
            if title.is_empty() { number.to_string() } else { title.clone() }
        };
        Problem::NoColumn {
            name: name.to_owned(),
            columns: names.iter().zip(1..).map(shown).collect(),
        }
    })
}

/// What [`position`] takes for a column.
pub(crate) fn label(head: &Head, column: usize) -> String {
    let number = (column + 1).to_string();
    match head.columns[column].name.as_str() {
        "" if head.columns.iter().any(|other| other.name == number) => format!("#{number}"),
        "" => number,
        name => name.to_owned(),
    }
}

/// The option, or else what a model expects, if the table has that. A position that a model
/// remembers means something only in another table without a header.
fn effective(head: &Head, given: &Pick, expected: Option<&String>) -> Pick {
    let names = head.names();
    let is_there = |name: &str| {
        let is_position = find_name(&names, name).is_none() && position(&names, name).is_ok();
        positions(&names, name).is_ok() && !(is_position && head.is_named())
    };
    match (given, Pick::of(expected.map(String::as_str))) {
        (Pick::Sniffed, Pick::Named(name)) if is_there(&name) => Pick::Named(name),
        (Pick::Sniffed, Pick::Absent) => Pick::Absent,
        _ => given.clone(),
    }
}

/// One column, or two with a comma between their names.
fn positions(names: &[String], name: &str) -> Result<Vec<usize>, Problem> {
    match (position(names, name), name.split_once(',')) {
        (Err(_), Some((first, second))) => {
            Ok(vec![position(names, first)?, position(names, second)?])
        }
        (found, _) => Ok(vec![found?]),
    }
}

/// The only candidate, if there is one. Two are a question.
pub(crate) fn only(
    head: &Head,
    candidates: &[usize],
    question: fn(String, String) -> Question,
) -> Result<Option<usize>, Problem> {
    match *candidates {
        [first, second, ..] => Err(question(label(head, first), label(head, second)).into()),
        _ => Ok(candidates.first().copied()),
    }
}

/// The columns that label the rows, whether the table says so or their names do.
pub(crate) fn indices(head: &Head) -> Vec<usize> {
    let is_leading = |column: &&Heading| head.is_named() && names::is_leading_index(&column.name);
    let mut leading = head.columns.iter().take_while(is_leading).count();
    // A header such as `run,,x` is that of a named level above pandas' row numbers.
    if let [outer, inner, _, ..] = &head.columns[..]
        && !outer.name.is_empty()
        && inner.name.is_empty()
        && inner.is_whole()
        && inner.cells().next().is_some_and(|first| first.text().is_ok_and(|text| text == "0"))
    {
        leading = 2;
    }
    let is_index = |&column: &usize| {
        let heading = &head.columns[column];
        (column < leading && heading.kind() != Kind::Missing)
            || heading.is_index
            || names::is_stored_index(&heading.name)
    };
    (0..head.columns.len()).filter(is_index).collect()
}

impl Roles {
    pub fn find(head: &Head, options: &Options) -> Result<Self, Problem> {
        let names = head.names();
        let expected = options.expected.as_ref();
        let remembered = expected.map(|expected| expected.columns.clone()).unwrap_or_default();
        let id = effective(head, &options.id, remembered.id.as_ref());
        let time = effective(head, &options.time, remembered.time.as_ref());
        let target = match options.purpose {
            Purpose::Forecast => Pick::Absent,
            _ if options.has_own_targets => Pick::Sniffed,
            _ => effective(head, &options.target, remembered.target.as_ref()),
        };

        if let Pick::Named(name) = &target
            && options.target == Pick::Sniffed
            && !options.wants_targets()
            && !head.is_named()
        {
            return Err(Question::TargetColumn { number: name.clone() }.into());
        }

        let mut roles = Self::default();
        let wanted = options.channels.as_ref().or(expected.map(|expected| &expected.channels));
        if head.is_named() {
            roles.wanted =
                wanted.into_iter().flatten().filter_map(|name| find_name(&names, name)).collect();
        }
        if let Pick::Named(name) = &id {
            roles.id = Some(position(&names, name)?);
            roles.is_id_given = true;
        }
        if let Pick::Named(name) = &time {
            roles.time = positions(&names, name)?;
            roles.is_time_given = true;
        }
        if let Pick::Named(name) = &target {
            roles.target = Some(position(&names, name)?);
        }

        roles.sniff_target(head, &target, options)?;
        roles.sniff_id(head, &id, wanted.is_some())?;
        roles.sniff_time(head, &time)?;
        roles.indices = indices(head).into_iter().filter(|&column| roles.is_free(column)).collect();
        Ok(roles)
    }

    /// Gives a long table's indices the roles that no other column has.
    pub fn use_indices(&mut self, head: &Head, options: &Options) -> Result<(), Problem> {
        if self.id.is_none() && options.id == Pick::Sniffed {
            let candidates: Vec<usize> = self
                .indices
                .iter()
                .copied()
                .filter(|&column| self.may_be_id(head, column))
                .collect();
            self.id = only(head, &candidates, |first, second| Question::Id { first, second })?;
        }
        if self.time.is_empty() && options.time == Pick::Sniffed {
            // Whole numbers without a name only count the rows.
            let is_time = |&column: &usize| {
                let heading = &head.columns[column];
                let is_counter = heading.is_whole()
                    && (!heading.is_index
                        || heading.name.is_empty()
                        || names::is_stored_index(&heading.name));
                Some(column) != self.id && heading.kind() == Kind::Number && !is_counter
            };
            self.time.extend(self.indices.iter().copied().rfind(is_time));
            self.is_time_doubtful = !self.time.is_empty();
        }
        Ok(())
    }

    /// Whether a level of the index tells paths apart, and does not count the rows or their times.
    fn may_be_id(&self, head: &Head, column: usize) -> bool {
        let heading = &head.columns[column];
        let has_levels = indices(head).len() > 1;
        // A panel in time order may have more ids than the sample has rows.
        let times_repeat = self.time.first().is_some_and(|&time| head.columns[time].has_repeats());
        let may_repeat = heading.has_repeats() || times_repeat;
        if has_levels && Some(&column) != self.indices.last() {
            // A table that pandas saved twice has two columns of row numbers.
            return may_repeat || !heading.is_whole() || !names::is_leading_index(&heading.name);
        }
        let is_named = !names::is_leading_index(&heading.name);
        if has_levels && self.indices.len() == 1 && !self.time.is_empty() && is_named {
            // The other level is the time.
            return true;
        }
        if has_levels && self.time.is_empty() && heading.kind() == Kind::Number {
            // This one is.
            return false;
        }
        let is_code = is_named && heading.is_index && heading.is_whole();
        (heading.kind() == Kind::Text || is_code) && may_repeat
    }

    /// Whether a column may be a channel, or a point of a wide table.
    pub fn is_value(&self, column: usize) -> bool {
        !self.has_role(column)
            && !self.indices.contains(&column)
            && !self.left_out.contains(&column)
    }

    fn has_role(&self, column: usize) -> bool {
        [self.id, self.target].contains(&Some(column)) || self.time.contains(&column)
    }

    fn is_free(&self, column: usize) -> bool {
        !self.has_role(column) && !self.wanted.contains(&column) && !self.left_out.contains(&column)
    }

    fn free_where(&self, head: &Head, test: impl Fn(&Heading) -> bool) -> Vec<usize> {
        (0..head.columns.len())
            .filter(|&column| test(&head.columns[column]) && self.is_free(column))
            .collect()
    }

    fn sniff_target(&mut self, head: &Head, pick: &Pick, options: &Options) -> Result<(), Problem> {
        let named = self.free_where(head, |heading| names::is_target(&heading.name));
        match pick {
            Pick::Named(_) => {}
            Pick::Absent => {
                self.left_out.extend(
                    named.into_iter().filter(|&column| head.columns[column].kind() == Kind::Text),
                );
            }
            Pick::Sniffed if options.wants_targets() => {
                self.target =
                    only(head, &named, |first, second| Question::Target { first, second })?;
            }
            Pick::Sniffed => {
                self.target = named.first().copied();
                self.left_out.extend(named);
            }
        }
        Ok(())
    }

    fn sniff_id(
        &mut self,
        head: &Head,
        pick: &Pick,
        are_channels_chosen: bool,
    ) -> Result<(), Problem> {
        let strong = self.free_where(head, |heading| names::id(&heading.name) == Hint::Strong);
        let named = self.free_where(head, |heading| names::id(&heading.name) != Hint::None);
        match pick {
            // An id is no measurement, whichever column groups the rows.
            Pick::Named(_) | Pick::Absent => self.left_out.extend(named),
            Pick::Sniffed => {
                let candidates =
                    if are_channels_chosen && !strong.is_empty() { strong } else { named };
                self.id = only(head, &candidates, |first, second| Question::Id { first, second })?;
            }
        }
        Ok(())
    }

    fn sniff_time(&mut self, head: &Head, pick: &Pick) -> Result<(), Problem> {
        if matches!(pick, Pick::Named(_)) {
            return Ok(());
        }
        let kind = |column: usize| head.columns[column].kind();
        let strong = self.free_where(head, |heading| names::time(&heading.name) == Hint::Strong);
        let dated = self.free_where(head, |heading| {
            matches!(heading.kind(), Kind::Date | Kind::Clock | Kind::Span)
        });
        if *pick == Pick::Absent {
            self.left_out.extend(strong.into_iter().chain(dated));
            return Ok(());
        }

        // An index of dates has as good a claim as any name.
        let labels = indices(head);
        let mut candidates = strong;
        let has_no_name = candidates.is_empty();
        for &column in &dated {
            if (has_no_name || labels.contains(&column)) && !candidates.contains(&column) {
                candidates.push(column);
            }
        }
        // A time of day needs its date, whatever that is called.
        if let [clock] = candidates[..]
            && kind(clock) == Kind::Clock
        {
            candidates.extend(dated.into_iter().filter(|&column| kind(column) == Kind::Date));
        }
        candidates.sort_by_key(|&column| kind(column) == Kind::Clock);
        if let [day, clock] = candidates[..]
            && kind(day) != Kind::Clock
            && kind(clock) == Kind::Clock
        {
            // Whole time stamps have their times of day already.
            self.time = if has_clock(&head.columns[day]) { vec![day] } else { vec![day, clock] };
            self.left_out.push(clock);
            return Ok(());
        }
        if candidates.is_empty() {
            let is_weak = |heading: &Heading| {
                names::time(&heading.name) == Hint::Weak && heading.kind() == Kind::Number
            };
            candidates = self.free_where(head, is_weak);
            self.is_time_doubtful = !candidates.is_empty();
        }
        self.time
            .extend(only(head, &candidates, |first, second| Question::Time { first, second })?);
        // A lone `t` among measurements is as doubtful as a `T`.
        if let [column] = self.time[..]
            && head.columns[column].name == "t"
            && kind(column) == Kind::Number
            && self.id.is_none()
        {
            self.is_time_doubtful =
                (0..column).any(|earlier| !self.has_role(earlier) && !labels.contains(&earlier));
        }
        Ok(())
    }
}
