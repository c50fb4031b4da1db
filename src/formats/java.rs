//! Text as Java reads it, since that decides what Hadoop accepts.
//!
//! Hadoop 3.5.0 loads a weight of `0x1p1` and a limit in full-width digits (`fixtures/config/hadoop-verdicts.json`).
//! Rust's parsers take neither.

use std::str::FromStr;

/// `String.trim`, which keeps no-break and other Unicode spaces.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// `Float.parseFloat` or `Double.parseDouble`, so `0.8f` too.
pub(super) fn float<T: FromStr>(text: &str) -> Option<T> {
    let text = trim(text);
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    if let Some(value) = hexadecimal_float(number) {
        return value.to_string().parse().ok();
    }
    number.ends_with(|last: char| last.is_ascii_digit() || last == '.').then(|| number.parse().ok())?
}

/// Such as `0x1.8p1`, which is 3.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.strip_prefix('0')?.strip_prefix(['x', 'X'])?.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16).map(f64::from));
    let significand =
        digits.next().flatten().and_then(|first| digits.try_fold(first, |sum, digit| Some(sum * 16.0 + digit?)))?;
    let magnitude = significand * (f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64).exp2();
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// `Integer.parseInt` or `Long.parseLong`, which take the digits of any script, such as full-width ones.
pub(super) fn integer<T: FromStr>(text: &str) -> Option<T> {
    /// Unicode's decimal zeros past ASCII and up to U+FFFF.
    const ZEROS: [u32; 36] = [
        0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20,
        0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0,
        0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    ];
    let ascii = |digit: char| ZEROS.iter().find_map(|&zero| char::from_digit(u32::from(digit).checked_sub(zero)?, 10));
    text.chars().map(|each| ascii(each).unwrap_or(each)).collect::<String>().parse().ok()
}

/// `Configuration.getLong`, which also takes hexadecimal.
pub(super) fn long(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok()?.checked_mul(sign),
        None => integer(text),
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
        for (text, value) in [
            ("0.8f", 0.8),
            (" 2D", 2.0),
            (".5", 0.5),
            ("1.", 1.0),
            ("-0x1.8p1f", -3.0),
            ("-Infinity", f64::NEG_INFINITY),
        ] {
            assert_eq!(float(text), Some(value), "{text}");
        }
        for text in ["inf", "nan", "infinity", "0,5", "", "f", ".", "1ff", "1\u{a0}"] {
            assert_eq!(float::<f64>(text), None, "{text}");
        }
        assert_eq!(integer("２０"), Some(20));
        assert_eq!([long("0x400"), long("-0X1"), long("+7"), long("1.0")], [Some(1_024), Some(-1), Some(7), None]);
    }
}
