//! The value to write in place of one that Hadoop refuses or misreads.

use super::amounts::{leading_number, omits_vcores};
use super::elements::{present_name, setting_of};
use super::values::{Fault, Value};
use crate::config::{Change, QueueConfig, Settings};
use crate::formats::finding::{Finding, meant_switch, nearest};
use crate::formats::java;

/// Hadoop's own "no limit" for a count and for vcores.
pub(super) const NO_LIMIT: &str = "2147483647";
/// One value can hold several mistakes, and each step mends one.
const MAX_STEPS: usize = 4;
const MAX_LENGTH: usize = 1_000;

pub(super) struct Rewrite {
    pub(super) text: String,
    /// What follows it in the remedy.
    pub(super) reason: String,
}

/// What was plainly meant, or else what Hadoop makes of it, in a form that has no finding.
pub(super) fn rewrite(element: &str, text: &str, settings: &Settings) -> Option<Rewrite> {
    let setting = queue_setting(element);
    let mut rewrite = step(setting, Some(text).filter(|text| text.len() <= MAX_LENGTH)?, settings)?;
    for _ in 0..MAX_STEPS {
        if objection(setting, &rewrite.text, settings).is_none() {
            return Some(rewrite);
        }
        let next = step(setting, &rewrite.text, settings)?;
        rewrite = Rewrite { text: next.text, reason: rewrite.reason + &next.reason };
    }
    None
}

/// The text, or its rewriting, as a value of this element that has no finding. Or else the remedy.
pub(super) fn accepted(element: &str, text: &str, settings: &Settings) -> Result<String, String> {
    match objection(queue_setting(element), text, settings) {
        None => Ok(text.to_owned()),
        Some(remedy) => rewrite(element, text, settings).map(|rewrite| rewrite.text).ok_or(remedy),
    }
}

/// The setting of a queue that takes the same values.
fn queue_setting(element: &str) -> &str {
    match element {
        "userMaxAppsDefault" => "maxRunningApps",
        list if list.starts_with("acl") => "aclSubmitApps",
        other => setting_of(other).unwrap_or(present_name(other)),
    }
}

/// The remedy, if the value has a finding.
fn objection(setting: &str, text: &str, settings: &Settings) -> Option<String> {
    if text.is_empty() {
        return Some("give one".to_owned());
    } else if setting.starts_with("reservation-") {
        return None;
    }
    let mut value = Value::new(setting, text, settings);
    match value.apply_to(&mut QueueConfig::default()) {
        Ok(()) => value.remark.as_ref().map(Finding::remedy).map(str::to_owned),
        Err(Fault::Refused(finding)) => Some(finding.remedy().to_owned()),
        Err(Fault::PastLimit(_)) => Some("give a finite number".to_owned()),
    }
}

fn to(text: impl ToString, reason: &str) -> Option<Rewrite> {
    Some(Rewrite { text: text.to_string(), reason: reason.to_owned() })
}

fn step(setting: &str, raw: &str, settings: &Settings) -> Option<Rewrite> {
    let is_odd_space = |each: char| each.is_whitespace() && !each.is_ascii();
    let text = java::trim(raw);
    if text.contains(is_odd_space) {
        return to(text.replace(is_odd_space, " ").trim(), ", with no no-break or wide space");
    }
    match setting {
        "weight" => decimal_point(text).or_else(|| to(0, ", which means the same").filter(|_| is_negative(text))),
        "maxAMShare" | "fairSharePreemptionThreshold" => decimal_point(text).or_else(|| part(text)),
        "maxRunningApps" if is_negative(text) => to(NO_LIMIT, ", which is no limit"),
        "maxRunningApps" => to(whole(&ungrouped(text))?, ""),
        "minSharePreemptionTimeout" | "fairSharePreemptionTimeout" => seconds(text),
        "allowPreemptionFrom" => to(meant_switch(text)?, ""),
        "aclSubmitApps" => {
            let words: Vec<&str> = text.split_whitespace().collect();
            to(words.join(" ").replace(", ", ","), ", with a space only between the users and the groups")
        }
        "schedulingPolicy" => to(nearest(text, ["fair", "fifo", "drf"])?, ""),
        _ => amounts(text, setting != "minResources", settings),
    }
}

fn is_negative(text: &str) -> bool {
    java::float::<f64>(text).is_some_and(|number| number < 0.0)
}

/// `1,000` could be either.
fn decimal_point(text: &str) -> Option<Rewrite> {
    let (whole, fraction) = text.split_once(',').filter(|(whole, fraction)| *whole == "0" || fraction.len() != 3)?;
    to(format!("{whole}.{fraction}"), ", with a decimal point")
}

