//! `--against` and `--deny`.

use serde_json::{Value, json};

use super::folder::{CLOSED, Folder, allocations};
use super::{check, report};

const ROOT_CLOSED: &str = "<aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps>";

/// The report and the exit code for two files, each given as what is inside `<allocations>`.
fn review(old: &str, new: &str, flags: &str, exit_code: i32) -> Value {
    let folder = Folder::new(old, "");
    let arguments = format!("- --against {} {flags}", folder.path("fair-scheduler.xml").display());
    report(arguments.trim_end(), &allocations(new), exit_code)
}

fn changes(old: &str, new: &str, flags: &str) -> Value {
    review(old, new, flags, 0)["against"]["changes"].take()
}

fn in_words(old: &str, new: &str) -> String {
    let folder = Folder::new(old, "");
    let outcome = check(&format!("- --against {}", folder.path("fair-scheduler.xml").display()), &allocations(new));
    String::from_utf8_lossy(&outcome.success().get_output().stdout).into_owned()
}

fn each<'a>(changes: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    changes[key].as_array().unwrap().iter()
}

/// Each queue for which this setting changes, with the old and the new of what `pointer` finds in its value.
fn changed(changes: &Value, setting: &str, pointer: &str) -> Value {
    let of_queue = |queue: &Value| {
        let change = each(queue, "settings").find(|change| change["setting"] == setting)?;
        Some(json!([queue["name"], change["old"].pointer(pointer), change["new"].pointer(pointer)]))
    };
    each(changes, "queues").filter_map(of_queue).collect()
}

#[test]
fn the_same_meaning_in_another_layout_is_no_change_and_no_new_warning() {
    let old = "<queueMaxAMShareDefault>0.3</queueMaxAMShareDefault><userMaxAppsDefault>4</userMaxAppsDefault>
        <defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>
        <queue name='a'><maxResources>20480 mb, 20 vcores</maxResources><aclSubmitApps>ann,bo</aclSubmitApps>
          <queue name='x'><schedulingMode>FIFO</schedulingMode><weight>1</weight><weight>2</weight></queue>
          <queue name='y'><wieght>3</wieght></queue></queue>
        <queue name='b'><maxResources>50%</maxResources></queue>";
    let new = "<!-- tidied --><user name='ann'><maxRunningApps>4</maxRunningApps></user>
        <queuePlacementPolicy><rule name='specified'/><rule name='user' create='true'/></queuePlacementPolicy>
        <queue name='root'><fairSharePreemptionTimeout>60</fairSharePreemptionTimeout><aclSubmitApps>*</aclSubmitApps>
          <pool name='b'><maxResources>memory-mb=50%, vcores=50%</maxResources><maxAMShare>0.30</maxAMShare></pool>
          <queue name='a' type='parent'><queue name='y'>

            <wieght>3</wieght><maxRunningApps>2147483647</maxRunningApps></queue>
            <queue name='x'><weight>1</weight>
              <weight>2.0</weight><schedulingPolicy>fifo</schedulingPolicy></queue>
            <maxResources>vcores=20, memory-mb=20480</maxResources><aclSubmitApps>bo,ann</aclSubmitApps></queue>
        </queue><userMaxAppsDefault>4</userMaxAppsDefault><queueMaxAMShareDefault>.3</queueMaxAMShareDefault>";
    for flags in ["--deny warnings", "--deny warnings --nodes 7"] {
        let report = review(old, new, flags, 0);
        assert_eq!(
            report["against"]["changes"],
            json!({"queues": [], "unknown_shares": [], "users": [], "rules": null, "placements": []})
        );
        assert_eq!(each(&report, "findings").map(|finding| &finding["new"]).collect::<Vec<_>>(), [false; 3]);
    }
}

#[test]
fn a_weight_changes_the_shares_of_siblings_and_their_children() {
    let file = |a, b| {
        format!(
            "<queue name='a'><weight>{a}</weight></queue><queue name='b'><weight>{b}</weight><queue name='x'/></queue>"
        )
    };
    let parts = json!([["root.a", 0.5, 0.75], ["root.b", 0.5, 0.25], ["root.b.x", 0.5, 0.25]]);
    assert_eq!(changed(&changes(&file(1, 1), &file(3, 1), ""), "steady_share", "/0/part"), parts);
    let known = changes(&file(1, 1), &file(3, 1), "--nodes 10");
    assert_eq!(changed(&known, "steady_share", "/0/amount")[2], json!(["root.b.x", 51_200, 25_600]));
    for flags in ["", "--nodes 7"] {
        assert_eq!(changed(&changes(&file(1, 2), &file(7, 14), flags), "steady_share", ""), json!([]));
    }
}

