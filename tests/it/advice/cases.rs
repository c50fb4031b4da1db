//! Each case gets its true cause, and the change that is offered does end the wait.

use yarn_fair::explain::Cause;
use yarn_fair::scenario::Scenario;
use yarn_fair::sim::Simulation;

use super::{Case, assert_says, text};

fn on_nodes(name: &str, nodes: u32) -> Case {
    Case::fixture(name, &format!("--conf-dir . --trace jobs.csv --nodes {nodes}"))
}

#[test]
fn a_job_behind_a_reserved_node_lacks_a_fair_share_timeout() {
    let case = on_nodes("reserved-node", 1);
    assert_eq!(case.main_wait("root.control"), ("nodes_reserved".to_owned(), 599));
    assert_eq!(case.codes("short"), "nodes_reserved preemption_no_timeout");
    for command in ["explain --app short --budget 8", "explain --budget 8"] {
        assert_says(&case.run(command), &["is reserved for long", "set fairSharePreemptionTimeout of root.control"]);
    }
    let at_once = case.reasons("short --at 60s --budget 0");
    assert_eq!(at_once[0]["code"], "nodes_reserved");
    assert!(at_once.iter().all(|reason| !text(&reason["remedy"]).contains("maxAMShare")));
    case.edit("<minResources>", "<fairSharePreemptionTimeout>60</fairSharePreemptionTimeout><minResources>");
    assert!(case.longest("root.control", "waiting") <= 3);
}

#[test]
fn memory_on_one_node_and_cores_on_another_are_no_room() {
    let case = Case::fixture("mixed-nodes", "--allocations drf.xml --trace mixed.csv --nodes mixed-nodes.json");
    assert_eq!(case.main_wait("root.b"), ("nodes_full".to_owned(), 59));
    assert_eq!(case.reasons("victim")[0]["code"], "nodes_full");
    assert_says(&case.run("simulate --out out"), &["because of nearly full nodes"]);
    assert!(!case.read("out/report.html").contains("assignmultiple"));
}

#[test]
fn a_default_maximum_that_costs_hours_after_the_start_is_the_headline() {
    let case = on_nodes("default-maximum", 3);
    let headline = "wait 3h 00m on average (2.4s to start, the rest for more containers), mostly because of \
                    queueMaxResourcesDefault.";
    assert_says(&case.run("simulate --out out"), &[headline]);
    assert_says(&case.read("out/report.html"), &[headline, "held by queueMaxResourcesDefault"]);
    for command in ["explain --app workers", "explain"] {
        let sentences =
            ["queueMaxResourcesDefault for root.ann allows 8192 MB", "queueMaxResourcesDefault for root allows"];
        assert_says(&case.run(command), &sentences);
    }
    let change = case.reasons("workers --at 1m").remove(0)["change"].take();
    assert_eq!(change["text"], "memory-mb=22528, vcores=24");
    case.edit("8192 mb,24vcores", text(&change["text"]));
    assert_eq!(case.longest("root", "turnaround"), 60);
}

#[test]
fn preemption_under_a_parents_maximum_kills_for_nothing() {
    let case = on_nodes("futile-preemption", 10);
    for time in ["20m", "1207s", "1214s", "1221s"] {
        let codes = case.codes(&format!("late --at {time}"));
        assert_eq!(codes.replace(" cluster_full", ""), "queue_max_resources preemption_futile", "{time}");
    }
    let words = "kills containers of root.greedy for it, again and again";
    assert_says(&case.run("explain --at 20m"), &[words]);
    let kills = || case.json("simulate")["queues"]["root"]["preempted"]["containers"].as_u64().unwrap();
    let before = kills();
    case.edit("20480 mb, 200 vcores", text(&case.reasons("late --at 20m")[0]["change"]["text"]));
    assert!(case.longest("root.capped.b", "waiting") <= 1);
    assert!(kills() < before / 5, "{} of {before}", kills());
}

#[test]
fn a_maximum_in_mb_and_vcores_allows_no_gpu() {
    let case = on_nodes("no-gpu-allowed", 2);
    let fix = "memory-mb=65536, vcores=16, yarn.io/gpu=8";
    assert_says(&case.run("explain --app fit"), &["\"mb, vcores\" allows no yarn.io/gpu", fix]);
    case.edit("65536 mb, 16 vcores", fix);
    assert_says(&case.run("simulate"), &["2 of 2 jobs finished"]);
}

