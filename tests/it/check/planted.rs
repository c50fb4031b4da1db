//! Mistakes are planted in a sound file. Making the fixes, in any order, must give that file's meaning back.

use fastrand::Rng;
use proptest::prelude::*;
use yarn_fair::formats::Severity;

use super::folder::{Folder, POOLS, assert_cleared};

/// The findings that planting can cause directly. Others follow from these, and go with them.
const PLANTED: [&str; 15] = [
    "misspelt_element",
    "mapreduce1_element",
    "misplaced_element",
    "unknown_element",
    "unknown_attribute",
    "stray_text",
    "repeated_element",
    "repeated_queue",
    "bad_value",
    "surprising_value",
    "am_share_on_parent",
    "unreachable_rule",
    "queue_beside_root",
    "late_declaration",
    "doctype",
];

/// Each setting of a leaf, with the other names and the other values that people write for it.
const SETTINGS: [(&str, &[&str], &str, &[&str]); 8] = [
    ("weight", &["Weight", "wieght", "queueWeight"], "2.5", &["2,5", "2.5\u{a0}"]),
    (
        "maxResources",
        &["maxResource", "max-resources"],
        "16384 mb, 8 vcores",
        &["16 gb, 8 vcores", "16,384 mb, 8 vcores"],
    ),
    ("maxRunningApps", &["maxRunningJobs", "maxApps", "queueMaxAppsDefault"], "1000", &["1,000", "1000.0"]),
    ("maxAMShare", &["maxAmShare", "queueMaxAMShareDefault"], "0.75", &["75%", "0,75"]),
    ("schedulingPolicy", &["schedulerPolicy", "policy"], "fifo", &["fifi"]),
    ("fairSharePreemptionTimeout", &["fairSharePremptionTimeout"], "120", &["2m", "120 s"]),
    ("allowPreemptionFrom", &["allowPreemption"], "false", &["no", "off"]),
    ("aclAdministerApps", &["aclAdminApps"], "ann,bo ops", &["ann, bo ops"]),
];

/// Writes a file by `shape`, and plants by `faults`, so that one shape can be written with and without.
struct Writer {
    shape: Rng,
    faults: Option<Rng>,
    line_break: &'static str,
}

impl Writer {
    fn plants(&mut self) -> bool {
        self.faults.as_mut().is_some_and(|faults| faults.u8(..10) == 0)
    }

    fn spoilt<'a>(&mut self, right: &'a str, wrong: &[&'a str]) -> &'a str {
        if self.plants() { self.faults.as_mut().and_then(|faults| faults.choice(wrong)).unwrap() } else { right }
    }

    fn element(&self, name: &str, attributes: &str, children: &[String]) -> String {
        match children {
            [] => format!("<{name}{attributes}/>"),
            _ => format!("<{name}{attributes}>{0}{1}{0}</{name}>", self.line_break, children.join(self.line_break)),
        }
    }

    fn queue(&mut self, name: &str, depth: u8) -> Vec<String> {
        let (mut attributes, mut children) = (format!(" name='{name}'"), Vec::new());
        if depth < 2 && self.shape.bool() {
            children.extend(["x", "y"].into_iter().flat_map(|child| self.queue(child, depth + 1)));
            children.extend(self.plants().then(|| "<maxAMShare>0.1</maxAMShare>".to_owned()));
        } else {
            for (setting, names, value, values) in SETTINGS {
                if self.shape.u8(..3) > 0 {
                    continue;
                }
                let (name, written) = (self.spoilt(setting, names), self.spoilt(value, values));
                if name == setting && self.plants() {
                    attributes += &format!(" {name}='{written}'");
                    continue;
                } else if name == "weight" && self.plants() {
                    children.push("<weight>9</weight>".to_owned());
                }
                children.push(format!("<{name}>{written}</{name}>"));
            }
        }
        let noise = self.spoilt("<!-- sound -->", &["# a remark", "<colour>red</colour>"]);
        children.extend((self.shape.bool() || !noise.starts_with("<!")).then(|| noise.to_owned()));
        let again = self.plants().then(|| format!("<pool name='{name}'><!-- again --></pool>"));
        std::iter::once(self.element("queue", &attributes, &children)).chain(again).collect()
    }

    fn file(&mut self) -> String {
        let mut queues: Vec<String> = ["a", "default"].into_iter().flat_map(|name| self.queue(name, 0)).collect();
        let name = self.spoilt("userMaxAppsDefault", &["userMaxJobsDefault", "defaultUserMaxApps"]);
        let users = format!("<{name}>7</{name}>");
        let has_root = self.shape.bool();
        // A mistake inside an element that is ignored shows only once that is mended, so the two are not combined.
        let is_misplaced = has_root && self.plants();
        let create = if is_misplaced { "false" } else { self.spoilt("false", &["no"]) };
        let mut rules = vec![format!("<rule name='specified' create='{create}'/>"), "<rule name='user'/>".to_owned()];
        rules.extend((!is_misplaced && self.plants()).then(|| "<rule name='default'/>".to_owned()));
        let mut top = vec![users];
        if is_misplaced { &mut queues } else { &mut top }.push(self.element("queuePlacementPolicy", "", &rules));
        if has_root {
            if self.plants() { &mut top } else { &mut queues }.push("<queue name='last'/>".to_owned());
            queues = vec![self.element("queue", " name='root'", &queues)];
        }
        top.extend(queues);
        let declaration = "<?xml version='1.0'?>";
        let start = self.spoilt(declaration, &["\n<?xml version='1.0'?>", "<!DOCTYPE allocations>"]);
        format!("{start}{}{}", self.line_break, self.element("allocations", "", &top))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 0, failure_persistence: None, rng_seed: seed(), ..ProptestConfig::default() })]

    #[test]
    fn the_fixes_of_planted_mistakes_lead_back_to_the_sound_file(
        [shape, faults, order] in any::<[u64; 3]>(),
        line_break in prop::sample::select(&["", "\n  ", "\r\n\t"][..]),
    ) {
        let file = |faults| Writer { shape: Rng::with_seed(shape), faults, line_break }.file();
        let folder = Folder::new(&format!("!{}", file(None)), "");
        let sound = folder.checked();
        prop_assert!(sound.passes(Severity::Warning), "{:?}", sound.findings);
        folder.write(POOLS, &file(Some(Rng::with_seed(faults))));
        let (mut checked, mut order) = (folder.checked(), Rng::with_seed(order));
        loop {
            // Errors that stop the reading hide findings and leave fixes untried, so they go first.
            let is_hidden = checked.scheduler.is_none();
            let open = checked.findings.iter().filter(|each| PLANTED.contains(&each.code()) && !each.replacements().is_empty());
            let Some(finding) = order.choice(open.filter(|each| !is_hidden || each.code() == "bad_value").collect::<Vec<_>>()) else { break };
            let context = format!("{finding}\n{}", folder.read(POOLS));
            folder.mend(finding);
            let after = folder.checked();
            if !is_hidden {
                assert_cleared(finding.code(), &checked, &after, &context);
            }
            checked = after;
        }
        prop_assert!(checked.passes(Severity::Warning), "{:?}\n{}", checked.findings, folder.read(POOLS));
        prop_assert_eq!(checked.config, sound.config, "{}", folder.read(POOLS));
    }
}

/// Fixed, unless `PROPTEST_RNG_SEED` gives another.
fn seed() -> proptest::test_runner::RngSeed {
    proptest::test_runner::RngSeed::Fixed(std::env::var("PROPTEST_RNG_SEED").map_or(14, |seed| seed.parse().unwrap()))
}
