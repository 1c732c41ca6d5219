//! Numbers as people and spreadsheets write them.

use crate::options::Decimal;

/// What R, pandas, SQL, spreadsheets, Weka and SAS write for a missing value, in lower case.
const MISSING: [&str; 14] =
    ["", "na", "n/a", "nan", "<na>", "nat", "null", "none", "?", "#n/a", "-", "--", ".", "\\n"];
/// Beside the point and the comma, these may group thousands.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];

pub(crate) fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub(crate) fn truth(text: &str) -> Option<f64> {
    if text.eq_ignore_ascii_case("true") {
        Some(1.0)
    } else if text.eq_ignore_ascii_case("false") {
        Some(0.0)
    } else {
        None
    }
}

/// A number's digits and marks, apart from what stands around them.
struct Bare<'a> {
    digits: &'a str,
    is_negative: bool,
    is_percentage: bool,
}

impl<'a> Bare<'a> {
    /// Takes off a sign or an accountant's brackets, a currency symbol and a percent sign.
    fn of(text: &'a str) -> Self {
        let without_currency = |text: &'a str| text.trim_matches(CURRENCIES).trim();
        let text = without_currency(text);
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let negated = bracketed.or_else(|| text.strip_prefix(['-', '−']));
        let text = without_currency(negated.or_else(|| text.strip_prefix('+')).unwrap_or(text));
        let share = text.strip_suffix('%');
        Self {
            digits: share.unwrap_or(text).trim_end(),
            is_negative: negated.is_some(),
            is_percentage: share.is_some(),
        }
    }

    fn is_numeric(&self) -> bool {
        let is_allowed =
            |c: char| c.is_ascii_digit() || ".,+-eE".contains(c) || GROUP_MARKS.contains(&c);
        self.digits.starts_with(|c: char| c.is_ascii_digit() || ".,".contains(c))
            && self.digits.chars().all(is_allowed)
    }
}

/// Whether `whole` is digits in groups of three, with `mark` between them.
fn is_grouped(whole: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(mark);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The value of a number with this decimal mark. `0.4%` is 0.004.
pub(crate) fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let bare = Bare::of(text);
    if !bare.is_numeric() {
        return None;
    }
    let (point, other) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let (whole, fraction) =
        bare.digits.split_at(bare.digits.find(point).unwrap_or(bare.digits.len()));
    let mut plain = match whole.chars().find(|&c| c == other || GROUP_MARKS.contains(&c)) {
        Some(mark) if is_grouped(whole, mark) => whole.replace(mark, ""),
        Some(_) => return None,
        None => whole.to_owned(),
    };
    if let Some(decimals) = fraction.strip_prefix(point) {
        plain.push('.');
        plain.push_str(decimals);
    }
    if bare.is_percentage {
        // An exponent rounds once, where a division would round twice.
        plain.push_str("e-2");
    }
    let size: f64 = fast_float2::parse(plain).ok()?;
    if !size.is_finite() {
        return None;
    }
    Some(if bare.is_negative { -size } else { size })
}

/// What one cell shows of the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// It is no number.
    Nothing,
    /// It has neither mark.
    Whole,
    /// It is a number with this mark alone.
    Proof(Decimal),
    /// Its one mark could be this decimal mark, or could group thousands.
    Doubt(Decimal),
}

pub(crate) fn evidence(text: &str) -> Evidence {
    match (parse(text, Decimal::Point), parse(text, Decimal::Comma)) {
        (None, None) => Evidence::Nothing,
        (Some(_), None) => Evidence::Proof(Decimal::Point),
        (None, Some(_)) => Evidence::Proof(Decimal::Comma),
        (Some(_), Some(_)) if text.contains('.') => Evidence::Doubt(Decimal::Point),
        (Some(_), Some(_)) if text.contains(',') => Evidence::Doubt(Decimal::Comma),
        (Some(_), Some(_)) => Evidence::Whole,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreadsheets_numbers_have_their_values() {
        for (text, value) in [
            ("$12.50", 12.5),
            ("-$1,234.50", -1234.5),
            ("$-3", -3.0),
            ("($7.25)", -7.25),
            ("0.40%", 0.004),
            ("−2 %", -0.02),
            ("1'000", 1000.0),
            ("+.5e1", 5.0),
        ] {
            assert_eq!(parse(text, Decimal::Point), Some(value), "{text}");
        }
        assert_eq!(parse("1.234,50 €", Decimal::Comma), Some(1234.5));
        for text in ["1,23", "--1", "1.2.3", "12 34", "e5", "$", "1e999", "2024-01"] {
            assert_eq!(parse(text, Decimal::Point), None, "{text}");
        }
    }
}
