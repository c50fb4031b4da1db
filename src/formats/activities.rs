//! Activities in the shape of Hadoop's `/ws/v1/cluster/scheduler/app-activities/{appid}`.

use serde_json::{Map, Value, json};

use crate::explain::activities::{Activity, NodeActivity, Outcome, Query, RequestActivity};
use crate::model::{AppId, Error, Millis};
use crate::scheduler::FairScheduler;

/// The reply for one application, which it calls `id`. Every list is an array, even of one or none.
/// As in Hadoop, an application that has finished or has nothing cached gets a `diagnostic`.
pub(super) fn reply(yarn: &FairScheduler, now: Millis, app: AppId, id: &str, query: &Query) -> Result<Value, Error> {
    let (activities, diagnostic) = match yarn.activities(now, app, query) {
        Ok(Some(activities)) => (activities, None),
        Ok(None) => (Vec::new(), Some("waiting for display")),
        Err(Error::UnknownApp) => (Vec::new(), Some("the application has finished, or was never submitted")),
        Err(error) => return Err(error),
    };
    let time = diagnostic.map(|_| now);
    let allocations: Vec<Value> = activities.iter().map(|activity| allocation(activity, query)).collect();
    let body = json!({
        "applicationId": id,
        "diagnostic": diagnostic,
        "timestamp": time,
        "dateTime": time.map(java_date),
        "allocations": allocations,
    });
    Ok(json!({ "appActivities": without_nulls([body]) }))
}

fn allocation(activity: &Activity, query: &Query) -> Value {
    let node = |NodeActivity { outcome, names }: &NodeActivity| {
        let nodes = match query.group_by_diagnostic {
            true => json!({"count": names.len(), "nodeIds": names}),
            false => json!({"nodeId": names.first()}),
        };
        without_nulls([state(outcome), nodes])
    };
    let request = |RequestActivity { key, outcome, nodes }: &RequestActivity| {
        without_nulls([
            json!({"requestPriority": key.priority, "allocationRequestId": key.allocation_id}),
            state(outcome),
            json!({"children": nodes.iter().map(node).collect::<Value>()}),
        ])
    };
    without_nulls([
        json!({
            "nodeId": activity.node,
            "timestamp": activity.time,
            "dateTime": java_date(activity.time),
            "queueName": activity.queue,
            // The Fair Scheduler gives every application this priority.
            "appPriority": 1,
        }),
        state(&activity.outcome),
        json!({"children": activity.requests.iter().map(request).collect::<Value>()}),
    ])
}

fn state(outcome: &Outcome) -> Value {
    json!({"allocationState": outcome.state.to_string(), "diagnostic": outcome.diagnostic})
}

/// One object with those members of all of these that are not null.
fn without_nulls<const N: usize>(parts: [Value; N]) -> Value {
    let members = parts.iter().filter_map(Value::as_object).flatten().filter(|(_, value)| !value.is_null());
    members.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>().into()
}

/// A time from 1970 as Java's `Date` prints it in UTC.
fn java_date(time: Millis) -> String {
    const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let (days, second) = (time / 86_400_000, time / 1_000 % 86_400);
    let (mut year, mut month, mut day) = (1970 + days / DAYS_IN_400_YEARS * 400, 0, days % DAYS_IN_400_YEARS);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        (year, month, day) = (year + u64::from(month == 11), (month + 1) % 12, day - length);
    }
    let (weekday, clock) = (WEEKDAYS[(days % 7) as usize], [second / 3_600, second / 60 % 60, second % 60]);
    format!("{weekday} {} {:02} {:02}:{:02}:{:02} UTC {year}", MONTHS[month], day + 1, clock[0], clock[1], clock[2])
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_are_printed_as_java_does() {
        assert_eq!(super::java_date(999), "Thu Jan 01 00:00:00 UTC 1970");
        assert_eq!(super::java_date(1_709_251_199_000), "Thu Feb 29 23:59:59 UTC 2024");
        assert_eq!(super::java_date(16_725_225_600_000), "Fri Jan 01 00:00:00 UTC 2500");
    }
}