#[test]
fn fixed_amounts_move_shares_only_in_a_known_cluster() {
    let file =
        |limit| format!("<queue name='a'><maxResources>{limit} mb, 50 vcores</maxResources></queue><queue name='b'/>");
    assert_eq!(changed(&changes(&file(20_480), &file(10_240), ""), "steady_share", ""), json!([]));
    let known = changes(&file(20_480), &file(10_240), "--nodes 10");
    assert_eq!(changed(&known, "steady_share", "/0/part"), json!([["root.a", 0.2, 0.1], ["root.b", 0.8, 0.9]]));
}

#[test]
fn with_no_cluster_only_shares_that_hold_on_any_are_given_and_the_rest_are_named() {
    let file = |a: &str, x: &str| {
        format!("<queue name='a'>{a}<queue name='x'>{x}</queue><queue name='y'/></queue><queue name='b'/>")
    };
    let (quarter, heavy) = ("<maxResources>25%</maxResources>", "<weight>3</weight>");
    let [most, least] = ["maxResources", "minResources"].map(|name| format!("<{name}>8192 mb, 4 vcores</{name}>"));
    let all = json!(["root.a", "root.a.x", "root.a.y", "root.b"]);
    for (old, new, shares, unknown) in [
        (file(quarter, ""), file(&most, ""), json!([]), all.clone()),
        (file(&most, ""), file(quarter, ""), json!([]), all.clone()),
        (file(&least, ""), file(&format!("{least}{heavy}"), ""), json!([]), all),
        (file(&most, ""), file(&most, heavy), json!([]), json!(["root.a.x", "root.a.y"])),
        (file(&most, ""), file(&most, "<maxRunningApps>1</maxRunningApps>"), json!([]), json!([])),
        (
            file("", &least),
            file(quarter, &least),
            json!([["root.a", 0.5, 0.25], ["root.b", 0.5, 0.75]]),
            json!(["root.a.x", "root.a.y"]),
        ),
    ] {
        let found = changes(&old, &new, "");
        assert_eq!((changed(&found, "steady_share", "/0/part"), &found["unknown_shares"]), (shares, &unknown), "{new}");
        assert_eq!(changes(&old, &new, "--nodes 10")["unknown_shares"], json!([]));
    }
    let printed = in_words(&file(quarter, ""), &file(&most, ""));
    assert!(printed.contains("--nodes shows them\n  root.a\n") && !printed.contains("steady share:"), "{printed}");
}

#[test]
fn who_had_a_right_that_everybody_gains_is_not_said_to_be_left_out() {
    let file = |who: &str| {
        format!("<queue name='root'>{ROOT_CLOSED}<queue name='a'><aclSubmitApps>{who}</aclSubmitApps></queue></queue>")
    };
    for (old, new, line) in [
        ("ann", "*", "right to submit: gained by everybody (user ann had it already)\n"),
        ("*", "ann", "right to submit: lost by everybody but user ann\n"),
    ] {
        let printed = in_words(&file(old), &file(new));
        assert!(printed.contains(line), "{printed}");
    }
}

#[test]
fn limits_and_preemption_change_through_defaults_parents_and_inheritance() {
    let file = |top: &str, parent: &str| {
        let own = "<maxResources>4096 mb, 4 vcores</maxResources><maxRunningApps>2</maxRunningApps><maxAMShare>0.6</maxAMShare>\
                   <schedulingPolicy>fair</schedulingPolicy><minSharePreemptionTimeout>5</minSharePreemptionTimeout>";
        format!("{top}<queue name='a'>{parent}<queue name='own'>{own}</queue><queue name='x'/></queue>{CLOSED}")
    };
    for (top, parent, setting, pointer, expected) in [
        (
            "",
            "<maxResources>8192 mb, 8 vcores</maxResources>",
            "max_resources",
            "/0/amount",
            json!([["root.a", null, 8_192], ["root.a.x", null, 8_192]]),
        ),
        (
            "",
            "<maxResources>25%</maxResources>",
            "max_resources",
            "/0/part",
            json!([["root.a", null, 0.25], ["root.a.own", null, 0.25], ["root.a.x", null, 0.25]]),
        ),
        (
            "",
            "<minResources>1024 mb, 1 vcores</minResources>",
            "min_resources",
            "/0/amount",
            json!([["root.a", null, 1_024]]),
        ),
        (
            "<queueMaxAppsDefault>5</queueMaxAppsDefault>",
            "",
            "max_running_apps",
            "",
            json!([["root", null, 5], ["root.a", null, 5], ["root.a.x", null, 5]]),
        ),
        (
            "<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>",
            "",
            "max_am_share",
            "",
            json!([["root.a.x", 0.5, null]]),
        ),
        (
            "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>",
            "",
            "policy",
            "",
            json!([["root", "fair", "drf"], ["root.a", "fair", "drf"], ["root.a.x", "fair", "drf"]]),
        ),
        (
            "<defaultMinSharePreemptionTimeout>9</defaultMinSharePreemptionTimeout>",
            "",
            "min_share_preemption_timeout_ms",
            "",
            json!([["root.a.x", null, 9_000]]),
        ),
        (
            "",
            "<allowPreemptionFrom>false</allowPreemptionFrom>",
            "allow_preemption_from",
            "",
            json!([["root.a.own", true, false], ["root.a.x", true, false]]),
        ),
        (
            "",
            "<maxContainerAllocation>2048 mb, 2 vcores</maxContainerAllocation>",
            "max_container_allocation",
            "/1/amount",
            json!([["root.a.own", null, 2], ["root.a.x", null, 2]]),
        ),
    ] {
        assert_eq!(
            changed(&changes(&file("", ""), &file(top, parent), ""), setting, pointer),
            expected,
            "{top}{parent}"
        );
    }
}

