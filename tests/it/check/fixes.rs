//! Each fix clears its finding, brings no other, and keeps the meaning.

use std::collections::BTreeSet;

use yarn_fair::AppSpec;
use yarn_fair::formats::Finding;
use yarn_fair::scenario::{Changes, Checked};

use super::folder::{CLOSED, FAIR_CLASS, Folder, GPUS, POOLS, SITE, assert_cleared, codes, site};
use Fix::{ByHand, Keeps, Means, Needless};

/// Pairs of old and new text, in whichever file has the old.
type Edits = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
enum Fix {
    /// Its replacements change nothing of what Hadoop does, or of how a refused file is read.
    Keeps,
    /// Its replacements mean the same as these edits, which are what was plainly meant.
    Means(Edits),
    /// It takes a choice, so it has no replacements. These edits follow its words.
    ByHand(Edits),
    /// Nothing is wrong with the file.
    Needless,
}

struct Case {
    code: &'static str,
    body: String,
    site: String,
    release: &'static str,
    /// Part of the remedy.
    says: &'static str,
    fix: Fix,
}

fn top(code: &'static str, body: &str, says: &'static str, fix: Fix) -> Case {
    Case { code, body: body.to_owned(), site: String::new(), release: "3.5", says, fix }
}

fn leaf(code: &'static str, inside: &str, says: &'static str, fix: Fix) -> Case {
    top(code, &format!("<queue name='a'>{inside}</queue><queue name='b'/>"), says, fix)
}

fn parent(code: &'static str, own: &str, childs: &str, says: &'static str, fix: Fix) -> Case {
    leaf(code, &format!("{own}<queue name='x'>{childs}</queue><queue name='y'/>"), says, fix)
}

fn rules(code: &'static str, rules: &str, says: &'static str, fix: Fix) -> Case {
    let queues = "<queue name='default'/><queue name='a'/><queue name='users' type='parent'/>";
    top(code, &format!("{queues}<queuePlacementPolicy>{rules}</queuePlacementPolicy>"), says, fix)
}

fn in_site(code: &'static str, entries: &str, says: &'static str, fix: Fix) -> Case {
    top(code, "<queue name='a'/>", says, fix).under(entries)
}

impl Case {
    fn under(self, entries: &str) -> Self {
        Self { site: entries.replace("FAIR.", "yarn.scheduler.fair."), ..self }
    }

    fn of(self, release: &'static str) -> Self {
        Self { release, ..self }
    }

    fn folder(&self) -> Folder {
        let mut folder = Folder::new(&self.body, &self.site);
        folder.check.config.hadoop = self.release.parse().unwrap();
        folder.write("sub/outer.xml", &site("<xi:include href='inner.xml'/>"));
        folder.write("sub/inner.xml", &site("yarn.scheduler.fair.sizebasedweight=true"));
        folder
    }

    fn edited(&self, edits: Edits) -> Checked {
        let folder = self.folder();
        for (old, new) in edits {
            let name = [POOLS, SITE].into_iter().find(|name| folder.read(name).contains(old)).expect(old);
            folder.write(name, &folder.read(name).replacen(old, new, 1));
        }
        folder.checked()
    }

    fn verify(&self) {
        let folder = self.folder();
        let before = folder.checked();
        let finding = before.findings.iter().find(|finding| finding.code() == self.code);
        let finding = finding.unwrap_or_else(|| panic!("no {} in {}: {:?}", self.code, self.body, codes(&before)));
        let mut context = format!("{} {}\n{finding}", self.body, self.site);
        assert!(finding.remedy().contains(self.says), "{context}");
        assert_eq!(finding.replacements().is_empty(), matches!(self.fix, ByHand(_) | Needless), "{context}");
        let meant = match self.fix {
            Needless => return,
            ByHand(edits) => return assert_cleared(self.code, &before, &self.edited(edits), &context),
            Keeps => before.clone(),
            Means(edits) => self.edited(edits),
        };
        folder.mend(finding);
        context += &folder.read(POOLS);
        let after = folder.checked();
        assert_cleared(self.code, &before, &after, &context);
        assert!(after.hadoop_loads(), "{context}");
        assert_same_meaning(&meant, &after, &context);
    }
}

