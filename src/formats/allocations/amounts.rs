//! Hadoop's four ways to write an amount of resources.

use crate::config::{Change, Limit, Release, Settings};
use crate::explain::words::ResourceNames;
use crate::formats::finding::{nearest, quoted};
use crate::formats::java;
use crate::model::Resources;

/// What is wrong, and what to write.
type Malformed = (String, String);

const PAIR: &str = "write both amounts, such as 8192 mb, 4 vcores";
const PERCENTAGES: &str = "write 50%, or 50% memory, 25% cpu";

/// `omitted` is the amount of a resource that `name=amount` entries leave out.
pub(super) fn parse(text: &str, settings: &Settings, release: Release, omitted: i64) -> Result<Limit, Malformed> {
    let is_strict = release.has(Change::StrictAmounts);
    let is_by_name = text.contains('=') && release.has(Change::AmountsByName);
    let is_relative = text.contains('%') && release.has(Change::Percentages);
    let limit = match (is_by_name, is_relative) {
        (true, false) => {
            let mut amounts = by_name(text, settings, omitted, "a whole number with no unit", |amount| {
                java::integer::<i64>(amount).filter(|&amount| amount >= 0 || !is_strict).map(|amount| amount.max(0))
            })?;
            // Hadoop keeps vcores in 32 bits. Its "no limit" for omitted ones wraps to -1 there, and acts as 0.
            let vcores = &mut amounts[Resources::VCORES];
            *vcores = if omits_vcores(text) { 0 } else { (*vcores).min(i32::MAX.into()) };
            Ok(Limit::Amounts(amounts))
        }
        (true, true) => {
            let read = |amount: &str| if is_strict { percentage(amount, "") } else { sought_percentage(amount, "") };
            by_name(text, settings, 1.0, "a percentage, as another is", read).map(Limit::Fractions)
        }
        (false, true) => percentages(&text.to_lowercase(), settings.resource_count(), is_strict).map(Limit::Fractions),
        (false, false) => {
            let lower = text.to_lowercase();
            let pair = if is_strict { pair(&lower) } else { sought_pair(&lower) };
            pair.map(|pair| Limit::Amounts([&pair[..], &vec![0; settings.resource_count().saturating_sub(2)]].concat()))
        }
    };
    limit.map_err(|malformed| {
        let (form, change) = match (text.contains('=') && !is_by_name, text.contains('%') && !is_relative) {
            (true, _) => ("name=amount", Change::AmountsByName),
            (false, true) => ("a percentage", Change::Percentages),
            (false, false) => return malformed,
        };
        let fix = if is_relative { PERCENTAGES } else { PAIR };
        (format!("Hadoop {release} cannot read {form}, which came with {}", change.first_line()), fix.to_owned())
    })
}

/// Whether these are `name=amount` entries, none of them for vcores.
pub(super) fn omits_vcores(text: &str) -> bool {
    let names_vcores = |entry: &str| entry.split('=').next().map(java::trim) == Some("vcores");
    text.contains('=') && !text.contains('%') && !text.split(',').any(names_vcores)
}

/// The size of a node or container, written as in an allocation file of the latest release.
#[cfg(feature = "scenario")]
pub(crate) fn size(flag: &str, text: &str, settings: &Settings) -> Result<Resources, crate::formats::InputError> {
    let refuse = |fault: &str, fix: &str| {
        crate::formats::InputError::new(flag, format_args!("it is {}, {fault}", quoted(text)), fix)
    };
    let size: Resources = match parse(java::trim(text), settings, Release::default(), 0) {
        Ok(Limit::Amounts(amounts)) => amounts.into(),
        Ok(Limit::Fractions(_)) => return Err(refuse("but a size is not a percentage", PAIR)),
        Err((fault, fix)) => return Err(refuse(&format!("but {fault}"), &fix)),
    };
    match dropped(text, Release::default()) {
        Some(fault) => Err(refuse(fault, PAIR)),
        None if size.memory() == 0 || omits_vcores(text) || !settings.can_hold(&size) => {
            Err(refuse("which lacks memory or vcores, or has an amount above 2^46", PAIR))
        }
        None => Ok(size),
    }
}

