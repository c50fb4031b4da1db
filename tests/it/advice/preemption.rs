//! Why preemption does not help.

use super::{Case, assert_says, text};

const TIMEOUT: &str = "<defaultFairSharePreemptionTimeout>600</defaultFairSharePreemptionTimeout>";

fn preempting(allocations: &str, jobs: &str) -> Case {
    Case::new(allocations, jobs).with("--set yarn.scheduler.fair.preemption=true")
}

#[test]
fn a_timeout_is_named_where_the_file_has_it() {
    let inherited =
        "<queue name='p'><fairSharePreemptionTimeout>600</fairSharePreemptionTimeout><queue name='q'/></queue>";
    for (allocations, words) in [
        (TIMEOUT, "600 s, by defaultFairSharePreemptionTimeout"),
        (inherited, "by fairSharePreemptionTimeout of root.p\n"),
    ] {
        let case = preempting(allocations, "hog,0,big,15,3600 late,60,p.q,1,5");
        assert_says(&case.run("explain --app late --at 2m"), &[words]);
    }
}

#[test]
fn no_timeout_is_offered_where_nobody_may_be_preempted() {
    let protected = "<queue name='big'><allowPreemptionFrom>false</allowPreemptionFrom></queue>";
    for timeout in ["", TIMEOUT] {
        let reasons = preempting(&format!("{protected}{timeout}"), "hog,0,big,15,3600 late,60,q,1,5").reasons("late");
        assert_eq!(reasons.last().unwrap()["code"], "preemption_no_victims");
        assert!(reasons.iter().all(|reason| reason["remedy"].is_null()));
    }
}

#[test]
fn under_a_limit_it_helps_only_if_its_victims_count_against_that() {
    let capped =
        "<queue name='p'><maxResources>14336 mb, 60 vcores</maxResources><queue name='a'/><queue name='b'/></queue>";
    let case = preempting(capped, "hog,0,p.a,13,3600 late,60,p.b,1,5");
    let reasons = case.reasons("late --budget 0");
    assert_eq!(case.codes("late"), "queue_max_resources preemption_no_timeout");
    assert_says(text(&reasons[1]["remedy"]), &["fairSharePreemptionTimeout of root.p.b"]);
    case.edit(
        "<queue name='b'/>",
        "<queue name='b'><fairSharePreemptionTimeout>60</fairSharePreemptionTimeout></queue>",
    );
    assert!(case.longest("root.p.b", "waiting") <= 3);

    let one = "<queue name='q'><maxRunningApps>1</maxRunningApps></queue>";
    let case = preempting(&format!("{TIMEOUT}{one}"), "first,0,q,1,3600 late,60,q,1,5");
    assert_eq!(case.codes("late"), "queue_max_apps preemption_at_limit");
}

#[test]
fn it_kills_in_vain_for_a_master_that_max_am_share_holds() {
    let allocations = TIMEOUT.replace("600", "10") + "<queue name='q'><maxAMShare>0.15</maxAMShare></queue>";
    let case = preempting(&allocations, "first,0,q,1,1200 hog,20,big,30,1200 late,60,q,1,5");
    assert_eq!(case.codes("late").split(' ').next_back(), Some("preemption_futile"), "{}", case.codes("late"));
    assert!(case.json("simulate")["queues"]["root.big"]["preempted"]["containers"].as_u64().unwrap() > 10);
}