#[test]
fn queues_that_are_made_on_demand_change_too() {
    let file = |limit| {
        format!("<queue name='users' type='parent'><maxChildResources>{limit} mb, 4 vcores</maxChildResources></queue>")
    };
    assert_eq!(
        changed(&changes(&file(4_096), &file(8_192), ""), "max_resources", "/0/amount"),
        json!([["root.users.*", 4_096, 8_192]])
    );
}

#[test]
fn a_queue_that_hadoop_no_longer_creates_is_removed() {
    let changes = changes("<queue name='a'/>", "<queue name='a'><schedulingPolicy>drf</schedulingPolicy></queue>", "");
    assert_eq!([&changes["queues"][0]["name"], &changes["queues"][0]["status"]], ["root.a", "removed"]);
    assert_eq!(changes["placements"][0]["new"]["queue"], Value::Null);
}

#[test]
fn rights_are_gained_and_lost_through_ancestors_and_groups() {
    let file = |root: &str, parent: &str, leaf: &str| {
        format!(
            "<queue name='root'>{root}<queue name='a'>{parent}<queue name='x'>{leaf}</queue></queue></queue>{CLOSED}"
        )
    };
    let [submit, administer] =
        ["aclSubmitApps", "aclAdministerApps"].map(|name| move |list: &str| format!("<{name}>{list}</{name}>"));
    let rights = |old: String, new: String| -> Value {
        let changes = changes(&old, &new, "--set hadoop.user.group.static.mapping.overrides=cy=ops");
        let who = |all: &Value| {
            if all["everybody"] == true {
                json!("*")
            } else {
                each(all, "users").chain(each(all, "groups")).cloned().collect()
            }
        };
        let rights = each(&changes, "queues").flat_map(|queue| each(queue, "access"));
        rights.map(|change| json!([change["right"], who(&change["gained"]), who(&change["lost"])])).collect()
    };
    let closed = |parent: &str, leaf: &str| file(ROOT_CLOSED, parent, leaf);
    assert_eq!(rights(file("", "", &submit("ann")), file("", "", &submit("bo"))), json!([]));
    assert_eq!(rights(closed(&submit("ann"), ""), closed("", &submit("ann"))), json!([]));
    assert_eq!(
        rights(closed(&submit("ann"), ""), closed(&submit("bo ops"), "")),
        json!([["submit", ["bo", "ops"], ["ann"]]])
    );
    assert_eq!(rights(closed("", &submit("cy")), closed("", &submit(" ops"))), json!([["submit", ["ops"], []]]));
    assert_eq!(
        rights(closed("", &submit("ann")), closed(&administer("ann"), "")),
        json!([["administer", ["ann"], []]])
    );
    assert_eq!(rights(file("", "", ""), closed("", &submit("*"))), json!([["administer", [], "*"]]));
}

#[test]
fn a_users_limit_changes_through_the_default() {
    let user = |name, limit| format!("<user name='{name}'><maxRunningApps>{limit}</maxRunningApps></user>");
    let old = format!("<userMaxAppsDefault>5</userMaxAppsDefault>{}{}", user("ann", 9), user("bo", 2));
    let new = format!("<userMaxAppsDefault>2</userMaxAppsDefault>{}", user("cy", 5));
    assert_eq!(
        changes(&old, &new, "")["users"],
        json!([{"user": "ann", "old": 9, "new": 2}, {"user": null, "old": 5, "new": 2}])
    );
}