fn by_name<T: Copy>(
    text: &str,
    settings: &Settings,
    omitted: T,
    wanted: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, Malformed> {
    let example = "write memory-mb=8192, vcores=4 or memory-mb=50%, vcores=50%";
    let mut amounts = vec![omitted; settings.resource_count().max(2)];
    for entry in java::split(text, ',') {
        let mut parts = java::split(entry, '=').map(java::trim);
        let (Some(name), Some(amount), None) = (parts.next(), parts.next(), parts.next()) else {
            return Err((format!("{} is not of the form name=amount", quoted(entry)), example.to_owned()));
        };
        let index = settings.resource_index(name).ok_or_else(|| {
            let fix = likely_resource(name, settings)
                .map_or("declare it in yarn.resource-types, and give that file with --site".to_owned(), |name| {
                    format!("write {name}")
                });
            (format!("{} is not a resource type", quoted(name)), fix)
        })?;
        amounts[index] = read(amount)
            .ok_or_else(|| (format!("{} is not {wanted}, 0 or more", quoted(amount)), example.to_owned()))?;
    }
    Ok(amounts)
}

pub(super) fn likely_resource<'a>(name: &str, settings: &'a Settings) -> Option<&'a str> {
    let is_short_for = |known: &&str| known.rsplit('/').next() == Some(name);
    nearest(name, settings.resource_names()).or(match name {
        "memory" | "mem" | "mb" => Some("memory-mb"),
        "cpu" | "cpus" | "cores" => Some("vcores"),
        _ => settings.resource_names().find(is_short_for),
    })
}

/// Amounts as an allocation file takes them. `i64::MAX` is no limit.
pub(super) fn written(amounts: &Resources, settings: &Settings) -> String {
    let [memory, vcores] = [amounts.memory(), amounts.vcores().min(i32::MAX.into())];
    if settings.resource_count() == 2 && memory <= i32::MAX.into() || !settings.release.has(Change::AmountsByName) {
        return format!("{} mb, {vcores} vcores", memory.min(i32::MAX.into()));
    }
    let amounts = amounts.clone().with(Resources::VCORES, vcores);
    let named = settings.resource_names().enumerate().filter(|&(index, _)| amounts.get(index) != i64::MAX);
    named.map(|(index, name)| format!("{name}={}", amounts.get(index))).collect::<Vec<_>>().join(", ")
}

/// These resources of `amounts`, for a message, each by its name.
pub(in crate::formats) fn shown(
    amounts: &Resources,
    which: impl IntoIterator<Item = usize>,
    settings: &Settings,
) -> String {
    let one = |index: usize| match (index, amounts.get(index)) {
        (Resources::MEMORY, amount) => format!("{amount} MB"),
        (Resources::VCORES, 1) => "1 vcore".to_owned(),
        (_, amount) => format!("{amount} {}", settings.resource_types[index].name),
    };
    which.into_iter().map(one).collect::<Vec<_>>().join(", ")
}

/// The same for memory, vcores, and whatever else it has any of.
pub(crate) fn shown_whole(amounts: &Resources, settings: &Settings) -> String {
    ResourceNames::of(settings).spell(amounts)
}

/// The resources of which `amounts` has more than `limit`.
pub(in crate::formats) fn above(amounts: &Resources, limit: &Resources, settings: &Settings) -> Vec<usize> {
    (0..settings.resource_count()).filter(|&index| amounts.get(index) > limit.get(index)).collect()
}

/// How many containers of this size fit in the room.
pub(in crate::formats) fn held_by(room: &Resources, size: &Resources) -> u64 {
    let each = size.iter().enumerate().filter(|&(_, amount)| amount > 0);
    each.map(|(index, amount)| (room.get(index) / amount).max(0).unsigned_abs()).min().unwrap_or(0)
}

