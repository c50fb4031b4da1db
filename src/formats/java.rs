//! Text as Java reads it, since that decides what Hadoop accepts.

use std::str::FromStr;

/// `String.trim`, which keeps no-break and other Unicode spaces.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// `Float.parseFloat` or `Double.parseDouble` of a decimal number, so `0.8f` too.
pub(super) fn float<T: FromStr>(text: &str) -> Option<T> {
    let text = trim(text);
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    number.ends_with(|last: char| last.is_ascii_digit() || last == '.').then(|| number.parse().ok())?
}

/// `Configuration.getLong`, which also takes hexadecimal.
pub(super) fn long(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok()?.checked_mul(sign),
        None => text.parse().ok(),
    }
}

/// `true` or `false` in any case.
pub(super) fn boolean(text: &str) -> Option<bool> {
    text.to_ascii_lowercase().parse().ok()
}

/// `String.split`, which drops empty parts at the end.
pub(super) fn split(text: &str, separator: char) -> std::str::Split<'_, char> {
    text.trim_end_matches(separator).split(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_java_reads_them() {
        for (text, value) in [("0.8f", 0.8), (" 2D", 2.0), (".5", 0.5), ("1.", 1.0), ("-Infinity", f64::NEG_INFINITY)] {
            assert_eq!(float(text), Some(value), "{text}");
        }
        for text in ["inf", "nan", "infinity", "0,5", "", "f", ".", "1ff", "1\u{a0}"] {
            assert_eq!(float::<f64>(text), None, "{text}");
        }
        assert_eq!([long("0x400"), long("-0X1"), long("+7"), long("1.0")], [Some(1_024), Some(-1), Some(7), None]);
    }
}