#[track_caller]
fn assert_same_meaning(meant: &Checked, mended: &Checked, context: &str) {
    assert_eq!(meant.config.settings(), mended.config.settings(), "{context}");
    let changes = Changes::between(&meant.config, &mended.config, Some(&meant.nodes), &[]).unwrap();
    assert_eq!((changes.queues, changes.users), (vec![], vec![]), "{context}");
    for queue in ["default", "a", "a.x", "b", "users.cy", "new"] {
        for (user, groups) in [("ann", ["staff", "a"]), ("bo", ["a", "staff"]), ("a", ["users", "ops"])] {
            let app = AppSpec::new("sample").queue(queue).user(user).groups(groups);
            let [one, other] =
                [meant, mended].map(|each| each.scheduler.as_ref().unwrap().place(&app).map(|placed| placed.queue));
            assert_eq!(one, other, "{user} names {queue}: {context}");
        }
    }
}

#[rustfmt::skip]
fn of_markup() -> Vec<Case> {
    vec![
        leaf("malformed_xml", "<weight>2</weigth>", "mend the markup", ByHand(&[("weigth", "weight")])),
        top("late_declaration", "!<!-- licence -->\n<?xml version='1.0'?>\n<allocations/>", "move it there", Keeps),
        top("late_declaration", "!<?xml version='1.0'?><?xml version='1.0'?><allocations/>", "remove it", Keeps),
        top("doctype", "!<!DOCTYPE allocations>\n<allocations><queue name='a'/></allocations>", "remove it", Keeps),
        top("wrong_root", "!<allocation><queue name='a'/></allocation>", "write <allocations>", Means(&[("n>", "ns>"), ("n>", "ns>")])),
        top("wrong_root", "!<queue name='a'/>", "inside <allocations>", ByHand(&[("<queue name='a'/>", "<allocations><queue name='a'/></allocations>")])),
        top("bad_queue_name", "<queue name='a.x'/>", "nest one", ByHand(&[("<queue name='a.x'/>", "<queue name='a'><queue name='x'/></queue>")])),
        top("queue_beside_root", "<queue name='a'/>\n<queue name='root'>\n  <queue name='b'/>\n</queue><pool name='c'/>", "move them inside", Keeps),
        top("queue_beside_root", "<queue name='root'/><queue name='a'><weight>2</weight></queue>", "move them inside", Keeps),
        top("root_case", "<queue name='ROOT'><queue name='a'><weight>2</weight></queue></queue>", "name=\"root\"", Means(&[("ROOT", "root")])),
        leaf("empty_value", "<weight/>", "remove it", Keeps),
        top("empty_value", "<queue name='root'><aclSubmitApps/><aclAdministerApps>ann</aclAdministerApps></queue>", "one space", Keeps),
        leaf("repeated_element", "<weight>2</weight>\n<weight>3</weight>", "remove the earlier one, on line 2", Keeps),
        leaf("repeated_element", "<allowPreemptionFrom>false</allowPreemptionFrom><allowPreemptionFrom>true</allowPreemptionFrom>", "remove this one", Keeps),
        leaf("repeated_element", "<allowPreemptionFrom>true</allowPreemptionFrom><allowPreemptionFrom>false</allowPreemptionFrom>", "remove the earlier", Keeps),
        top("repeated_element", "<defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout><fairSharePreemptionTimeout>9</fairSharePreemptionTimeout>", "remove this one", Keeps),
        top("repeated_queue", "<queue name='a'><weight>2</weight></queue><queue name='b'/><pool name='a'><weight>3</weight></pool>", "to the end of the one on line 2", Keeps),
        top("repeated_queue", "<queue name='a'/><queue name='a' type='parent'><weight>3</weight></queue>", "type=\"parent\"", Keeps),
        leaf("repeated_element", "<weight>2</weight><weight/>", "remove this one", Keeps),
        leaf("stray_text", "# one -- two\n<weight>2</weight><!-- kept --> three", "comment", Keeps),
        top("unknown_attribute", "<queue name='a' colour='a > b'/>", "remove it", Keeps),
        top("unknown_attribute", "<queue name='a' tpye='parent'/>", "write type", Means(&[("tpye", "type")])),
        top("unknown_attribute", "<queue weight = \"2\" name='a'/>", "<weight>2</weight>", Means(&[("weight = \"2\" name='a'/>", "name='a'><weight>2</weight></queue>")])),
        top("unknown_attribute", "<queue name='a' weight='2'><weight>3</weight></queue>", "remove it", Keeps),
        top("unknown_attribute", "<queue name='a' type='parent' maxAMShare='0.2'/>", "remove it", Keeps),
        top("surprising_value", "<queue name='a' type='Parent'/>", "type=\"parent\"", Means(&[("Parent", "parent")])),
        top("surprising_value", "<user name='ann '><maxRunningApps>2</maxRunningApps></user>", "name=\"ann\"", Means(&[("ann ", "ann")])),
    ]
}

