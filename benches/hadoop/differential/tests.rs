//! The rules that could hide a difference. These tests need no Hadoop.

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

use crate::drf_ties::{CIRCLE, TIE};
use crate::{exclusions, parse, trial};

/// Why the last operation is left out, if it is.
fn reason_for_last(script: &[Value]) -> Option<&'static str> {
    let (last, earlier) = script.split_last().unwrap();
    let mut driver = Driver::new(Engine::Indexed);
    for line in earlier {
        let answer = driver.answer(&line.to_string());
        assert!(!answer.contains("error") && !answer.contains("rejected"), "{line}: {answer}");
    }
    exclusions::reason(&driver, earlier, last)
}

/// A heartbeat under drf. Each queue has its settings, the memory and vcores that it uses, and whether it asks for more.
fn heartbeat_among(queues: &[(&str, [u32; 2], bool)]) -> Vec<Value> {
    let declare =
        |(number, (settings, ..)): (usize, &(&str, _, _))| format!("<queue name='q{number}'>{settings}</queue>");
    let declared: String = queues.iter().enumerate().map(declare).collect();
    let policy = "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>";
    let mut script = vec![
        json!({
            "op": "configure",
            "allocations": format!("<allocations>{declared}{policy}</allocations>"),
            "site": { "yarn.scheduler.minimum-allocation-vcores": "0" },
        }),
        json!({ "op": "add_node", "node": "n1", "rack": "/r1", "memory": 16_384, "vcores": 64 }),
    ];
    for (number, &(_, [memory, vcores], asks)) in queues.iter().enumerate() {
        let app = number + 1;
        script.push(json!({ "op": "submit", "app": app, "queue": format!("q{number}") }));
        if memory > 0 {
            script.push(
                json!({ "op": "ask", "app": app, "priority": 1, "count": 1, "memory": memory, "vcores": vcores }),
            );
            script.push(json!({ "op": "offer", "app": app, "node": "n1" }));
        }
        if asks {
            script.push(json!({ "op": "ask", "app": app, "priority": 2, "count": 1, "memory": 1_024, "vcores": 1 }));
        }
    }
    script.extend([json!({ "op": "update" }), json!({ "op": "heartbeat", "node": "n1" })]);
    script
}

#[test]
fn a_circle_is_left_out_only_if_two_in_it_ask() {
    // The idle queue of weight 0 lies between the others by name.
    let reason = |first_usage, last_asks| {
        let queues = [("", [first_usage, 1], true), ("<weight>0</weight>", [0, 0], false), ("", [2_048, 1], last_asks)];
        reason_for_last(&heartbeat_among(&queues))
    };
    assert_eq!(reason(3_072, true), Some(CIRCLE));
    assert_eq!(reason(3_072, false), None);
    assert_eq!(reason(1_024, true), None);
}

#[test]
fn a_tie_with_a_number_is_left_out_only_if_it_decides() {
    // The second queue has 0/0 of its minimum of vcores, and the first 1/4.
    let reason = |second_usage| {
        let queues = [
            ("<minResources>4096 mb, 4 vcores</minResources>", [1_024, 1], true),
            ("<minResources>4096 mb, 0 vcores</minResources>", [second_usage, 0], true),
        ];
        reason_for_last(&heartbeat_among(&queues))
    };
    assert_eq!(reason(1_024), Some(TIE));
    assert_eq!(reason(2_048), None);
}

#[test]
fn a_resource_that_the_cluster_lacks_is_no_reason_to_leave_out() {
    for name in ["apps", "queues", "several"] {
        let text =
            std::fs::read_to_string(format!("fixtures/recordings/differential/drf_lacking_resource_{name}.jsonl"));
        assert_eq!(reason_for_last(&parse(text.unwrap().lines()).unwrap()), None, "{name}");
    }
}

#[test]
fn a_removal_of_empty_queues_is_left_out_only_if_it_would_reach_the_root() {
    let reason = |between: &[Value]| {
        let declared = "<allocations><queue name='root' type='parent'/></allocations>";
        let first = json!({ "op": "configure", "allocations": declared, "site": {} });
        reason_for_last(&[&[first], between, &[json!({ "op": "remove_empty_queues" })]].concat())
    };
    let reload = json!({ "op": "reload", "allocations": "<allocations/>" });
    assert_eq!(reason(&[]), None);
    assert_eq!(reason(&[reload.clone(), json!({ "op": "submit", "app": 1, "queue": "a" })]), None);
    assert_eq!(reason(&[reload]), Some(exclusions::REMOVES_ROOT));
}

#[test]
fn only_the_second_reservation_of_a_node_is_left_out() {
    let text = std::fs::read_to_string("fixtures/recordings/differential/reserved_twice.jsonl").unwrap();
    let script = parse(text.lines()).unwrap();
    assert_eq!(reason_for_last(&script), Some(exclusions::RESERVES_TWICE));
    for end in 1..script.len() {
        assert_eq!(reason_for_last(&script[..end]), None, "line {end}");
    }
}

#[test]
fn only_the_order_of_keys_and_the_words_of_an_error_may_differ() {
    assert!(trial::agree(r#"{"memory":1,"vcores":2}"#, r#"{"vcores":2,"memory":1}"#));
    assert!(trial::agree(r#"{"error":"no such node"}"#, r#"{"error":"unknown node n1"}"#));
    for other in [r#"{"marked":[2,1]}"#, r#"{"marked":[1]}"#, r#"{"error":"no such node"}"#, "{}", ""] {
        assert!(!trial::agree(r#"{"marked":[1,2]}"#, other), "{other}");
        assert!(!trial::agree(other, r#"{"marked":[1,2]}"#), "{other}");
    }
}
