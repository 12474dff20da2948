//! Attributes' values. Each reader's complaint follows "`name` is `value`, ".

/// Past this, a figure is surely a slip, and sums of figures stay exact.
/// Of a name or a path. One may be copied for each element inside its own.
const LONGEST_NAME: usize = 1024;
const LARGEST: f64 = 1e15;
const PREFIXES: [&str; 5] = ["", "k", "M", "G", "T"];

pub fn text(value: &str) -> Result<String, String> {
    match value.len() {
        ..=LONGEST_NAME => Ok(value.into()),
        _ => Err(format!("which is longer than the limit of {LONGEST_NAME} bytes")),
    }
}

pub fn whole(value: &str) -> Result<usize, String> {
    let number = value.parse::<u32>().map(|number| number as usize);
    number.map_err(|_| format!("but must be a whole number from 0 to {}", u32::MAX))
}

/// A whole number, as a budget.
pub fn count(value: &str) -> Result<f64, String> {
    whole(value).map(|count| count as f64)
}

pub fn truth(value: &str) -> Result<bool, String> {
    match &*value.to_lowercase() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err("but must be `true` or `false`".into()),
    }
}

/// Whether `merge` is strict.
pub fn strictness(value: &str) -> Result<bool, String> {
    one_of(value, &["virtual", "strict"]).map(|choice| choice == 1)
}

/// The place of `value` in `choices`.
pub fn one_of(value: &str, choices: &[&str]) -> Result<usize, String> {
    let found = choices.iter().position(|choice| choice.eq_ignore_ascii_case(value));
    found.ok_or_else(|| format!("but must be `{}`", choices.join("` or `")))
}

/// Bytes. As with memory, `kB` is 1,024 of them.
pub fn size(value: &str) -> Result<f64, String> {
    let scale = |unit: &str| bytes(unit, 1024.0);
    quantity(value, scale, "a size is in B, kB, MB, GB or TB, or KiB and the like").map(f64::ceil)
}

/// Bytes a second. As with links, `kB` is 1,000 of them.
pub fn bandwidth(value: &str) -> Result<f64, String> {
    let scale = |unit: &str| bytes(unit.strip_suffix("/s").unwrap_or(unit).trim_end(), 1000.0);
    quantity(
        value,
        scale,
        "a bandwidth is in B, kB, MB, GB or TB, or KiB and the like, with or without /s",
    )
}

pub fn mips(value: &str) -> Result<f64, String> {
    quantity(value, |unit| matches!(unit, "" | "mips").then_some(1.0), "MIPS are a plain number")
}

/// Megahertz.
pub fn frequency(value: &str) -> Result<f64, String> {
    let scale = |unit: &str| match unit {
        "" => Some(1.0),
        _ => Some(1000f64.powi(power(unit.strip_suffix("hz")?)?) / 1e6),
    };
    quantity(value, scale, "a frequency is in Hz, kHz, MHz or GHz")
}

pub fn number(value: &str) -> Result<f64, String> {
    quantity(value, |unit| unit.is_empty().then_some(1.0), "this is a plain number")
}

fn bytes(unit: &str, kilo: f64) -> Option<f64> {
    let prefix =
        ["bytes", "byte", "b"].iter().find_map(|end| unit.strip_suffix(end)).unwrap_or(unit);
    match prefix.strip_suffix('i') {
        Some("") => None,
        Some(prefix) => Some(1024f64.powi(power(prefix)?)),
        None => Some(kilo.powi(power(prefix)?)),
    }
}

fn power(prefix: &str) -> Option<i32> {
    PREFIXES.iter().position(|known| known.eq_ignore_ascii_case(prefix)).map(|power| power as i32)
}

/// A number, times what `scale` makes of its unit in lower case.
fn quantity(value: &str, scale: impl Fn(&str) -> Option<f64>, units: &str) -> Result<f64, String> {
    if value.contains(',') {
        return Err("but a comma could part decimals or thousands: write 1.5 or 1500".into());
    }
    let end = value.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let (digits, unit) = (&value[..end], value[end..].trim());
    let number = digits.parse::<f64>().ok().filter(|number| number.is_sign_positive());
    let number = number.ok_or("but must start with a number that is not negative")?;
    let unknown = || format!("whose unit {} is unknown: {units}", super::words::quoted(unit));
    let scaled = number * scale(&unit.to_lowercase()).ok_or_else(unknown)?;
    if scaled > LARGEST {
        Err(format!("which is more than the limit of {LARGEST:e}"))
    } else {
        Ok(scaled)
    }
}

/// `number` to four digits, or all of its whole ones.
pub fn rounded(number: f64) -> String {
    let decimals = if number > 0.0 { (3.0 - number.log10().floor()).clamp(0.0, 12.0) } else { 0.0 };
    let text = format!("{:.*}", decimals as usize, number.abs());
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A size that reads back exactly, so that two that differ never look the same.
pub fn show_size(bytes: f64) -> String {
    let fits = |&power: &usize| bytes > 0.0 && bytes % 1024f64.powi(power as i32) == 0.0;
    let power = (1..PREFIXES.len()).rfind(fits).unwrap_or(0);
    format!("{} {}B", bytes.abs() / 1024f64.powi(power as i32), PREFIXES[power])
}

pub fn show_bandwidth(bytes: f64) -> String {
    let power =
        (1..PREFIXES.len()).rfind(|&power| bytes >= 1000f64.powi(power as i32)).unwrap_or(0);
    format!("{} {}B/s", rounded(bytes / 1000f64.powi(power as i32)), PREFIXES[power])
}
