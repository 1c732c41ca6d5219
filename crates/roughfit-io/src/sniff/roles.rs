//! Which columns are the id, the time and the target.
//!
//! A column that the user names has its role. Otherwise names decide, then what a column holds,
//! and last whether it is an index. Two columns with equal claims are a question.

use roughfit_path::find_name;

use super::names::{self, Hint};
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
    let found = find_name(names, name).or_else(|| counted().filter(|&own| own < names.len()));
    found.ok_or_else(|| {
        let shown = |(own, number): (&String, usize)| {
            if own.is_empty() { number.to_string() } else { own.clone() }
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

/// The option, or else what a model expects, if the table has that.
fn effective(names: &[String], given: &Pick, expected: Option<&String>) -> Pick {
    let hinted = Pick::of(expected.map(String::as_str));
    let is_there = |name: &str| positions(names, name).is_ok();
    match (given, hinted) {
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
    let leading = head.columns.iter().take_while(is_leading).count();
    let is_index = |&column: &usize| {
        let own = &head.columns[column];
        (column < leading && own.kind() != Kind::Missing)
            || own.is_index
            || names::is_stored_index(&own.name)
    };
    (0..head.columns.len()).filter(is_index).collect()
}

impl Roles {
    pub fn find(head: &Head, options: &Options) -> Result<Self, Problem> {
        let names = head.names();
        let expected = options.expected.as_ref();
        let remembered = expected.map(|own| own.columns.clone()).unwrap_or_default();
        let id = effective(&names, &options.id, remembered.id.as_ref());
        let time = effective(&names, &options.time, remembered.time.as_ref());
        let target = match options.purpose {
            Purpose::Forecast => Pick::Absent,
            _ if options.has_own_targets => Pick::Sniffed,
            _ => effective(&names, &options.target, remembered.target.as_ref()),
        };

        let mut roles = Self::default();
        let wanted = options.channels.as_ref().or(expected.map(|own| &own.channels));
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
        let levels = indices(head).len();
        if self.id.is_none() && options.id == Pick::Sniffed {
            // Under one index, only labels that repeat are ids. Under several, all but the last are.
            let is_id = |&column: &usize| {
                let own = &head.columns[column];
                let is_outer = levels > 1
                    && (Some(&column) != self.indices.last()
                        || self.indices.len() < levels
                            && !self.time.is_empty()
                            && !own.name.is_empty());
                let is_labelled = own.kind() == Kind::Text
                    || (!own.name.is_empty() && own.is_index && own.is_whole());
                is_outer || (is_labelled && own.has_repeats())
            };
            let candidates: Vec<usize> = self.indices.iter().copied().filter(is_id).collect();
            self.id = only(head, &candidates, |first, second| Question::Id { first, second })?;
        }
        if self.time.is_empty() && options.time == Pick::Sniffed {
            // Whole numbers without a name only count the rows.
            let is_time = |&column: &usize| {
                let own = &head.columns[column];
                let is_counter = own.is_whole()
                    && (!own.is_index || own.name.is_empty() || names::is_stored_index(&own.name));
                Some(column) != self.id && own.kind() == Kind::Number && !is_counter
            };
            self.time.extend(self.indices.iter().copied().rfind(is_time));
            self.is_time_doubtful = !self.time.is_empty();
        }
        Ok(())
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
            .filter(|&own| test(&head.columns[own]) && self.is_free(own))
            .collect()
    }

    fn sniff_target(&mut self, head: &Head, pick: &Pick, options: &Options) -> Result<(), Problem> {
        let named = self.free_where(head, |own| names::is_target(&own.name));
        match pick {
            Pick::Named(_) => {}
            Pick::Absent => {
                self.left_out.extend(
                    named.into_iter().filter(|&own| head.columns[own].kind() == Kind::Text),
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
        let strong = self.free_where(head, |own| names::id(&own.name) == Hint::Strong);
        let named = self.free_where(head, |own| names::id(&own.name) != Hint::None);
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
        let strong = self.free_where(head, |own| names::time(&own.name) == Hint::Strong);
        let dated = self
            .free_where(head, |own| matches!(own.kind(), Kind::Date | Kind::Clock | Kind::Span));
        if *pick == Pick::Absent {
            self.left_out.extend(strong.into_iter().chain(dated));
            return Ok(());
        }

        let mut candidates = if strong.is_empty() { dated.clone() } else { strong };
        // A date and a time of day belong together, if either has the name of one.
        if let [own] = candidates[..] {
            let is_partner = |&other: &usize| match (kind(own), kind(other)) {
                (Kind::Clock, Kind::Date) => true,
                (Kind::Date, Kind::Clock) => names::time(&head.columns[other].name) != Hint::None,
                _ => false,
            };
            candidates.extend(dated.into_iter().filter(is_partner));
        }
        candidates.sort_by_key(|&column| kind(column) == Kind::Clock);
        if let [day, clock] = candidates[..]
            && kind(day) != Kind::Clock
            && kind(clock) == Kind::Clock
        {
            self.time = candidates;
            return Ok(());
        }
        if candidates.is_empty() {
            let is_weak =
                |own: &Heading| names::time(&own.name) == Hint::Weak && own.kind() == Kind::Number;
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
            let labels = indices(head);
            self.is_time_doubtful =
                (0..column).any(|own| !self.has_role(own) && !labels.contains(&own));
        }
        Ok(())
    }
}