fn percentages(text: &str, resource_count: usize, is_strict: bool) -> Result<Vec<f64>, Malformed> {
    let parts: Vec<&str> = java::split(text, ',').map(java::trim).collect();
    let malformed = |fault: String| (fault, PERCENTAGES.to_owned());
    let read = if is_strict { percentage } else { sought_percentage };
    if let [only] = parts[..] {
        return read(only, "")
            .map(|part| vec![part])
            .ok_or_else(|| malformed("this is not one percentage, 0 or more".to_owned()));
    }
    let mut fractions = vec![0.0; resource_count.max(2)];
    for (fraction, word) in fractions.iter_mut().zip(["memory", "cpu"]) {
        let part = if is_strict { parts.iter().copied().find(|part| part.contains(word)) } else { Some(text) };
        let found = part.and_then(|part| read(part, word));
        *fraction =
            found.ok_or_else(|| malformed(format!("it has no percentage, 0 or more, followed by \"{word}\"")))?;
    }
    Ok(fractions)
}

/// The whole text as a number, `%`, then `word`.
fn percentage(text: &str, word: &str) -> Option<f64> {
    let (number, rest) = leading_number(text)?;
    let part = number.parse::<f64>().ok()? / 100.0;
    (skip_blanks(rest.strip_prefix('%')?) == word && part >= 0.0).then_some(part)
}

/// Before 3.3, Hadoop takes the first number in the text that the right word follows, and passes over all else.
fn sought(text: &str, follows: impl Fn(&str) -> bool) -> Option<&str> {
    let is_digit = |at: usize| text.as_bytes()[at].is_ascii_digit();
    let starts = (0..text.len()).filter(|&at| is_digit(at) && (at == 0 || !is_digit(at - 1)));
    starts.filter_map(|at| leading_number(&text[at..])).find(|(_, rest)| follows(rest)).map(|(number, _)| number)
}

fn sought_percentage(text: &str, word: &str) -> Option<f64> {
    let number = sought(text, |rest| rest.strip_prefix('%').is_some_and(|rest| skip_blanks(rest).starts_with(word)))?;
    Some(number.parse::<f64>().ok()? / 100.0)
}

fn sought_pair(text: &str) -> Result<[i64; 2], Malformed> {
    let amount = |unit: &str| {
        let number = sought(text, |rest| rest.starts_with(unit))
            .ok_or_else(|| (format!("it has no amount in {unit}"), in_megabytes(&pair_parts(text))))?;
        let amount = number.split('.').next().and_then(|whole| whole.parse::<i32>().ok());
        amount.map(i64::from).ok_or_else(|| (format!("{} is above 2^31 - 1", quoted(number)), PAIR.to_owned()))
    };
    Ok([amount("mb")?, amount("vcores")?])
}

fn pair(text: &str) -> Result<[i64; 2], Malformed> {
    let parts = pair_parts(text);
    let amount = |unit: &str| -> Result<i64, Malformed> {
        let part = parts
            .iter()
            .find(|part| part.contains(unit))
            .ok_or_else(|| (format!("it has no amount in {unit}"), in_megabytes(&parts)))?;
        let whole = leading_number(part)
            .filter(|(_, rest)| rest.starts_with(unit))
            .and_then(|(number, _)| number.split('.').next());
        let amount = whole.and_then(|whole| whole.parse::<i32>().ok()).filter(|&amount| amount >= 0);
        amount.map(i64::from).ok_or_else(|| {
            (format!("{} is not a number from 0 to 2^31 - 1, then {unit}", quoted(part)), PAIR.to_owned())
        })
    };
    let amounts = [amount("mb")?, amount("vcores")?];
    if parts.len() == 2 {
        Ok(amounts)
    } else {
        Err(("it has more than two amounts".to_owned(), "write memory-mb=8192, vcores=4, name=1".to_owned()))
    }
}