#[rustfmt::skip]
fn of_names() -> Vec<Case> {
    vec![
        leaf("unknown_element", "<colour>red</colour>", "remove it", Keeps),
        leaf("unknown_element", "<minRunningApps>2</minRunningApps>", "remove it", Keeps),
        top("unknown_element", "<queues>\n<queue name='a'/>\n</queues>", "remove its two tags", Means(&[("<queues>", ""), ("</queues>", "")])),
        leaf("misspelt_element", "<wieght>2</wieght>", "write <weight>", Means(&[("<wieght>2</wieght>", "<weight>2</weight>")])),
        leaf("misspelt_element", "<wieght>2</wieght><weight>3</weight>", "remove it, since <weight> on line 2", Keeps),
        leaf("misspelt_element", "<maxApps>2</maxApps>", "write <maxRunningApps>", Means(&[("<maxApps>2</maxApps>", "<maxRunningApps>2</maxRunningApps>")])),
        leaf("misspelt_element", "<maxResource>8 GB, 4 vcores</maxResource>", "<maxResources>8192 mb, 4 vcores<", Means(&[("<maxResource>8 GB, 4 vcores</maxResource>", "<maxResources>8192 mb, 4 vcores</maxResources>")])),
        leaf("misspelt_element", "<Weight>heavy</Weight>", "for its value write one such as", ByHand(&[("<Weight>heavy</Weight>", "<weight>0.5</weight>")])),
        parent("misspelt_element", "<maxAmShare>0.2</maxAmShare>", "", "a parent may have no", Keeps),
        top("misspelt_element", "<defaultSchedulingMode>drf</defaultSchedulingMode>", "write <defaultQueueSchedulingPolicy>", Means(&[("defaultS", "defaultQueueS"), ("defaultS", "defaultQueueS")])),
        top("misspelt_element", "<defaultMaxAMShare>0.3</defaultMaxAMShare>", "write <queueMaxAMShareDefault>", Means(&[("<defaultMaxAMShare>0.3</defaultMaxAMShare>", "<queueMaxAMShareDefault>0.3</queueMaxAMShareDefault>")])),
        top("misspelt_element", "<defaultPolicy>drf</defaultPolicy>", "write <defaultQueueSchedulingPolicy>", Means(&[("<defaultPolicy>drf</defaultPolicy>", "<defaultQueueSchedulingMode>drf</defaultQueueSchedulingMode>")])),
        top("misspelt_element", "<defaultMaxApps>4</defaultMaxApps>", "<queueMaxAppsDefault> or <userMaxAppsDefault>", ByHand(&[("<defaultMaxApps>4</defaultMaxApps>", "<userMaxAppsDefault>4</userMaxAppsDefault>")])),
        top("misspelt_element", "<placementPolicy><rule name='reject'/></placementPolicy>", "write <queuePlacementPolicy>", Means(&[("placement", "queuePlacement"), ("placement", "queuePlacement")])),
        leaf("misspelt_element", "<maxMemory>8192</maxMemory>", "write <maxResources>, and for its value write both", ByHand(&[("<maxMemory>8192</maxMemory>", "<maxResources>8192 mb, 4 vcores</maxResources>")])),
        rules("misspelt_element", "<rul name='specified'/><rule name='default'/>", "write <rule>", Means(&[("rul ", "rule ")])),
        leaf("misplaced_element", "<type>parent</type>", "type=\"parent\"", Means(&[("name='a'", "name='a' type='parent'")])),
        top("misspelt_element", "<Queue name='a'><weight>2</weight></Queue>", "write <queue>", Means(&[("Queue", "queue"), ("Queue", "queue")])),
        leaf("misplaced_element", "<queueMaxAppsDefault>2</queueMaxAppsDefault>", "write <maxRunningApps>", Means(&[("<queueMaxAppsDefault>2</queueMaxAppsDefault>", "<maxRunningApps>2</maxRunningApps>")])),
        top("misplaced_element", "<maxAMShare>0.3</maxAMShare>", "write <queueMaxAMShareDefault>", Means(&[("<maxAMShare>0.3</maxAMShare>", "<queueMaxAMShareDefault>0.3</queueMaxAMShareDefault>")])),
        top("misplaced_element", "<queue name='root'><queue name='a'/><queuePlacementPolicy><rule name='reject'/></queuePlacementPolicy></queue>", "move it directly under", Means(&[("</queue>", ""), ("<queueP", "</queue><queueP")])),
        top("misplaced_element", "<userMaxAppsDefault>9</userMaxAppsDefault><queue name='a'><userMaxAppsDefault>2</userMaxAppsDefault></queue>", "remove it, since", Keeps),
        top("misplaced_element", "<weight>2</weight><queue name='a'/>", "into the <queue>", ByHand(&[("<weight>2</weight><queue name='a'/>", "<queue name='a'><weight>2</weight></queue>")])),
        leaf("mapreduce1_element", "<userMaxJobsDefault>5</userMaxJobsDefault>", "write <userMaxAppsDefault>, and move it", Means(&[("<queue", "<userMaxAppsDefault>5</userMaxAppsDefault><queue")])),
        top("mapreduce1_element", "<user name='ann'><maxRunningJobs>5</maxRunningJobs></user>", "write <maxRunningApps>", Means(&[("Jobs", "Apps"), ("Jobs", "Apps")])),
        leaf("mapreduce1_element", "<maxMaps>5</maxMaps>", "remove it", Keeps),
        leaf("spark_pool", "<minShare>2</minShare>", "remove it", Keeps),
        leaf("impala_element", "<userQueryLimit><user>ann</user></userQueryLimit>", "remove it", Keeps),
        top("site_property", "<property/>", "move it to yarn-site.xml", ByHand(&[("<property/>", ""), ("</configuration>", "<property/></configuration>")])),
        top("ignored_include", "<xi:include href='a.xml'/>", "in its place", ByHand(&[("<xi:include href='a.xml'/>", "<queue name='a'/>")])),
        leaf("ignored_by_release", "<maxContainerAllocation>2048 mb, 2 vcores</maxContainerAllocation>", "remove it", Keeps).of("3.1"),
        leaf("not_modelled", "<reservation/>", "expect", Needless),
        leaf("release_not_followed", "", "expect", Needless).of("2.6"),
        leaf("too_many_findings", &"<x/>".repeat(1_001), "check again", Needless),
    ]
}

