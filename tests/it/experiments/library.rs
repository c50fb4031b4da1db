//! Experiments and their messages, as a program gets them.

use std::sync::atomic::{AtomicUsize, Ordering};

use yarn_fair::experiment::{Grid, Knob, Sweep, Tune};
use yarn_fair::formats::{Diagnostic, Severity};
use yarn_fair::scenario::{Diagnostics, Scenario, ScenarioError, Trial};

use super::Lab;

fn scenario(lab: &Lab) -> Scenario {
    let mut scenario = Scenario::default();
    scenario.workload.traces = vec![lab.0.path().join("day.tsv")];
    scenario.workload.nodes = Some("2".to_owned());
    scenario.config.allocations = Some(lab.0.path().join("even.xml"));
    scenario
}

#[test]
fn an_executor_that_gives_up_ends_an_experiment_at_once() {
    let (lab, asked) = (Lab::new(), AtomicUsize::new(0));
    let stopped = ScenarioError::Stopped("the cluster is gone".to_owned());
    let run = |trial: Trial| if asked.fetch_add(1, Ordering::Relaxed) < 3 { trial.run() } else { Err(stopped.clone()) };
    let sweep = Sweep::new(scenario(&lab), Grid::default().vary(Knob::Nodes, 2..100));
    let tune = Tune::new(scenario(&lab), vec!["root wait.max <= 1ms".parse().unwrap()]);
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        assert_eq!(sweep.prepare(&mut Diagnostics::default()).unwrap().run(&run).err().as_ref(), Some(&stopped));
        assert_eq!(asked.swap(0, Ordering::Relaxed), 4);
        assert_eq!(tune.prepare(&mut Diagnostics::default()).unwrap().run(&run).err().as_ref(), Some(&stopped));
        assert_eq!(asked.swap(0, Ordering::Relaxed), 4);
    });
}

#[test]
fn warnings_and_errors_come_in_the_same_parts() {
    let (lab, mut diagnostics) = (Lab::new(), Diagnostics::default());
    lab.allocations("even.xml", "\n<wieght>2</wieght>");
    lab.write("day.csv", "job,count\na,1\nb,many\n");
    let mut scenario = scenario(&lab);
    scenario.prepare(&mut diagnostics).unwrap();
    let mut error_with = |traces: &[&str]| {
        scenario.workload.traces = traces.iter().map(|name| lab.0.path().join(name)).collect();
        scenario.prepare(&mut Diagnostics::default()).err().unwrap()
    };
    let [input, usage] = [error_with(&["day.csv"]), error_with(&[])];
    let path = |name| Some(lab.0.path().join(name).display().to_string());
    let place = |said: &Diagnostic| (said.severity, said.file.clone(), said.line, said.remedy.is_some());

    let warning = diagnostics.iter().next().unwrap();
    assert_eq!(place(warning), (Severity::Warning, path("even.xml"), Some(2), true));
    assert!(warning.to_string().ends_with(&format!(" [{}]", warning.code.unwrap())));
    assert_eq!(place(&input.diagnostic()), (Severity::Error, path("day.csv"), Some(3), true));
    assert_eq!(place(&usage.diagnostic()), (Severity::Error, None, None, true));
    assert_eq!(usage.to_string(), "there is no workload; give --trace FILE, or try --demo");
}
