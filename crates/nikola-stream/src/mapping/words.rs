//! Pieces of messages.

/// The most names that a message lists.
const LISTED: usize = 20;

/// A user's text in backquotes, on one line and of a length to read.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    let more = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("`{}{more}`", shown.collect::<String>())
}

/// "`a`, `b` and `c`".
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.into_iter().map(quoted).collect();
    if names.len() > LISTED {
        let more = names.split_off(LISTED - 1).len();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
        None => "none".into(),
    }
}

/// The name most like `wrong`, and the edits between them.
pub fn nearest<'a>(
    wrong: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    let start = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let wrong = start(wrong);
    let distances =
        names.into_iter().map(|name| (strsim::osa_distance(&wrong, &start(name)), name));
    distances.min_by_key(|&(distance, _)| distance)
}

/// The end of a message about `wrong`: the name that was likely meant, or else `lead` and them all.
pub fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone, lead: &str) -> String {
    match nearest(wrong, names.clone()) {
        Some((distance, name)) if distance <= (wrong.chars().count() + 1) / 3 => {
            format!("; did you mean {}?", quoted(name))
        }
        _ => format!("; {lead} {}", listed(names)),
    }
}