#[rustfmt::skip]
fn of_values() -> Vec<Case> {
    vec![
        leaf("bad_value", "<weight>0,5</weight>", "\"0.5\"", Means(&[("0,5", "0.5")])),
        leaf("bad_value", "<weight>1,000</weight>", "decimal point", ByHand(&[("1,000", "1.0")])),
        leaf("bad_value", "<maxAMShare>30%</maxAMShare>", "\"0.3\"", Means(&[("30%", "0.3")])),
        leaf("bad_value", "<maxRunningApps>1,000</maxRunningApps>", "\"1000\"", Means(&[("1,000", "1000")])),
        leaf("bad_value", "<schedulingPolicy>fiar</schedulingPolicy>", "\"fair\"", Means(&[("fiar", "fair")])),
        leaf("bad_value", "<fairSharePreemptionTimeout>5m</fairSharePreemptionTimeout>", "\"300\"", Means(&[("5m", "300")])),
        leaf("bad_value", "<minResources>1.5 GB,\u{a0}2 cores</minResources>", "\"1536 mb, 2 vcores\"", Means(&[("1.5 GB,\u{a0}2 cores", "1536 mb, 2 vcores")])),
        leaf("bad_value", "<maxResources>memory=8g, cpu=4</maxResources>", "\"memory-mb=8192, vcores=4\"", Means(&[("memory=8g, cpu=4", "8192 mb, 4 vcores")])),
        leaf("bad_value", "<maxResources>8 gb, 4 vcores</maxResources>", "\"memory-mb=8192, vcores=4\"", Means(&[("8 gb, 4 vcores", "memory-mb=8192, vcores=4")])).under(GPUS),
        leaf("surprising_value", "<maxResources>16,384 mb, 4 vcores</maxResources>", "\"16384 mb, 4 vcores\"", Means(&[("16,384", "16384")])),
        leaf("surprising_value", "<maxResources>4096.5 mb, 4 vcores</maxResources>", "\"4096 mb, 4 vcores\"", Keeps),
        leaf("surprising_value", "<maxAMShare>50</maxAMShare>", "\"1\", which means the same, or 0.5", Keeps),
        leaf("surprising_value", "<minSharePreemptionTimeout>-1</minSharePreemptionTimeout>", "\"0\"", Keeps),
        leaf("surprising_value", "<allowPreemptionFrom>yes</allowPreemptionFrom>", "\"true\"", Means(&[("yes", "true")])),
        top("surprising_value", "<userMaxAppsDefault>5</userMaxAppsDefault><user name='ann'><maxRunningApps>-1</maxRunningApps></user>", "2147483647", Means(&[("-1", "2147483647")])),
        top("surprising_value", "<queue name='root'><aclSubmitApps>ann, bo</aclSubmitApps><aclAdministerApps> </aclAdministerApps></queue>", "\"ann,bo\"", Means(&[("ann, bo", "ann,bo")])),
        leaf("surprising_value", "<maxContainerAllocation>50%</maxContainerAllocation>", "give amounts", ByHand(&[("50%", "8192 mb, 4 vcores")])),
        leaf("percent_minimum", "<minResources>10%</minResources>", "as amounts", ByHand(&[("10%", "10240 mb, 10 vcores")])),
        leaf("omitted_vcores", "<maxResources>memory-mb=8192</maxResources>", "vcores=2147483647", Means(&[("8192", "8192, vcores=2147483647")])),
        leaf("omitted_resource", "<maxResources>8192 mb, 4 vcores</maxResources>", "\"memory-mb=8192, vcores=4\"", Means(&[("8192 mb, 4 vcores", "vcores=4, memory-mb=8192")])).under(GPUS),
        leaf("omitted_resource", "<maxResources>25% cpu, 50% memory</maxResources>", "\"memory-mb=50%, vcores=25%\"", Means(&[("25% cpu, 50% memory", "vcores=25%, memory-mb=50%")])).under(GPUS),
        leaf("custom_policy", "<schedulingPolicy>com.example.Own</schedulingPolicy>", "remove it", Keeps),
    ]
}