#[test]
fn a_maximum_that_allows_no_gpu_is_blamed_in_the_form_that_it_has() {
    for (maximum, remark) in [
        ("65536 mb, 16 vcores", "(like yarn.io/gpu=0, a maximum in the form \"mb, vcores\" allows no yarn.io/gpu)"),
        ("62% memory, 80% cpu", "(like yarn.io/gpu=0%, a maximum in the form \"% memory, % cpu\" allows no"),
        ("10%", "(its percentage of the cluster comes to less than 1 yarn.io/gpu)"),
    ] {
        let case = on_nodes("no-gpu-allowed", 2);
        case.edit("65536 mb, 16 vcores", maximum);
        assert_says(&case.run("simulate"), &[remark]);
        // A parent's maximum holds the job, where a leaf's rejects it.
        case.edit("</maxResources>", "</maxResources><queue name='x'/>");
        case.write("jobs.csv", &case.read("jobs.csv").replace("train", "train.x"));
        assert_says(&case.run("explain --app fit --budget 0"), &["queue_max_resources (hard limit)", remark]);
    }
}

#[test]
fn the_notes_on_a_trace_name_a_custom_resource() {
    let case = Case::fixture("no-gpu-allowed", "--conf-dir . --container-size memory-mb=1024,vcores=1,yarn.io/gpu=1");
    let notes = |trace: &str| case.json(&format!("simulate --trace {trace}"))["notes"].to_string();
    assert_says(&notes("jobs.csv"), &["100 of 65536 MB, 16 vcores, 4 yarn.io/gpu;"]);
    case.write("one.swf", "; MaxProcs: 4\n1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n");
    assert_says(&notes("one.swf"), &["a task of 1024 MB, 1 vcore, 1 yarn.io/gpu,"]);
}

#[test]
fn a_custom_resource_goes_by_its_name_wherever_a_size_is_shown() {
    let case = on_nodes("no-gpu-allowed", 2);
    case.write("jobs.csv", "job,submit_s,queue,count,yarn.io/gpu,duration_s\nhog,0,etl,8,1,600\nfit,60,x.y,2,1,60\n");
    assert_says(&case.run("explain --app fit"), &["2 containers of 1024 MB, 1 vcore, 1 yarn.io/gpu", "8 yarn.io/gpu"]);
    for command in ["explain --app fit --json", "explain", "simulate"] {
        let all = case.run(&format!("{command} --out out")) + &case.read("out/report.html");
        assert!(all.contains("1 yarn.io/gpu") && !all.contains("resource 2"), "{command}");
    }
}

fn until(scenario: &Scenario, time: u64) -> Simulation {
    let mut simulation = scenario.prepare(&mut Default::default()).unwrap().start().unwrap();
    simulation.run_until(time).unwrap();
    simulation
}

#[test]
fn the_demo_s_master_share_is_sized_to_the_place_in_line() {
    let mut scenario = Scenario::default();
    scenario.workload.demo = true;
    let simulation = until(&scenario, 6_284_103);
    let (yarn, app) = (simulation.scheduler(), simulation.app_of("adhoc-189").unwrap());
    let explanation = yarn.explain(app).unwrap();
    assert_eq!(explanation.line[0].to_string(), "18 of 19 in root.adhoc");
    let change = explanation.main_reason().unwrap().change.clone().unwrap();
    assert_eq!(change.to_string(), "set maxAMShare of root.adhoc to 0.34");
    let tried = yarn.try_changes(app).unwrap().unwrap();
    assert_eq!((tried.changes, tried.before.containers, tried.after.containers), (vec![change], 0, 1));
}

#[test]
fn the_company_s_maximum_is_sized_to_the_demand() {
    let mut scenario = Scenario::default();
    scenario.config.conf_dir = Some("fixtures/company/conf".into());
    scenario.workload.traces = vec!["fixtures/company/day.csv".into()];
    scenario.workload.nodes = Some("fixtures/company/nodes.json".to_owned());
    let simulation = until(&scenario, 14_544_901);
    let (yarn, app) = (simulation.scheduler(), simulation.app_of("n-transform0").unwrap());
    let explanation = yarn.explain(app).unwrap();
    let (reason, request) = (explanation.main_reason().unwrap(), &explanation.requests[0]);
    assert_eq!(reason.cause(), Cause::QueueMaxResources);
    assert!(request.count > 100, "{explanation}");
    let mut allocations = yarn.config().allocations().clone();
    reason.change.as_ref().unwrap().apply(&mut allocations);
    let mut changed = yarn.clone();
    changed.reload(yarn.now(), allocations).unwrap();
    let queue = changed.queue(reason.queue().unwrap()).unwrap();
    assert!((queue.usage() + &request.size.times(request.count)).fits_in(queue.max_resources()), "{explanation}");
}

#[test]
fn a_cluster_that_is_full_of_one_resource_names_it() {
    let gpus = "--set yarn.resource-types=yarn.io/gpu --set yarn.nodemanager.resource-type.yarn.io/gpu=1";
    let mut case = Case::new("", "");
    case.flags = format!("--conf-dir . --trace jobs.csv --nodes 1 {gpus}");
    case.write("jobs.csv", "job,count,duration_s,yarn.io/gpu\nfit,2,600,1\n");
    assert_says(&case.run("explain --app fit --at 1m --budget 0"), &["0 yarn.io/gpu free"]);
}
