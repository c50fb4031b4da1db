//! What a new allocation file changes, in words.

use super::text::printable;
use super::units::{duration, percent};
use crate::scenario::{
    AccessChange, Bound, Changes, Grantees, Landing, PlacementChange, QueueChanges, QueueStatus, Right, SettingChange,
    SettingValue, Share,
};

/// A heading for each queue, for the users and for placement, and beneath it a line for each change.
pub(super) fn text(changes: &Changes) -> String {
    let mut sections: Vec<(String, Vec<String>)> = changes.queues.iter().map(queue).collect();
    let users = changes.users.iter().map(|change| {
        let [old, new] =
            [change.old, change.new].map(|limit| limit.map_or("no limit".to_owned(), |limit| limit.to_string()));
        format!("maxRunningApps of {}: {old} -> {new}", change.user.as_deref().unwrap_or("any other user"))
    });
    let rules = changes.rules.iter().flat_map(|rules| {
        [format!("old rules: {}", rules.old.join(", ")), format!("new rules: {}", rules.new.join(", "))]
    });
    let others: [(&str, Vec<String>); 3] = [
        (
            "Steady shares that depend on the cluster's size, and may change; --nodes shows them",
            changes.unknown_shares.clone(),
        ),
        ("Users", users.collect()),
        ("Placement", rules.chain(changes.placements.iter().map(placement)).collect()),
    ];
    sections.extend(
        others.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| (title.to_owned(), lines)),
    );
    let section = |(title, lines): (String, Vec<String>)| {
        lines.iter().fold(printable(&title) + "\n", |text, line| text + "  " + &printable(line) + "\n")
    };
    sections.into_iter().map(section).collect()
}

fn queue(changes: &QueueChanges) -> (String, Vec<String>) {
    let remark = match changes.status {
        _ if changes.on_demand => " (made on demand)",
        QueueStatus::Added => " (added)",
        QueueStatus::Removed => " (removed)",
        QueueStatus::Changed => "",
    };
    let settings = changes.settings.iter().map(|change| setting(change, changes.status));
    (format!("{}{remark}", changes.name), settings.chain(changes.access.iter().map(access)).collect())
}

fn setting(change: &SettingChange, status: QueueStatus) -> String {
    let (name, unset) = match change.setting {
        "steady_share" => ("steady share", "none"),
        "min_resources" => ("minResources", "none"),
        "max_resources" => ("maxResources", "no limit"),
        "max_running_apps" => ("maxRunningApps", "no limit"),
        "policy" => ("schedulingPolicy", ""),
        "max_am_share" => ("maxAMShare", "no limit"),
        "max_container_allocation" => ("maxContainerAllocation", "that of the site"),
        "min_share_preemption_timeout_ms" => ("minSharePreemptionTimeout", "never"),
        "fair_share_preemption_timeout_ms" => ("fairSharePreemptionTimeout", "never"),
        "fair_share_preemption_threshold" => ("fairSharePreemptionThreshold", ""),
        "allow_preemption_from" => ("allowPreemptionFrom", ""),
        other => (other, ""),
    };
    let [old, new] = [&change.old, &change.new].map(|side| side.as_ref().map_or(unset.to_owned(), value));
    let set_by = change.set_by.as_ref().map(|ancestor| format!(", through {ancestor}")).unwrap_or_default();
    match status {
        QueueStatus::Added => format!("{name}: {new}{set_by}"),
        QueueStatus::Removed => format!("{name}: was {old}"),
        QueueStatus::Changed => format!("{name}: {old} -> {new}{set_by}"),
    }
}

fn value(value: &SettingValue) -> String {
    match value {
        SettingValue::Name(name) => name.clone(),
        SettingValue::Switch(is_on) => is_on.to_string(),
        SettingValue::Count(count) => count.to_string(),
        SettingValue::Time(time) if time % 60_000 == 0 => duration(*time),
        SettingValue::Time(time) => format!("{}s", time / 1_000),
        SettingValue::Number(number) => number.to_string(),
        SettingValue::Amounts(bounds) => bounds.iter().map(bound).collect::<Vec<_>>().join(", "),
        SettingValue::Share(shares) => share(shares),
    }
}

fn amount(amount: i64, resource: &str) -> String {
    match resource {
        "memory-mb" => format!("{amount} MB"),
        "vcores" if amount == 1 => "1 vcore".to_owned(),
        other => format!("{amount} {other}"),
    }
}

fn bound(bound: &Bound) -> String {
    let part = bound.part.map(|part| format!("{}% of {}", (part * 100.0) as f32, bound.resource));
    let parts: Vec<String> = bound.amount.map(|most| amount(most, &bound.resource)).into_iter().chain(part).collect();
    parts.join(" and ")
}

/// The part is that of memory. That of another resource is given where it is far from it and no amount tells.
fn share(shares: &[Share]) -> String {
    let Some(memory) = shares.first() else { return "none".to_owned() };
    let detail = |share: &Share| match share.amount {
        Some(known) => Some(amount(known, &share.resource)),
        None => (percent(share.part) != percent(memory.part))
            .then(|| format!("{} of {}", percent(share.part), share.resource)),
    };
    let details: Vec<String> = shares.iter().filter_map(detail).collect();
    let part = format!("{:.2}%", memory.part * 100.0);
    if details.is_empty() { part } else { format!("{part} ({})", details.join(", ")) }
}

fn access(change: &AccessChange) -> String {
    let AccessChange { right, old, new, gained, lost } = change;
    let right = if *right == Right::Submit { "submit" } else { "administer" };
    let gained = (!gained.is_empty()).then(|| match gained.everybody && !old.is_empty() {
        true => format!("gained by everybody ({} had it already)", grantees(old)),
        false => format!("gained by {}", grantees(gained)),
    });
    let lost = (!lost.is_empty()).then(|| match lost.everybody && !new.is_empty() {
        true => format!("lost by everybody but {}", grantees(new)),
        false => format!("lost by {}", grantees(lost)),
    });
    let parts: Vec<String> = gained.into_iter().chain(lost).collect();
    format!("right to {right}: {}", if parts.is_empty() { "nobody has it".to_owned() } else { parts.join("; ") })
}

fn grantees(all: &Grantees) -> String {
    let users = all.users.iter().map(|user| format!("user {user}"));
    let named: Vec<String> = users.chain(all.groups.iter().map(|group| format!("group {group}"))).collect();
    match (all.everybody, named.is_empty()) {
        (true, _) => "everybody".to_owned(),
        (false, true) => "nobody".to_owned(),
        (false, false) => named.join(", "),
    }
}

fn placement(change: &PlacementChange) -> String {
    let is_named = |name: &String| !name.starts_with('<');
    let who = match (is_named(&change.user), change.groups.iter().any(is_named)) {
        (_, true) => format!(" by {} in {}", change.user, change.groups.join(",")),
        (true, false) => format!(" by {}", change.user),
        (false, false) => String::new(),
    };
    let open_to =
        change.new.open_to.as_ref().map(|all| format!(", which admits {}", grantees(all))).unwrap_or_default();
    let named = change.names.as_deref().unwrap_or("no queue");
    format!("a submission{who} that names {named}: {} -> {}{open_to}", landing(&change.old), landing(&change.new))
}

fn landing(landing: &Landing) -> String {
    match &landing.queue {
        Some(queue) if landing.creates_queue => format!("{queue} (made on demand)"),
        Some(queue) => queue.clone(),
        None => format!("rejected ({})", landing.reason.as_deref().unwrap_or_default()),
    }
}