#[rustfmt::skip]
fn of_rules() -> Vec<Case> {
    vec![
        rules("bad_rule", "<rule name='primarygroup'/>", "write primaryGroup", Means(&[("primarygroup", "primaryGroup")])),
        rules("bad_rule", "<rule name='nestedUserQueue'/>", "nest the rule", ByHand(&[("Queue'/>", "Queue'><rule name='primaryGroup'/></rule>")])),
        rules("unreachable_rule", "<rule name='user'/><rule name='specified'/><rule name='default'/>", "remove the rules from here on", Keeps),
        rules("unreachable_rule", "<rule name='nestedUserQueue'><rule name='default' queue='users'/></rule><rule name='default'/>", "remove the rules from here on", Keeps),
        rules("unreachable_rule", "<rule name='nestedUserQueue'><rule name='default' queue='a'/></rule><rule name='default'/>", "inside rule 1 create=\"false\"", Keeps),
        rules("unreachable_rule", "<rule name='nestedUserQueue'><rule name='primaryGroup'/></rule><rule name='default'/>", "rejects those", ByHand(&[("Group'", "Group' create='false'")])),
        rules("unreachable_rule", "<rule name='user' Create='false'/><rule name='default'/>", "spelling of create", ByHand(&[("Create", "create")])),
        rules("no_final_rule", "<rule name='specified' create='false'/>", "end with <rule name=\"reject\"/>", Keeps),
        rules("no_rules", " ", "remove it", Keeps),
        rules("empty_value", "", "remove it", Keeps),
        rules("repeated_element", "<rule name='nestedUserQueue'><rule name='primaryGroup'/><rule name='default' queue='users'/></rule>", "remove the earlier", Keeps),
        rules("surprising_value", "<rule name='specified' create='no'/><rule name='default'/>", "create=\"false\"", Keeps),
        rules("surprising_value", "<rule name='default' queue=' a.'/>", "queue=\"a\"", Means(&[(" a.", "a")])),
        rules("rule_queue_unusable", "<rule name='default' queue='users'/>", "name a leaf", ByHand(&[("queue='users'", "queue='a'")])),
        rules("rule_queue_unusable", "<rule name='nestedUserQueue'><rule name='default' queue='c' create='false'/></rule><rule name='reject'/>", "declare it, with type=\"parent\"", ByHand(&[("<queue ", "<queue name='c' type='parent'/><queue ")])),
    ]
}

