//! Small full clusters, drawn from a seed and written as files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use yarn_fair::experiment::{Edit, Scope};
use yarn_fair::scenario::Scenario;

type Elements = BTreeMap<String, String>;

/// It is edited and written by other code than the product's, so it can judge what that claims.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    queues: BTreeMap<String, Elements>,
    users: BTreeMap<String, Elements>,
    defaults: Elements,
    site: Elements,
    jobs: String,
    nodes: String,
}

const LEAVES: [&str; 5] = ["root.a", "root.b", "root.p.x", "root.p.y", "root.u.made"];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Sets each element to one of its values, with a chance of one in so many.
fn some(random: &mut Rng, choices: &[(&str, u8, &[&str])]) -> Elements {
    let mut draw = |&(name, odds, values): &(&str, u8, &[&str])| {
        (random.u8(..odds) == 0).then(|| (name.to_owned(), pick(random, values).to_owned()))
    };
    choices.iter().filter_map(&mut draw).collect()
}

impl Cluster {
    pub fn draw(seed: u64) -> Self {
        const SIZES: &[&str] = &["12288 mb, 12 vcores", "20480 mb, 6 vcores", "40%", "memory-mb=16384, vcores=16"];
        let (random, mut cluster) = (&mut Rng::with_seed(seed), Self::default());
        for queue in ["root.a", "root.b", "root.p", "root.p.x", "root.p.y", "root.u"] {
            let mut elements = some(
                random,
                &[
                    ("weight", 2, &["0.2", "1", "3", "10"]),
                    ("maxResources", 5, SIZES),
                    ("minResources", 8, &["8192 mb, 4 vcores"]),
                    ("maxRunningApps", 5, &["1", "2", "3"]),
                    ("fairSharePreemptionTimeout", 6, &["5", "120", "900"]),
                    ("allowPreemptionFrom", 10, &["false"]),
                ],
            );
            elements.extend(match queue {
                "root.u" => some(random, &[("maxChildResources", 2, SIZES)]),
                "root.p" => Elements::new(),
                _ => some(random, &[("maxAMShare", 4, &["0.1", "0.25", "-1"]), ("schedulingPolicy", 8, &["fifo"])]),
            });
            cluster.queues.insert(queue.to_owned(), elements);
        }
        cluster.defaults = some(
            random,
            &[
                ("defaultQueueSchedulingPolicy", 2, &["drf"]),
                ("queueMaxAppsDefault", 10, &["2", "4"]),
                ("queueMaxResourcesDefault", 12, SIZES),
                ("queueMaxAMShareDefault", 6, &["0.2", "0.9"]),
                ("userMaxAppsDefault", 6, &["1", "2"]),
                ("defaultFairSharePreemptionTimeout", 8, &["30"]),
            ],
        );
        let switches = [
            ("yarn.scheduler.fair.preemption", 2, &["true"][..]),
            ("yarn.scheduler.fair.assignmultiple", 2, &["true"]),
        ];
        cluster.site = some(random, &switches);
        let node = |index| {
            let (memory, vcores) = pick(random, &[(16_384, 8), (32_768, 6), (12_288, 16)]);
            format!(r#"{{"node": "n{index}", "memory-mb": {memory}, "vcores": {vcores}}}"#)
        };
        cluster.nodes =
            format!(r#"{{"rack": "r", "nodes": [{}]}}"#, (0..2 + seed % 4).map(node).collect::<Vec<_>>().join(", "));
        cluster.jobs = "job,submit_s,queue,user,count,memory_mb,vcores,duration_s,am_memory_mb\n".to_owned();
        for job in 0..random.u32(4..14) {
            let (submit, queue, user) = (random.u32(..900), pick(random, &LEAVES), pick(random, &["ann", "bob", "cy"]));
            let (count, memory, vcores) =
                (random.u32(1..16), pick(random, &[1_024, 2_048, 4_096, 6_144]), random.u32(1..3));
            let (duration, master) = (pick(random, &[20, 90, 400, 1_500]), pick(random, &[1_024, 2_048]));
            cluster.jobs += &format!("j{job},{submit},{queue},{user},{count},{memory},{vcores},{duration},{master}\n");
        }
        cluster
    }

    pub fn edited(&self, edits: &[Edit]) -> Self {
        let mut cluster = self.clone();
        for edit in edits {
            let elements = match &edit.scope {
                Scope::Queue(queue) => cluster.queues.entry(queue.clone()).or_default(),
                Scope::User(user) => cluster.users.entry(user.clone()).or_default(),
                Scope::Defaults => &mut cluster.defaults,
                _ => &mut cluster.site,
            };
            elements.insert(edit.setting.to_owned(), edit.after.clone());
        }
        cluster
    }

    pub fn write(&self, folder: &Path) -> Scenario {
        let users = self.users.iter().map(|(user, limits)| format!("<user name='{user}'>{}</user>\n", markup(limits)));
        let (defaults, users) = (markup(&self.defaults), users.collect::<String>());
        let property = |(key, value)| format!("<property><name>{key}</name><value>{value}</value></property>\n");
        for (name, text) in [
            ("fair-scheduler.xml", format!("<allocations>\n{defaults}{users}{}</allocations>\n", self.queue("root"))),
            (
                "yarn-site.xml",
                format!("<configuration>\n{}</configuration>\n", self.site.iter().map(property).collect::<String>()),
            ),
            ("jobs.csv", self.jobs.clone()),
            ("nodes.json", self.nodes.clone()),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        let mut scenario = Scenario::default();
        scenario.config.conf_dir = Some(folder.to_owned());
        scenario.workload.traces.push(folder.join("jobs.csv"));
        scenario.workload.nodes = Some(folder.join("nodes.json").display().to_string());
        scenario
    }

    fn queue(&self, name: &str) -> String {
        let children =
            self.queues.keys().filter(|child| child.rsplit_once('.').is_some_and(|(parent, _)| parent == name));
        let children: String = children.map(|child| self.queue(child)).collect();
        let own = self.queues.get(name).map(markup).unwrap_or_default();
        let kind = if name == "root.u" { " type='parent'" } else { "" };
        format!("<queue name='{}'{kind}>\n{own}{children}</queue>\n", name.rsplit('.').next().unwrap())
    }
}

fn markup(elements: &Elements) -> String {
    elements.iter().map(|(name, value)| format!("<{name}>{value}</{name}>\n")).collect()
}