/// The two sides of a comma or, failing that, every number that a word follows.
fn pair_parts(text: &str) -> Vec<&str> {
    let sides: Vec<&str> = java::split(text, ',').take(3).map(java::trim).collect();
    if sides.len() == 2 {
        return sides;
    }
    let (mut parts, mut rest) = (Vec::new(), text);
    while !rest.is_empty() && parts.len() < 3 {
        let after_word = leading_number(rest).and_then(|(_, tail)| {
            Some(tail.trim_start_matches(|letter: char| letter.is_ascii_lowercase()))
                .filter(|after| after.len() < tail.len())
        });
        parts.extend(after_word.map(|after| &rest[..rest.len() - after.len()]));
        // No later digit of a run can start a match that the first did not.
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        rest = after_word.unwrap_or(&rest[rest.ceil_char_boundary(digits.max(1))..]);
    }
    parts
}

/// How Hadoop misreads an amount that it accepts, if it does.
pub(super) fn dropped(text: &str, release: Release) -> Option<&'static str> {
    let text = text.to_lowercase();
    let is_by_name = text.contains('=') && release.has(Change::AmountsByName);
    if text.match_indices('-').any(|(at, _)| text[at + 1..].starts_with(|next: char| next.is_ascii_digit()))
        && !release.has(Change::StrictAmounts)
    {
        return Some(if is_by_name && !text.contains('%') {
            "which allows none"
        } else {
            "where Hadoop drops the sign"
        });
    } else if is_by_name {
        return None;
    } else if text.contains('%') {
        let says_more = java::split(&text, ',').count() == 1 && percentage(text.trim_end_matches(','), "").is_none();
        return says_more.then_some("of which Hadoop reads only the first percentage, and that for every resource");
    }
    let found: Vec<&str> = if release.has(Change::StrictAmounts) {
        pair_parts(&text).into_iter().filter_map(leading_number).map(|(number, _)| number).collect()
    } else {
        ["mb", "vcores"].into_iter().filter_map(|unit| sought(&text, |rest| rest.starts_with(unit))).collect()
    };
    let numbers = || found.iter().copied();
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    if numbers().map(digits).sum::<usize>() < digits(&text) {
        Some("of which Hadoop reads only the digits just before mb and vcores")
    } else if numbers().any(|number| {
        number
            .split_once('.')
            .is_some_and(|(_, fraction)| fraction.len() == 3 || !fraction.trim_matches('0').is_empty())
    }) {
        Some("where Hadoop drops all that follows a decimal point")
    } else {
        None
    }
}

/// The remedy for a missing unit, with the sum done if the memory is in a larger one.
fn in_megabytes(parts: &[&str]) -> String {
    let converted = parts.iter().filter_map(|part| leading_number(part)).find_map(|(number, unit)| {
        let scale = match unit {
            "g" | "gb" | "gi" | "gib" => 1_024.0,
            "t" | "tb" | "ti" | "tib" => 1_024.0 * 1_024.0,
            _ => return None,
        };
        let rest = if parts.len() < 2 { ", and after it the vcores" } else { "" };
        Some(format!("Hadoop knows no {unit}: write {} mb{rest}", (number.parse::<f64>().ok()? * scale) as i64))
    });
    converted.unwrap_or(PAIR.to_owned())
}

/// A number such as `-12.5` at the very start, and what follows it after any blanks.
pub(super) fn leading_number(text: &str) -> Option<(&str, &str)> {
    let is_digit = |character: char| character.is_ascii_digit();
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let after_whole = Some(unsigned.trim_start_matches(is_digit)).filter(|rest| rest.len() < unsigned.len())?;
    let rest = after_whole.strip_prefix('.').map_or(after_whole, |fraction| fraction.trim_start_matches(is_digit));
    Some((&text[..text.len() - rest.len()], skip_blanks(rest)))
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_ascii_whitespace())
}
