//! Small helpers for messages.

/// The candidate that `typed` is most likely a misspelling of, if any is near enough.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    if length > 64 {
        return None;
    }
    let allowed = if length < 3 { 0 } else { length.div_ceil(3) };
    let edits = |candidate: &str| strsim::osa_distance(&typed, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (edits(candidate), candidate));
    scored.filter(|&(edits, _)| edits <= allowed).min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// A number to six significant digits, as a person would write it: `0.785398`, `86400`, `1.5e-9`.
pub fn brief(value: f64) -> String {
    rounded(value, 6)
}

/// A number to `digits` significant digits, with an exponent only where that is easier to read.
pub fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-3..1e7 => format!("{value}"),
        _ => format!("{value:e}"),
    }
}

/// A wait in seconds, as roughly as it is known: `40 s`, `12 min`, `3.5 h`.
pub fn wait(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{} s", seconds.ceil()),
        ..6000.0 => format!("{} min", (seconds / 60.0).round()),
        ..200_000.0 => format!("{} h", rounded(seconds / 3600.0, 2)),
        _ => format!("{} days", rounded(seconds / 86_400.0, 2)),
    }
}

/// `a`, `a or b`, `a, b or c`, with `conjunction` in place of "or".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let words: Vec<&str> = items.iter().map(T::as_ref).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_misses_are_suggested() {
        assert_eq!(nearest("sofening", ["kernel", "softening"]), Some("softening"));
        assert_eq!(nearest("g", ["G", "e"]), Some("G"));
        assert_eq!(nearest("colour", ["kernel", "softening"]), None);
    }

    #[test]
    fn numbers_are_short() {
        assert_eq!(
            [0.12345678, 86400.0, -1.5e-9, 3.15576e7, -0.0].map(brief),
            ["0.123457", "86400", "-1.5e-9", "3.15576e7", "0"]
        );
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(list(["a"], "or"), "a");
        assert_eq!(list(["a", "b", "c"], "and"), "a, b and c");
    }
}
