//! Amounts with Hadoop's units, such as `5Gi`.

use super::finding::quoted;

/// How many of the smallest unit, `p`, one of this unit holds.
fn scale(unit: &str) -> Result<i128, String> {
    let decimal = ["p", "n", "u", "m", "", "k", "M", "G", "T", "P"].iter().position(|&known| known == unit);
    let binary = ["", "Ki", "Mi", "Gi", "Ti", "Pi"].iter().position(|&known| known == unit);
    match (decimal, binary) {
        (Some(power), _) => Ok(1_000_i128.pow(power as u32)),
        (_, Some(power)) => Ok(1_000_i128.pow(4) << (10 * power)),
        _ => Err(format!("{} is none of the units p n u m k M G T P Ki Mi Gi Ti Pi", quoted(unit))),
    }
}

pub(super) fn check(unit: &str) -> Result<(), String> {
    scale(unit).map(drop)
}

/// The whole number and the unit, which may be empty.
pub(super) fn split(text: &str) -> Result<(i64, &str), String> {
    let number = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let unit = &text[number.len()..];
    let amount = number.trim_end().parse().ok().filter(|&amount| amount >= 0);
    let amount = amount.ok_or_else(|| format!("{} is not a whole number, 0 or more", quoted(text)))?;
    check(unit).map(|()| (amount, unit))
}

/// The amount in `wanted` units, truncated. A bare number is in those units already.
pub(crate) fn amount_in(text: &str, wanted: &str) -> Result<i64, String> {
    let (amount, unit) = split(text)?;
    if unit.is_empty() {
        return Ok(amount);
    }
    let (from, to) = (scale(unit)?, scale(wanted)?);
    // Cancelling the powers of ten first keeps every product that has an answer in range.
    let common =
        (0..=27).rev().map(|power| 10_i128.pow(power)).find(|ten| from % ten == 0 && to % ten == 0).unwrap_or(1);
    let converted =
        i128::from(amount).checked_mul(from / common).and_then(|product| i64::try_from(product / (to / common)).ok());
    converted.ok_or_else(|| format!("{} is too large", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversion_truncates_and_refuses_overflow() {
        assert_eq!(amount_in("5Gi", "G"), Ok(5));
        assert_eq!(amount_in("2 Gi", "Mi"), Ok(2_048));
        assert_eq!(amount_in("1G", "Mi"), Ok(953));
        assert_eq!(amount_in("7", "m"), Ok(7));
        assert_eq!(amount_in("9000000000000000000Pi", "Pi"), Ok(9_000_000_000_000_000_000));
        for text in ["10P", "-1", "1gb", "1.5G", ""] {
            assert!(amount_in(text, "p").is_err(), "{text}");
        }
    }
}
