//! What is to be learned of each path, and whether it is a class or a number.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::Error;

/// So many distinct whole numbers, or fewer, could as well be classes.
const FEW: usize = 20;

/// Whether targets are classes or numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// They are classes.
    Classification,
    /// They are numbers.
    Regression,
}

impl Task {
    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Classification => "classification",
            Self::Regression => "regression",
        }
    }
}

impl std::str::FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "classification" | "class" | "classes" | "classify" => Ok(Self::Classification),
            "regression" | "number" | "numbers" | "regress" => Ok(Self::Regression),
            _ => Err(Error::UnknownTask { name: name.to_owned() }),
        }
    }
}

/// A target, or a prediction, for each path.
///
/// Unless their task is declared, numbers are numbers and other text names classes. Where that
/// would be a guess, [`Targets::task`] asks.
///
/// ```
/// use roughfit_path::{Targets, Task};
///
/// assert_eq!(Targets::of_values(vec![0.5, 2.0]).task()?, Task::Regression);
/// let flags = Targets::of_values(vec![0.0, 1.0]);
/// assert!(flags.task().is_err());
/// assert_eq!(flags.declared(Task::Classification).labels()?, ["0", "1"]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    /// As they were written, if they were text. Empty where one is missing.
    texts: Option<Vec<String>>,
    /// Their values, if all are numbers. NaN where one is missing.
    values: Option<Vec<f64>>,
    declared: Option<Task>,
}

impl Targets {
    /// Numbers to regress on.
    pub fn of_numbers(numbers: Vec<f64>) -> Self {
        Self::of_values(numbers).declared(Task::Regression)
    }

    /// The names of classes.
    pub fn of_classes(labels: impl IntoIterator<Item: ToString>) -> Self {
        let texts = labels.into_iter().map(|label| label.to_string()).collect();
        Self::of_texts(texts, None).declared(Task::Classification)
    }

    /// Numbers that might stand for classes. NaN is missing.
    pub fn of_values(values: Vec<f64>) -> Self {
        Self { texts: None, values: Some(values), declared: None }
    }

    /// Targets as they were written, with their `values` if all are numbers or missing. An empty
    /// text is missing.
    pub fn of_texts(texts: Vec<String>, values: Option<Vec<f64>>) -> Self {
        let values = values.filter(|values| values.len() == texts.len());
        Self { texts: Some(texts), values, declared: None }
    }

    /// Says whether they are classes or numbers.
    pub fn declared(self, task: Task) -> Self {
        Self { declared: Some(task), ..self }
    }

    /// The task, if it was declared.
    pub fn declared_task(&self) -> Option<Task> {
        self.declared
    }

    /// Their number.
    pub fn len(&self) -> usize {
        let of_texts = self.texts.as_ref().map(Vec::len);
        of_texts.or(self.values.as_ref().map(Vec::len)).unwrap_or(0)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Their values, if all are numbers or missing.
    pub fn values(&self) -> Option<&[f64]> {
        self.values.as_deref()
    }

    /// As they were written, with an empty text for one that is missing.
    pub fn texts(&self) -> Cow<'_, [String]> {
        let text = |value: &f64| if value.is_nan() { String::new() } else { value.to_string() };
        match &self.texts {
            Some(texts) => texts.into(),
            None => self.values.iter().flatten().map(text).collect(),
        }
    }

    /// The position of the first that is missing.
    pub fn first_missing(&self) -> Option<usize> {
        match &self.values {
            Some(values) => values.iter().position(|value| value.is_nan()),
            None => self.texts().iter().position(String::is_empty),
        }
    }

    /// Whether they are classes or numbers. Few distinct whole numbers could be either, and texts
    /// that are mostly fractions, or are many and seldom repeat, are likelier to be numbers with a
    /// slip among them. Both are refused.
    pub fn task(&self) -> Result<Task, Error> {
        if let Some(task) = self.declared {
            return Ok(task);
        }
        let texts = self.texts();
        let classes: HashSet<&str> = texts.iter().map(|text| class_key(text)).collect();
        let distinct = classes.len();
        let is_fraction =
            |text: &str| text.parse().is_ok_and(|value: f64| value.fract().abs() > 0.0);
        let has_slip = classes.iter().any(|text| !text.parse().is_ok_and(f64::is_finite))
            && 2 * classes.iter().filter(|text| is_fraction(text)).count() > distinct;
        let is_scattered = distinct > FEW && 2 * distinct > texts.len();
        match &self.values {
            Some(values) if distinct <= FEW && values.iter().all(|value| value.fract() == 0.0) => {
                Err(Error::WholeTargets { distinct })
            }
            Some(_) => Ok(Task::Regression),
            None if has_slip || is_scattered => {
                Err(Error::ScatteredTargets { text: self.first_name().to_owned() })
            }
            None => Ok(Task::Classification),
        }
    }

    /// The targets as numbers.
    pub fn numbers(&self) -> Result<&[f64], Error> {
        self.values().ok_or_else(|| Error::TargetNotNumber { text: self.first_name().to_owned() })
    }

    /// The targets as classes. Each class has the spelling in which it first appears; see
    /// [`Self::labels_among`].
    pub fn labels(&self) -> Result<Vec<String>, Error> {
        self.labels_among(&[])
    }

    /// The same, with the spellings of some `known` classes first. `1`, `1.0` and `true` in any
    /// letter case are one class, as are `0`, `0.0` and `false`.
    ///
    /// ```
    /// let targets = roughfit_path::Targets::of_classes(["TRUE", "0.0", "other"]);
    /// let known = ["False".to_owned(), "True".to_owned()];
    /// assert_eq!(targets.labels_among(&known)?, ["True", "False", "other"]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn labels_among(&self, known: &[String]) -> Result<Vec<String>, Error> {
        if let Some(target) = self.first_missing() {
            return Err(Error::MissingTarget { target });
        }
        let texts = self.texts();
        let exact: HashSet<&String> = known.iter().collect();
        let mut spellings = HashMap::new();
        for text in known.iter().chain(texts.iter()) {
            spellings.entry(class_key(text)).or_insert(text);
        }
        let spelled = |text: &String| {
            if exact.contains(text) { text.clone() } else { spellings[class_key(text)].clone() }
        };
        Ok(texts.iter().map(spelled).collect())
    }

    /// A copy of some of them, in the given order. Panics if one is out of bounds.
    pub fn pick(&self, rows: &[usize]) -> Self {
        fn picked<T: Clone>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| all[row].clone()).collect()
        }
        Self {
            texts: self.texts.as_deref().map(|texts| picked(texts, rows)),
            values: self.values.as_deref().map(|values| picked(values, rows)),
            declared: self.declared,
        }
    }

    /// The first text that is no number.
    fn first_name(&self) -> &str {
        let is_name = |text: &&String| !text.is_empty() && !text.parse().is_ok_and(f64::is_finite);
        let texts = self.texts.as_deref().unwrap_or_default();
        texts.iter().find(is_name).or(texts.first()).map_or("", String::as_str)
    }
}

/// What the spellings of one class have in common.
fn class_key(text: &str) -> &str {
    if text.eq_ignore_ascii_case("true") {
        return "1";
    }
    if text.eq_ignore_ascii_case("false") {
        return "0";
    }
    match text.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i64>().is_ok() && zeros.bytes().all(|b| b == b'0') =>
        {
            whole
        }
        _ => text,
    }
}
