//! Reads numbers that may have a decimal comma, grouped digits, or a percent or currency sign.

/// The character before a number's fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

/// What a number measures, which decides how it may be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// It may have a currency sign, and its thousands may be grouped.
    Money,
    /// It may be a percentage.
    Fraction,
    Years,
}

/// Reads `text`. Where it can mean two things, as `1,234` can, the file's `mark` decides.
pub fn parse(text: &str, unit: Unit, mark: Option<Mark>) -> Result<f64, String> {
    match (parse_with(text, unit, Mark::Point), parse_with(text, unit, Mark::Comma)) {
        (Some(point), Some(comma)) if point != comma => match mark {
            Some(Mark::Point) => Ok(point),
            Some(Mark::Comma) => Ok(comma),
            None => {
                Err(format!("could be {point} or {comma}; write it with more decimals, or none"))
            }
        },
        (Some(value), _) | (_, Some(value)) => Ok(value),
        (None, None) => Err("is not a number".into()),
    }
}

/// The decimal mark that `text` must have been written with, if it shows one.
pub fn mark_of(text: &str, unit: Unit) -> Option<Mark> {
    match (parse_with(text, unit, Mark::Point), parse_with(text, unit, Mark::Comma)) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

fn parse_with(text: &str, unit: Unit, mark: Mark) -> Option<f64> {
    // Accountants write a negative number in brackets.
    match text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        Some(inside) => {
            parse_plain(inside, unit, mark).filter(|&size| size >= 0.0).map(|size| -size)
        }
        None => parse_plain(text, unit, mark),
    }
}

fn parse_plain(text: &str, unit: Unit, mark: Mark) -> Option<f64> {
    let (text, divisor) = match (unit, text.strip_suffix('%')) {
        (Unit::Fraction, Some(percentage)) => (percentage, 100.0),
        (Unit::Money, _) => (text.trim_matches(['$', '€', '£', '¥']), 1.0),
        _ => (text, 1.0),
    };
    let text = text.trim().replace('\u{2212}', "-");
    let (decimal, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_at(text.find(decimal).unwrap_or(text.len()));
    let groups: Vec<_> =
        whole.split(|c: char| c == other || c == '\'' || c == '’' || c.is_whitespace()).collect();
    if groups.len() > 1 && !(unit == Unit::Money && are_thousands(&groups)) {
        return None;
    }
    let value: f64 = (groups.concat() + &fraction.replacen(decimal, ".", 1)).parse().ok()?;
    (!value.is_nan()).then_some(value / divisor)
}

fn are_thousands(groups: &[&str]) -> bool {
    let first = groups[0].trim_start_matches(['+', '-']);
    let has_digits = |group: &str, least| {
        (least..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    has_digits(first, 1)
        && !first.starts_with('0')
        && groups[1..].iter().all(|group| has_digits(group, 3))
}