fn part(text: &str) -> Option<Rewrite> {
    if let Some(percent) = text.strip_suffix('%') {
        return to((java::float::<f64>(percent)? / 100.0) as f32, ", as a part of 1");
    }
    let given: f64 = java::float(text)?;
    let or_percent = format!(", or {} if you meant {given}%", (given / 100.0) as f32);
    let other = if given > 1.0 && given <= 100.0 { or_percent.as_str() } else { "" };
    to(given.clamp(0.0, 1.0), &format!(", which means the same{other}"))
}

fn seconds(text: &str) -> Option<Rewrite> {
    if is_negative(text) {
        return to(0, ", which means the same, or remove it to take the timeout of the parent or the default");
    }
    let (number, unit) = leading_number(text)?;
    let scale = match unit.to_lowercase().as_str() {
        "ms" => 0.001,
        "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3_600.0,
        _ => return None,
    };
    to(whole(&(number.parse::<f64>().ok()? * scale).to_string())?, ", in seconds")
}

fn whole(text: &str) -> Option<i64> {
    text.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

/// Without what stands between the thousands of a number.
fn ungrouped(text: &str) -> String {
    let digits_in = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count();
    let separates = |at: usize, mark: char| {
        let rest = &text[at + mark.len_utf8()..];
        // In `1.125 gb` the point is a decimal one.
        let is_mark = matches!(mark, ',' | ' ' | '_') || mark == '.' && !rest.contains(['g', 't']);
        is_mark && text[..at].ends_with(|each: char| each.is_ascii_digit()) && digits_in(rest) == 3
    };
    text.char_indices().filter(|&(at, each)| !separates(at, each)).map(|(_, each)| each).collect()
}

/// Such as `8 gb` or `8192m`.
fn megabytes(text: &str) -> Option<i64> {
    let (number, unit) = leading_number(text)?;
    let scale = match unit.to_lowercase().as_str() {
        "m" | "mb" | "mi" | "mib" => 1.0,
        "g" | "gb" | "gi" | "gib" => 1_024.0,
        "t" | "tb" | "ti" | "tib" => 1_024.0 * 1_024.0,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * scale) as i64)
}

fn amounts(text: &str, is_maximum: bool, settings: &Settings) -> Option<Rewrite> {
    let may_name = is_maximum && settings.release.has(Change::AmountsByName);
    if text.contains('=') {
        let entries: Vec<String> =
            java::split(text, ',').map(|entry| named_amount(entry, settings)).collect::<Option<_>>()?;
        let written = entries.join(", ");
        let is_as_given = written.replace(' ', "") == text.replace(' ', "");
        if is_as_given && may_name && omits_vcores(text) {
            return to(format!("{written}, vcores={NO_LIMIT}"), ", which sets no limit on vcores");
        }
        return to(written, "");
    }
    let further = settings.resource_names().nth(2).filter(|_| may_name);
    let by_name = |memory: &str, vcores: &str, further: &str| {
        let reason = format!(", which sets no limit on {further}; add {further}=0 if the queue should have none");
        to(format!("memory-mb={memory}, vcores={vcores}"), &reason)
    };
    let plain = ungrouped(&text.to_lowercase());
    let parts = numbers_with_words(&plain);
    if text.contains('%') {
        let of = |word: &str| parts.iter().find_map(|part| part.strip_suffix(word)).map(str::trim);
        return by_name(of("memory")?, of("cpu")?, further?);
    }
    let cores = |part: &&str| {
        let (number, unit) = leading_number(part)?;
        let is_cores = matches!(unit.trim_start_matches('v').trim_end_matches('s'), "core" | "cpu");
        number.split('.').next()?.parse::<i64>().ok().filter(|_| is_cores)
    };
    let (memory, vcores) = (parts.iter().find_map(|part| megabytes(part))?, parts.iter().find_map(cores)?);
    let written = Some(format!("{memory} mb, {vcores} vcores")).filter(|_| parts.len() == 2)?;
    match further {
        Some(further) if written.replace([' ', ','], "") == text.to_lowercase().replace([' ', ','], "") => {
            by_name(&memory.to_string(), &vcores.to_string(), further)
        }
        _ => to(written, ", as Hadoop reads only whole mb and vcores"),
    }
}

fn named_amount(entry: &str, settings: &Settings) -> Option<String> {
    let (name, amount) = entry.split_once('=').map(|(name, amount)| (name.trim(), amount.trim()))?;
    let name = super::amounts::likely_resource(name, settings)?;
    let converted = megabytes(amount).filter(|_| name == "memory-mb");
    Some(format!("{name}={}", converted.map_or(amount.to_owned(), |amount| amount.to_string())))
}

/// The text, cut before each number.
fn numbers_with_words(text: &str) -> Vec<&str> {
    let is_in_number = |each: char| each.is_ascii_digit() || each == '.' || each == '-';
    let starts_number = |&at: &usize| text[at..].starts_with(is_in_number) && !text[..at].ends_with(is_in_number);
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).filter(starts_number).chain([text.len()]).collect();
    starts.windows(2).map(|pair| text[pair[0]..pair[1]].trim_end_matches([' ', ',', ';'])).collect()
}