#[test]
fn submissions_are_followed_to_where_they_now_land() {
    let rules = |rules: &str| format!("<queue name='default'/><queuePlacementPolicy>{rules}</queuePlacementPolicy>");
    let by_group = rules("<rule name='primaryGroup' create='false'/><rule name='default'/>");
    let (a, user_then_default) = ("<queue name='a'/>", "<rule name='user' create='false'/><rule name='default'/>");
    for (old, new, expected) in [
        (a.to_owned(), String::new(), json!([["root.a", "<user>", "<group>", "root.a", "root.a"]])),
        (format!("{a}{CLOSED}"), CLOSED.to_owned(), json!([["root.a", "<user>", "<group>", "root.a", null]])),
        (
            a.to_owned(),
            "<queue name='a'><queue name='x'/></queue>".to_owned(),
            json!([
                ["root.a", "<user>", "<group>", "root.a", null],
                ["root.a.x", "<user>", "<group>", null, "root.a.x"],
                [null, "a", "<group>", "root.a", null],
            ]),
        ),
        (format!("{a}{by_group}"), by_group.clone(), json!([[null, "<user>", "a", "root.a", "root.default"]])),
        (
            rules("<rule name='specified'/><rule name='user'/>"),
            rules(&format!("<rule name='specified'/>{user_then_default}")),
            json!([[null, "<user>", "<group>", "root.<user>", "root.default"],]),
        ),
    ] {
        let changes = changes(&old, &new, "");
        let moved = |each: &Value| {
            json!([each["names"], each["user"], each["groups"][0], each["old"]["queue"], each["new"]["queue"]])
        };
        assert_eq!(each(&changes, "placements").map(moved).collect::<Value>(), expected, "{old} to {new}");
    }
}

#[test]
fn a_renamed_queue_of_the_company_sends_its_jobs_to_the_default() {
    let flags = "../advice/gate/rename.xml --against ../advice/gate/old.xml --conf-dir ../company/conf --deny warnings";
    let outcome = check(flags, "").success();
    let printed = std::str::from_utf8(&outcome.get_output().stdout).unwrap();
    for line in
        ["root.adhoc.bi (removed)", "root.adhoc.tableau (added)", "names root.adhoc.bi: root.adhoc.bi -> root.default"]
    {
        assert!(printed.contains(line), "{printed}");
    }
}

#[test]
fn deny_fails_on_a_warning_and_with_an_earlier_file_only_on_a_new_one() {
    let misspelt = |name: &str| format!("<queue name='{name}'><wieght>2</wieght></queue>");
    let (sound, noted) = ("<queue name='a'/>", "<queue name='a'><aclSubmitApps>ann</aclSubmitApps></queue>");
    for (body, flags, exit_code) in
        [(&*misspelt("a"), "-", 0), (&misspelt("a"), "- --deny warnings", 1), (noted, "- --deny warnings", 0)]
    {
        assert_eq!(report(flags, &allocations(body), exit_code)["passed"], exit_code == 0);
    }
    let too_much = |memory| format!("<queue name='a'><minResources>{memory} mb, 1 vcores</minResources></queue>");
    let refused = "<queue name='a' type='parent'><maxAMShare>0.1</maxAMShare></queue>";
    for (old, new, exit_code) in [
        (sound, &*misspelt("a"), 1),
        (&misspelt("a"), &format!("\n\n<queue name='b'/>{}", misspelt("a")), 0),
        (&misspelt("a"), &format!("{sound}{}", misspelt("b")), 1),
        (&misspelt("a"), "<queue name='a'><wieght>2</wieght><wieght>2</wieght></queue>", 1),
        (&too_much(20_000), &too_much(30_000), 0),
        (sound, noted, 0),
        (refused, refused, 1),
        ("<queue/>", sound, 0),
    ] {
        review(old, new, "--deny warnings --nodes 1", exit_code);
    }
    assert_eq!(review(&misspelt("a"), sound, "", 0)["against"]["cleared"][0]["code"], "misspelt_element");
    assert_eq!(review("<queue/>", sound, "", 0)["against"]["changes"], Value::Null);
    check("- --against -", "").code(2).stderr_eq("error: only one file can be standard input; save the others\n");
    check("mistakes.xml --against missing.xml --nodes 1", "").code(2).stderr_eq("error: missing.xml: [..]\n");
}