#[rustfmt::skip]
fn of_queues() -> Vec<Case> {
    const DRF: &str = "<schedulingPolicy>drf</schedulingPolicy>";
    vec![
        parent("am_share_on_parent", "<maxAMShare>0.2</maxAMShare>", "", "remove it", Keeps),
        parent("reservation_on_parent", "<reservation/>", "", "remove it", ByHand(&[("<reservation/>", "")])),
        top("fifo_default", &format!("<defaultQueueSchedulingPolicy>fifo</defaultQueueSchedulingPolicy><queue name='a'><queue name='x'/></queue><queue name='b'/>{CLOSED}"), "give each leaf", Keeps),
        parent("drf_under_fair", "", DRF, "give \"root.a\" and \"root\"", Means(&[("<queue name='a'>", "<queue name='root'><schedulingMode>drf</schedulingMode><queue name='a'><schedulingMode>drf</schedulingMode>"), ("<queue name='b'/>", "<queue name='b'/></queue>")])),
        parent("fifo_parent", "<schedulingPolicy>fifo</schedulingPolicy>", "", "write fair", Means(&[("fifo", "fair")])),
        top("zero_weight_under_drf", "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy><queue name='a'><weight>0</weight></queue>", "write 0.001", Means(&[(">0<", ">0.001<")])),
        leaf("min_above_max", "<minResources>8192 mb, 2 vcores</minResources><maxResources>4096 mb, 4 vcores</maxResources>", "8192 mb, 4 vcores", Keeps),
        parent("mins_exceed_parent", "", "<minResources>4096 mb, 2 vcores</minResources>", "<minResources>4096 mb, 2 vcores<", Means(&[("<queue name='x'>", "<minResources>4096 mb, 2 vcores</minResources><queue name='x'>")])),
        parent("mins_exceed_parent", "<maxResources>4096 mb, 4 vcores</maxResources>", "<minResources>8192 mb, 2 vcores</minResources>", "and its minimum to their sum", ByHand(&[("<maxResources>4096", "<minResources>8192 mb, 2 vcores</minResources><maxResources>8192")])),
        leaf("mins_exceed_cluster", "<minResources>1024 mb, 101 vcores</minResources>", "lower them", ByHand(&[("101", "100")])),
        leaf("max_holds_no_master", "<maxResources>512 mb, 9 vcores</maxResources><maxAMShare>0.25</maxAMShare>", "at least 4096 MB,", ByHand(&[("512", "4096")])),
        leaf("max_holds_no_master", "<maxContainerAllocation>512 mb, 1 vcores</maxContainerAllocation>", "at least 1024 MB", ByHand(&[("512", "1024")])),
        leaf("max_holds_no_task", "<maxResources>8192 mb, 1 vcores</maxResources>", "at least 2 vcores", ByHand(&[("1 vcores", "2 vcores")])),
        leaf("am_share_holds_no_master", "<maxResources>4096 mb, 4 vcores</maxResources><maxAMShare>0.1</maxAMShare>", "at least 0.25,", ByHand(&[("0.1", "0.25")])),
        leaf("busy_share_holds_no_master", "<weight>0.0125</weight>", "at least 0.81,", ByHand(&[("</weight>", "</weight><maxAMShare>0.81</maxAMShare>")])),
        leaf("no_apps_may_run", "<maxRunningApps>0</maxRunningApps>", "raise the limit", ByHand(&[(">0<", ">1<")])),
        leaf("resource_denied", "<maxResources>vcores=4, yarn.io/gpu=0</maxResources>", "raise that amount", ByHand(&[("gpu=0", "gpu=1")])).under(GPUS),
        top("default_binds_root", "<queue name='a'><queue name='x'/></queue>\n<queueMaxAppsDefault>5</queueMaxAppsDefault>\n<user name='ann'/><queue name='b'/>", "in \"root\" and \"root.a\", with all the queues inside",
            Means(&[("<queue name='a'>", "<queue name='root'><maxRunningApps>2147483647</maxRunningApps><queue name='a'><maxRunningApps>2147483647</maxRunningApps>"), ("<queue name='b'/>", ""), ("</queue>", "</queue><queue name='b'/></queue>")])),
        top("default_binds_root", "<queueMaxResourcesDefault>8192 mb, 8 vcores</queueMaxResourcesDefault>", "<maxResources>100%<", Means(&[("<queueMax", "<queue name='root'><maxResources>200%</maxResources></queue><queueMax")])),
        top("default_binds_parent", "<queueMaxResourcesDefault>25%</queueMaxResourcesDefault><queue name='root'><maxResources>100%</maxResources><queue name='a' type='parent'/></queue>", "in \"root.a\"", Means(&[("'parent'/>", "'parent'><maxResources>100%</maxResources></queue>")])),
        parent("limit_has_no_effect", "<maxRunningApps>5</maxRunningApps>", "<maxRunningApps>9</maxRunningApps>", "write 5", Keeps),
        parent("limit_has_no_effect", "<maxResources>4096 mb, 4 vcores</maxResources>", "<maxResources>8192 mb, 4 vcores</maxResources>", "lower it to 4096 MB", ByHand(&[("8192", "4096")])),
        leaf("limit_has_no_effect", "<maxContainerAllocation>9216 mb, 2 vcores</maxContainerAllocation>", "\"6144 mb, 2 vcores\"", Keeps).under("yarn.scheduler.maximum-allocation-mb=6144"),
        leaf("limit_never_reached", "<maxChildResources>4096 mb, 4 vcores</maxChildResources>", "remove it", Keeps),
        leaf("limit_never_reached", "<maxResources>4096 mb, 400 vcores</maxResources>", "below 100 vcores", ByHand(&[("400", "99")])),
        top("open_root_acl", "<queue name='a'><aclSubmitApps>ann</aclSubmitApps></queue>", "inside one <queue name=\"root\">", ByHand(&[("</queue>", "</queue></queue>"), ("<queue ", "<queue name='root'><aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps><queue ")])),
    ]
}

