//! Round numbers, and numbers written for people.

/// The largest of 1, 2 or 5 times a power of ten that does not exceed `limit`.
pub fn round_below(limit: f64) -> f64 {
    let power = 10f64.powf(limit.log10().floor());
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&round| round <= limit).unwrap_or(power)
}

/// The exponent of a number's leading digit, forgiving rounding errors just below a power of ten.
fn magnitude(value: f64) -> i32 {
    (value.abs().log10() + 1e-9).floor() as i32
}

pub fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |digit: char| digit.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    match exponent {
        0 => "1".into(),
        _ => "10".chars().chain(exponent.to_string().chars().map(raise)).collect(),
    }
}

/// Writes a value down to the leading digit of `step`, with a power of ten if the step is very large or small.
pub fn write(value: f64, step: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let last = magnitude(step);
    let text = if (-4..6).contains(&last) || (last < 0 && value.abs() >= 0.01) {
        format!("{value:.*}", (-last).max(0) as usize)
    } else {
        let scientific = format!("{value:.*e}", magnitude(value).saturating_sub(last).clamp(0, 16) as usize);
        let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, ""));
        let power = power_of_ten(exponent.parse().unwrap_or(0));
        if digits == "1" { power } else { format!("{digits} × {power}") }
    };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_show_the_digits_that_their_step_needs() {
        assert_eq!(write(0.1 + 0.2, 0.1), "0.3");
        assert_eq!(write(2460000.5, 0.5), "2460000.5");
        assert_eq!(write(-200.0, 50.0), "−200");
        assert_eq!(write(1.5e21, 5e20), "1.5 × 10²¹");
        assert_eq!(write(1e-12, 1e-12), "10⁻¹²");
        assert_eq!(write(-0.0, 1e-12), "0");
    }

    #[test]
    fn round_numbers_are_one_two_or_five() {
        assert_eq!([1.0, 1.9, 4.9, 99.0, 250.0].map(round_below), [1.0, 1.0, 2.0, 50.0, 200.0]);
    }
}