#[rustfmt::skip]
fn of_site() -> Vec<Case> {
    const TIMEOUT: &str = "<defaultFairSharePreemptionTimeout>9</defaultFairSharePreemptionTimeout>";
    vec![
        in_site("unknown_property", "yarn.scheduler.assignmultiple=true", "write yarn.scheduler.fair.assignmultiple", Means(&[("r.assign", "r.fair.assign")])),
        in_site("unknown_property", "FAIR.assignMultiple=true;FAIR.assignmultiple=false", "remove it, since", Keeps),
        in_site("unknown_property", "FAIR.preemptionInterval=5000", "remove it", Keeps),
        in_site("unknown_element", "<property><name>FAIR.assignmultiple</name><Value>true</Value></property>", "write <value>", Means(&[("Value", "value"), ("Value", "value")])),
        in_site("repeated_property", "FAIR.assignmultiple=true;FAIR.assignmultiple=false", "remove the earlier", Keeps),
        in_site("final_property", "<property><name>FAIR.assignmultiple</name><value>true</value><final>true</final></property>;FAIR.assignmultiple=false", "remove this one", Keeps),
        in_site("surprising_value", "FAIR.assignmultiple=yes", "write true", Means(&[("yes", "true")])),
        in_site("surprising_value", "FAIR.max.assign=3", "else remove it", ByHand(&[("<value>3</value>", "")])),
        in_site("misplaced_include", "<xi:include href='sub/outer.xml'/>", "href=\"sub/inner.xml\"", Keeps),
        in_site("ignored_by_release", "FAIR.am.preemption=false", "remove it", Keeps).of("3.3"),
        in_site("allocation_file_not_found", "FAIR.allocation.file=$CONF/fair-scheduler.xml", "write \"fair-scheduler.xml\"", Keeps),
        in_site("allocation_file_not_found", "FAIR.allocation.file=\n  /etc/hadoop/fair-scheduler.xml\n", "remove the blanks", Keeps),
        in_site("other_scheduler", "yarn.resourcemanager.scheduler.class=a.Own", "to org.apache", ByHand(&[("a.Own", "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler")])),
        in_site("scheduler_not_set", "FAIR.assignmultiple=true;yarn.resourcemanager.scheduler.class= ", &FAIR_CLASS[37..], ByHand(&[("<value> </value>", "")])),
        in_site("preemption_without_timeout", "FAIR.preemption=true", "set <defaultFairSharePreemptionTimeout>", ByHand(&[("<queue name='a'/>", TIMEOUT)])),
        top("preemption_threshold", TIMEOUT, "such as 0.8", ByHand(&[(">1<", ">0.8<")])).under("FAIR.preemption=true;FAIR.preemption.cluster-utilization-threshold=1"),
        top("timeout_without_preemption", TIMEOUT, "preemption to true", ByHand(&[("false", "true")])).under("FAIR.preemption=false"),
        in_site("one_node_takes_all", "FAIR.assignmultiple=true;FAIR.dynamic.max.assign=false", "dynamic.max.assign to true", ByHand(&[("false", "true")])),
        in_site("node_below_minimum", "yarn.scheduler.minimum-allocation-mb=2048;yarn.nodemanager.resource.memory-mb=1536", "lower yarn.scheduler.minimum-allocation-mb", ByHand(&[("2048", "1024")])),
    ]
}

#[test]
fn each_fix_clears_its_finding_and_keeps_the_meaning() {
    let cases = [of_markup(), of_names(), of_values(), of_rules(), of_queues(), of_site()].into_iter().flatten();
    let tried: BTreeSet<&str> = cases.inspect(Case::verify).map(|case| case.code).collect();
    // A test beside the codes holds the manual to them, so a new code fails here until it has a case.
    let rows = include_str!("../../../docs/findings.md").lines().filter_map(|line| line.strip_prefix("| `"));
    assert_eq!(tried, rows.filter_map(|row| row.split('`').next()).collect());
}

#[test]
fn a_fix_that_leads_to_another_warning_says_so_and_has_no_replacements() {
    for (body, entries, next) in [
        ("<queue name='a'><schedulingPolcy>drf</schedulingPolcy></queue>", "", "Hadoop never creates it"),
        ("<defaultSchedulingMode>fifo</defaultSchedulingMode>", "", "may not be fifo"),
        ("<poolMaxJobsDefault>5</poolMaxJobsDefault>", "", "binds parents and the root"),
        ("", "yarn.scheduler.preemption=true", "no queue has a timeout"),
        ("", "yarn.scheduler.fair.maximum-allocation-mb=8g", "not a whole number"),
    ] {
        let checked = Folder::new(body, entries).checked();
        let [finding]: &[Finding; 1] = checked.findings[..].try_into().unwrap();
        let (_, after) = finding.remedy().split_once(". After that, ").unwrap_or_default();
        assert!(after.contains(next) && finding.replacements().is_empty(), "{finding}");
    }
}

#[test]
fn the_replacements_in_json_are_found_by_line_and_column() {
    let file = "\u{feff}<allocations>\r\n  <queue name='é'><wieght>2</wieght></queue>\r\n  <colour/>\r\n</allocations>";
    let findings = &super::report("-", file, 0)["findings"];
    let replacement = |line, column, old, new| serde_json::json!([{"file": "standard input", "line": line, "column": column, "old": old, "new": new}]);
    assert_eq!(findings[0]["replacements"], replacement(2, 19, "<wieght>2</wieght>", "<weight>2</weight>"));
    assert_eq!(findings[1]["replacements"], replacement(3, 1, "  <colour/>\r\n", ""));
}
