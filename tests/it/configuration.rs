//! The readers of allocation files, site files and resource profiles.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use yarn_fair::config::{Assignment, Config, Limit, PolicyName, Profiles, Settings};
use yarn_fair::formats::allocations::{Loaded, Strictness, read};
use yarn_fair::formats::site::Site;
use yarn_fair::formats::{InputError, Source, profiles};
use yarn_fair::{Error, NodeSpec, Resources};

fn fixture(name: &str) -> Source {
    Source::read(format!("fixtures/config/{name}")).unwrap()
}

fn lenient(text: &str) -> Result<Loaded, InputError> {
    read(&Source::new("pools.xml", text), &Settings::default(), Strictness::Lenient)
}

fn in_queue(body: &str) -> String {
    format!("<allocations><queue name='a'>{body}</queue></allocations>")
}

fn site(pairs: &[(&str, &str)]) -> Site {
    Site::from_pairs(pairs.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())))
}

fn folder_site() -> Site {
    let mut site = Site::default();
    for name in ["etc/core-site.xml", "etc/yarn-site.xml", "etc/resource-types.xml"] {
        site.read(&fixture(name)).unwrap();
    }
    site
}

#[test]
fn the_strict_reading_accepts_what_hadoop_accepted() {
    #[derive(serde::Deserialize)]
    struct Case {
        allocations: String,
        #[serde(default)]
        site: BTreeMap<String, String>,
        loads: bool,
    }
    let cases: Vec<Case> = serde_json::from_str(fixture("hadoop-verdicts.json").text()).unwrap();
    assert!(cases.len() > 200);
    let differing = cases.iter().filter_map(|case| {
        let settings = Site::from_pairs(case.site.clone()).settings();
        let outcome =
            settings.and_then(|settings| read(&Source::new("case", &case.allocations), &settings, Strictness::Hadoop));
        (outcome.is_ok() != case.loads).then(|| format!("{} {:?}: {:?}", case.allocations, case.site, outcome.err()))
    });
    assert_eq!(differing.collect::<Vec<String>>().join("\n"), "");
}

#[test]
fn each_form_of_amount_has_its_own_rule_for_what_it_omits() {
    let settings = site(&[("yarn.resource-types", "gpu")]).settings().unwrap();
    for (text, limit) in [
        ("2 VCORES 1024.9mb", Limit::Amounts(vec![1_024, 2, 0])),
        ("1,024 mb, 2 vcores", Limit::Amounts(vec![24, 2, 0])),
        ("gpu=1, vcores = 2", Limit::Amounts(vec![i64::MAX, 2, 1])),
        ("memory-mb=4096", Limit::Amounts(vec![4_096, 0, i64::MAX])),
        ("vcores=25%", Limit::Fractions(vec![1.0, 0.25, 1.0])),
        ("25% cpu, 50.0% Memory", Limit::Fractions(vec![0.5, 0.25, 0.0])),
        ("50%", Limit::percent(50.0)),
    ] {
        let source = Source::new("pools.xml", in_queue(&format!("<maxResources>{text}</maxResources>")));
        let loaded = read(&source, &settings, Strictness::Hadoop).unwrap();
        assert_eq!(loaded.config.allocations().queues["root.a"].max_resources, Some(limit), "{text}");
    }
}

#[test]
fn a_file_from_an_older_cluster_is_read_only_leniently() {
    let source = fixture("older-cluster.xml");
    assert_eq!(read(&source, &Settings::default(), Strictness::Hadoop).unwrap_err().line, Some(3));
    let loaded = read(&source, &Settings::default(), Strictness::Lenient).unwrap();
    let found: Vec<_> = loaded.findings.iter().map(|finding| (finding.code(), finding.line().unwrap())).collect();
    assert_eq!(found, [("fifo_default", 3), ("am_share_on_parent", 5), ("unreachable_rule", 16)]);
    let allocations = loaded.config.allocations();
    let policies = ["root", "root.users", "root.default", "root.users.new"].map(|name| allocations.policy_of(name));
    assert_eq!(policies, [PolicyName::Fair, PolicyName::Fair, PolicyName::Fifo, PolicyName::Fifo]);
    assert_eq!((allocations.queues["root"].max_am_share, allocations.placement.len()), (None, 3));
}

#[test]
fn each_mistake_in_an_allocation_file_gets_its_code_and_no_other() {
    let cases = [
        ("", "<queue name='a'><weight>2</weight></queue>"),
        ("unknown_element", "<colour>red</colour>"),
        ("misspelt_element", "<queue name='a'><Weight>2</Weight></queue>"),
        ("misplaced_element", "<queue name='a'><userMaxAppsDefault>2</userMaxAppsDefault></queue>"),
        ("repeated_element", "<queue name='a'><weight>2</weight><weight>3</weight></queue>"),
        ("repeated_queue", "<queue name='a'/><pool name='a'/>"),
        ("unknown_attribute", "<queue name='a' weight='2'/>"),
        ("stray_text", "<queue name='a'># nightly</queue>"),
        ("site_property", "<property><name>a</name></property>"),
        ("spark_pool", "<pool name='a'><minShare>2</minShare></pool>"),
        ("mapreduce1_element", "<user name='a'><maxRunningJobs>2</maxRunningJobs></user>"),
        ("impala_element", "<queue name='a'><userQueryLimit/></queue>"),
        ("ignored_include", "<xi:include href='more.xml'/>"),
        ("root_case", "<queue name='Root'><weight>0</weight></queue>"),
        ("surprising_value", "<queue name='a'><maxResources>8.192 mb, 4 vcores</maxResources></queue>"),
        (
            "surprising_value",
            "<queue name='a'><maxResources>16,384 mb, 4 vcores</maxResources></queue><queueMaxAMShareDefault>-1</queueMaxAMShareDefault>",
        ),
        ("surprising_value", "<queueMaxAMShareDefault>50</queueMaxAMShareDefault>"),
        ("percent_minimum", "<queue name='a'><minResources>10%</minResources></queue>"),
        ("omitted_vcores", "<queue name='a'><maxChildResources>memory-mb=4096</maxChildResources></queue>"),
        ("no_rules", "<queuePlacementPolicy> </queuePlacementPolicy>"),
        ("no_final_rule", "<queuePlacementPolicy><rule name='specified'/></queuePlacementPolicy>"),
        ("rule_queue_unusable", "<queuePlacementPolicy><rule name='default' queue='root'/></queuePlacementPolicy>"),
        ("queue_beside_root", "<queue name='root'/><queue name='a'/>"),
        ("empty_value", "<queue name='a'><weight/></queue>"),
        ("custom_policy", "<queue name='a'><schedulingPolicy>com.example.Policy</schedulingPolicy></queue>"),
        ("not_modelled", "<queue name='a'><reservation/></queue>"),
        ("drf_under_fair", "<queue name='a'><schedulingMode>DRF</schedulingMode><queue name='b'/></queue>"),
        ("fifo_parent", "<queue name='a'><schedulingMode>fifo</schedulingMode><queue name='b'/></queue>"),
        (
            "zero_weight_under_drf",
            "<defaultQueueSchedulingMode>drf</defaultQueueSchedulingMode><queue name='a'><weight>0</weight></queue>",
        ),
        (
            "min_above_max",
            "<queue name='a'><minResources>vcores=9</minResources><maxResources>vcores=8</maxResources></queue>",
        ),
        (
            "min_above_max",
            "<queue name='a'><minResources>vcores=60</minResources><maxResources>50%</maxResources></queue>",
        ),
        ("mins_exceed_parent", "<queue name='a'><queue name='b'><minResources>vcores=9</minResources></queue></queue>"),
        ("mins_exceed_cluster", "<queue name='a'><minResources>vcores=101</minResources></queue>"),
        (
            "max_holds_no_master",
            "<queue name='a'><maxResources>30000 mb, 0 vcores</maxResources><queue name='b'/></queue>",
        ),
        ("am_share_holds_no_master", "<queue name='a'><maxResources>2046 mb, 4 vcores</maxResources></queue>"),
        ("", "<queue name='a'><maxResources>2047 mb, 4 vcores</maxResources></queue>"),
        ("", "<queue name='a'><maxResources>1024 mb, 1 vcores</maxResources><maxAMShare>-1</maxAMShare></queue>"),
        ("am_share_holds_no_master", "<queueMaxAMShareDefault>0</queueMaxAMShareDefault>"),
        ("busy_share_holds_no_master", "<queue name='a'/><queue name='b'><weight>99</weight></queue>"),
        ("no_apps_may_run", "<queue name='a'><maxRunningApps>0</maxRunningApps></queue>"),
        ("default_binds_root", "<queueMaxAppsDefault>5</queueMaxAppsDefault>"),
        (
            "",
            "<queueMaxAppsDefault>5</queueMaxAppsDefault><queue name='root'><maxRunningApps>50</maxRunningApps></queue>",
        ),
        ("open_root_acl", "<queue name='a'><aclSubmitApps>loader</aclSubmitApps></queue>"),
    ];
    let nodes = [NodeSpec::new("n", Resources::new(102_400, 100))];
    for (code, body) in cases {
        let loaded = lenient(&format!("<allocations>\n{body}\n</allocations>")).unwrap();
        // A misread maximum may also be too small, which is not what its case is about.
        let of_cluster =
            if code == "surprising_value" { Vec::new() } else { loaded.cluster_findings(&nodes, &Resources::ZERO) };
        let found: Vec<_> = loaded.findings.iter().chain(&of_cluster).map(|each| (each.code(), each.line())).collect();
        assert_eq!(found, Vec::from_iter((!code.is_empty()).then_some((code, Some(2)))), "{body}");
    }
}

#[test]
fn each_mistake_in_the_site_gets_its_code_and_no_other() {
    let with_timeout = "<allocations><fairSharePreemptionTimeout>9</fairSharePreemptionTimeout></allocations>";
    let (on, none) = (("yarn.scheduler.fair.preemption", "true"), "<allocations/>");
    for (code, pairs, allocations) in [
        ("preemption_without_timeout", &[on][..], none),
        (
            "preemption_threshold",
            &[on, ("yarn.scheduler.fair.preemption.cluster-utilization-threshold", "1.0f")],
            with_timeout,
        ),
        ("timeout_without_preemption", &[(on.0, "false")], with_timeout),
        ("other_scheduler", &[("yarn.resourcemanager.scheduler.class", "a.CapacityScheduler")], none),
        ("unknown_property", &[("yarn.scheduler.fair.assignMultiple", "true")], none),
        ("unknown_property", &[("assignmultiple", "true")], none),
        ("unknown_property", &[("yarn.resource-types.gpu.units", "G")], none),
        ("surprising_value", &[(on.0, "yes")], none),
        ("surprising_value", &[("yarn.scheduler.fair.locality.threshold.node", "0.5")], none),
        ("not_modelled", &[("yarn.scheduler.fair.continuous-scheduling-enabled", "TRUE")], none),
        ("not_modelled", &[("yarn.node-labels.enabled", "true")], none),
    ] {
        let site = site(pairs);
        let loaded =
            read(&Source::new("pools.xml", allocations), &site.settings().unwrap(), Strictness::Hadoop).unwrap();
        assert_eq!(
            site.findings(&loaded.config).iter().map(|each| each.code()).collect::<Vec<_>>(),
            [code],
            "{pairs:?}"
        );
    }
}

#[test]
fn errors_name_the_line_the_value_and_the_remedy() {
    let error = lenient(&in_queue("\r\n<maxResources>64 GB, 16 vcores</maxResources>")).unwrap_err();
    let expected = "pools.xml:2: <maxResources> is \"64 GB, 16 vcores\", but it has no amount in mb; Hadoop knows no gb: write 65536 mb";
    assert_eq!(error.to_string(), expected);
    assert_eq!(lenient("<allocations>\n<queue name='a'>\n</pool>").unwrap_err().line, Some(3));
    assert!(
        lenient(&in_queue("<minResources>1\u{a0}mb, 1 vcores</minResources>")).unwrap_err().remedy.contains("no-break")
    );
    assert!(lenient(&in_queue("<weight>0,5</weight>")).unwrap_err().remedy.contains("decimal point"));
}

#[test]
fn input_past_a_limit_is_refused_with_its_cause() {
    let nested = |depth: usize| in_queue(&["<queue name='q'>".repeat(depth), "</queue>".repeat(depth)].concat());
    assert_eq!(lenient(&nested(99)).unwrap().config.allocations().queues.len(), 100);
    let attributes: String = (0..100).map(|number| format!(" a{number}=''")).collect();
    let long_names = format!("<queue name='{}'>{}</queue>", "q".repeat(1 << 20), "<queue name='a'/>".repeat(100));
    for (text, cause) in [
        (nested(100), "more than 100 deep"),
        (nested(100_000), "levels of nesting"),
        (format!("<!DOCTYPE a [<!-- ]> -->]>{}", "<a b='/>'>".repeat(100_000)), "levels of nesting"),
        ("<!DOCTYPE a [<!ENTITY b 'c'><!ENTITY d '&b;&b;'>]><allocations>&d;</allocations>".to_owned(), "entities"),
        (in_queue(&format!("<a{attributes}/>")), "attributes"),
        (in_queue(&long_names), "32 MiB"),
        (in_queue("<weight>NaN</weight>"), "NaN"),
        (in_queue("<weight>1e39</weight>"), "1e39"),
        (in_queue("<maxRunningApps>1000000000000000000</maxRunningApps>"), "below 2^31"),
    ] {
        let error = lenient(&text).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn what_is_not_well_formed_is_refused_on_its_line() {
    let inner = [
        "<queue name='a'type='parent'/>",
        "<queue name='a<b'/>",
        "<queue name='a&b'/>",
        "<queue name='&#1;'/>",
        "<queue “name”='a'/>",
        "< queue/>",
        "<1st/>",
        "<queue/ >",
        "\u{1b}",
        "&#1;",
        "]]>",
        "<?xml version='1.0'?>",
        "<!DOCTYPE a>",
        "</queue>",
    ];
    let outer = ["<allocations/>\nx", "<allocations/>\n<a/>", "<allocations>\n<queue name='a'>\n"];
    for text in
        inner.map(|inner| format!("<allocations>\n{inner}\n</allocations>")).iter().map(|text| &**text).chain(outer)
    {
        let error = lenient(text).unwrap_err();
        assert!(error.cause.contains("not well-formed") && error.line == Some(2), "{text}: {error}");
    }
    for declaration in
        ["version='1.0' encodng='UTF-8'", "version='1.0' standalone='No'", "version='1.0' encoding=UTF-8"]
    {
        assert!(lenient(&format!("<?xml {declaration}?><allocations/>")).unwrap_err().cause.contains(declaration));
    }
    let marked = lenient("\u{feff}<?xml version='1.0'?><allocations><queue name='é&amp;'/></allocations>").unwrap();
    assert!(marked.findings.is_empty() && marked.config.allocations().queues.contains_key("root.é&"));
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let flood = "<x/>".repeat(5_000);
    assert_eq!(lenient(&in_queue(&flood)).unwrap().findings.last().unwrap().code(), "too_many_findings");
    assert!(lenient(&in_queue(&format!("{flood}<weight/><weight>x</weight>"))).is_err());
}

#[test]
fn site_files_are_read_with_variables_includes_and_units() {
    let site = folder_site();
    let settings = site.settings().unwrap();
    let memory = &settings.resource_types[0];
    assert_eq!((memory.minimum, memory.maximum, memory.increment), (1_024, 65_536, 512));
    assert_eq!(settings.preemption.as_ref().unwrap().utilization_threshold, 0.7);
    assert_eq!(settings.user_groups["loader"], ["prod", "staff"]);
    assert_eq!(site.get("yarn.scheduler.fair.max.assign"), None);
    assert_eq!(site.node_size(&settings), Ok(Resources::new(65_536, 16).with(2, 2_000)));
}

#[test]
fn switches_combine_as_in_hadoop() {
    let fair = |pairs: &[(&str, &str)]| {
        Site::from_pairs(pairs.iter().map(|(key, value)| (format!("yarn.scheduler.fair.{key}"), value.to_string())))
            .settings()
            .unwrap()
    };
    let (multiple, fixed, three) = (("assignmultiple", "true"), ("dynamic.max.assign", "false"), ("max.assign", "3"));
    assert_eq!(fair(&[fixed, three]).assignment, Assignment::Single);
    assert_eq!(fair(&[multiple, three]).assignment, Assignment::Dynamic);
    assert_eq!(fair(&[multiple, fixed, three]).assignment, Assignment::AtMost(3));
    assert_eq!(fair(&[multiple, fixed]).assignment, Assignment::Unlimited);
    let preemption = fair(&[("preemption", "true"), ("am.preemption", "false"), ("am.preemption.root.a", "true")])
        .preemption
        .unwrap();
    assert_eq!((preemption.masters, preemption.masters_by_queue["root.a"]), (false, true));
}

#[test]
fn a_node_takes_the_simulator_s_size_then_the_node_manager_s() {
    let size = |pairs: &[(&str, &str)]| site(pairs).node_size(&Settings::default()).unwrap();
    let memory = ("yarn.nodemanager.resource.memory-mb", "4096");
    assert_eq!(size(&[(memory.0, "-1")]), Resources::new(10_240, 10));
    assert_eq!(size(&[memory]), Resources::new(4_096, 8));
    assert_eq!(size(&[memory, ("yarn.nodemanager.resource-type.memory-mb", "2Gi")]), Resources::new(2_048, 8));
    assert_eq!(size(&[memory, ("yarn.sls.nm.memory.mb", "512"), ("yarn.sls.nm.vcores", "2")]), Resources::new(512, 2));
}

#[test]
fn a_variable_of_the_environment_is_its_fallback_unless_it_is_set_as_a_property() {
    let pairs = [("a", "${env.PATH:-none} ${b}"), ("env.PATH", "given")];
    assert_eq!(site(&pairs[..1]).get("a").as_deref(), Some("none ${b}"));
    assert_eq!(site(&pairs).get("a").as_deref(), Some("given ${b}"));
}

#[test]
fn a_final_property_outlasts_later_files() {
    let mut site = Site::default();
    for (name, property) in [("first", "value='1' final='true'"), ("second", "value='2'")] {
        site.read(&Source::new(name, format!("<configuration><property name='yarn.a' {property}/></configuration>")))
            .unwrap();
    }
    assert_eq!(site.get("yarn.a").as_deref(), Some("1"));
    assert_eq!(site.findings(&Default::default())[0].code(), "final_property");
}

fn site_of(files: &[&str]) -> Site {
    let mut site = Site::default();
    files.iter().for_each(|name| site.read(&fixture(&format!("sites/{name}"))).unwrap());
    site
}

fn codes(site: &Site) -> Vec<&'static str> {
    site.findings(&Config::default()).iter().map(|finding| finding.code()).collect()
}

#[test]
fn a_variable_that_is_not_set_has_hadoop_s_default() {
    let mut site = site_of(&["vars/yarn-site.xml"]);
    site.set("yarn.scheduler.increment-allocation-vcores", "${yarn.scheduler.maximum-allocation-vcores}");
    let increments = |site: &Site| [0, 1].map(|index| site.settings().unwrap().resource_types[index].increment);
    assert_eq!(increments(&site), [1_024, 4]);
    site.set("yarn.scheduler.minimum-allocation-mb", "256");
    assert_eq!(increments(&site), [256, 4]);
}

#[test]
fn an_empty_final_value_keeps_what_stood_before_it() {
    let maximum = |site: &Site| site.settings().unwrap().resource_types[0].maximum;
    let blocked = site_of(&["final/core-site.xml", "final/yarn-site.xml"]);
    assert_eq!((maximum(&blocked), codes(&blocked)), (8_192, vec!["final_property"]));
    assert_eq!(maximum(&site_of(&["final/yarn-site.xml", "final/core-site.xml"])), 65_536);
}

#[test]
fn a_nested_include_is_sought_in_the_folder_of_the_site_file_first() {
    let site = site_of(&["inc/yarn-site.xml"]);
    assert_eq!((site.settings().unwrap().resource_types[0].maximum, codes(&site)), (65_536, vec![]));

    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    let write = |name: &str, body: &str| {
        fs::write(folder.path().join(name), format!("<configuration>{body}</configuration>")).unwrap();
    };
    let found = || {
        let mut site = Site::default();
        site.read(&Source::read(folder.path().join("site.xml")).unwrap()).unwrap();
        (site.get("from"), codes(&site))
    };
    write("site.xml", "<xi:include href='sub/a.xml'/>");
    write("sub/b.xml", "<property name='from' value='beside'/>");
    write("sub/a.xml", "<xi:include href='b.xml'><xi:fallback/></xi:include>");
    assert_eq!(found(), (None, vec!["misplaced_include"]));
    write("sub/a.xml", "<xi:include href='b.xml'/>");
    assert_eq!(found(), (Some("beside".to_owned()), vec!["misplaced_include"]));
    write("b.xml", "<property name='from' value='folder'/>");
    assert_eq!(found(), (Some("folder".to_owned()), vec![]));
}

#[test]
fn a_bad_include_is_refused_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, href: &str, times: usize| {
        let includes = format!("<xi:include href='{href}'/>").repeat(times);
        fs::write(
            folder.path().join(name),
            format!("<configuration><property name='a' value='1'/>{includes}</configuration>"),
        )
        .unwrap();
    };
    write("loop.xml", "./site.xml", 1);
    write("wide.xml", "leaf.xml", 600);
    write("leaf.xml", "", 0);
    for (href, cause) in [
        ("loop.xml", "in a loop"),
        ("wide.xml", "limits"),
        ("gone.xml", "missing"),
        ("hdfs:site.xml", "not on this machine"),
    ] {
        write("site.xml", href, 2);
        let mut site = Site::default();
        let error = site.read(&Source::read(folder.path().join("site.xml")).unwrap()).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!(site.get("a"), None);
    }
}

#[test]
fn a_declared_encoding_is_followed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"<?xml version='1.0' encoding='ISO-8859-1'?><allocations><queue name='caf\xe9'/></allocations>")
        .unwrap();
    let loaded = read(&Source::read_xml(&file).unwrap(), &Settings::default(), Strictness::Hadoop).unwrap();
    assert!(loaded.config.allocations().queues.contains_key("root.café"));
}

fn folder_profiles() -> Profiles {
    profiles::read(&fixture("etc/resource-profiles.json"), &folder_site().settings().unwrap()).unwrap()
}

#[test]
fn an_ask_takes_its_profile_and_overrides_what_is_above_zero() {
    let profiles = folder_profiles();
    let spill = Resources::new(4_096, 1).with(2, 1_000);
    assert_eq!(profiles.resolve(Some("spill"), &Resources::ZERO), Ok(spill.clone()));
    assert_eq!(profiles.resolve(Some("default"), &Resources::new(512, 3)), Ok(Resources::new(512, 3)));
    assert_eq!(profiles.resolve(Some("spill"), &Resources::new(0, 3)), Ok(spill.with(1, 3)));
    assert_eq!(profiles.resolve(None, &Resources::new(0, 3)), Ok(Resources::new(0, 3)));
    assert_eq!(profiles.resolve(Some("comment"), &Resources::ZERO), Err(Error::UnknownProfile("comment".to_owned())));
}

#[test]
fn the_reserved_profiles_come_from_the_allocation_limits() {
    let size = |name: &str| folder_profiles().resolve(Some(name), &Resources::ZERO).unwrap();
    assert_eq!(size("minimum"), Resources::new(1_024, 1));
    assert_eq!((size("maximum").memory(), size("maximum").vcores()), (65_536, 4));
}

#[test]
fn bad_profiles_are_refused() {
    for (text, cause) in [
        (r#"{"minimum": {"memory-mb": 1, "vcores": 1}}"#, "kept for the allocation limit"),
        (r#"{"maximum": {"memory-mb": 1, "vcores": 1}}"#, "kept for the allocation limit"),
        (r#"{"small": {"memory-mb": 1, "vcores": 1}}"#, "no resource profile \"default\""),
        (r#"{"default": {"memory-mb": 1}}"#, "vcores is missing"),
        (r#"{"default": {"memory-mb": 1, "vcores": 1, "gpu": 1}}"#, "not a resource type"),
        (r#"{"default": {"memory-mb": "2Gi", "vcores": 1}}"#, "reads 2 memory-mb, not 2048"),
        (r#"{"default": {"memory-mb": 1000000000000000000, "vcores": 1}}"#, "huge"),
        (&"{\"a\":".repeat(100_000), "recursion limit"),
    ] {
        let error = profiles::read(&Source::new("profiles.json", text), &Settings::default()).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

/// A fixture with a few stretches, or whole values, replaced by pieces that parsers trip on.
fn mutated(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "",
        "<",
        ">",
        "/>",
        "\"",
        "&",
        "é",
        "\r",
        "%",
        "=",
        ",",
        ".",
        "-1",
        "0",
        "NaN",
        "1e400",
        "9223372036854775807",
        "${",
        "${site.home}",
        "<![CDATA[é]]>",
        "<!--",
        "<!DOCTYPE a [",
        "<?xml ",
        "<queue name='root'/>",
        "<rule name='user'/>",
        "fifo",
        "1 mb 1 vcores",
        "999999999999999999%",
        "memory-mb=9223372036854775807",
        "9Pi",
    ];
    let edit = (any::<prop::sample::Index>(), 0..16_usize, prop::sample::select(PIECES));
    (prop::sample::select(names), prop::collection::vec(edit, 1..4)).prop_map(|(name, edits)| {
        let mut text = fixture(name).text().to_owned();
        for (position, length, piece) in edits {
            let at = text.floor_char_boundary(position.index(text.len()));
            let value = text[at..].find("</").and_then(|end| Some(text[..at + end].rfind('>')? + 1..at + end));
            let range = value.filter(|_| length > 4).unwrap_or(at..text.floor_char_boundary(at + length));
            text.replace_range(range, piece);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mutated_allocation_file_is_read_alike_by_both_strictnesses_or_refused(
        text in mutated(&["etc/pools.xml", "older-cluster.xml", "mistakes.xml"]),
    ) {
        let leniently = lenient(&text);
        if let Ok(loaded) = &leniently {
            loaded.cluster_findings(&[NodeSpec::new("n", Resources::new(8_192, 8))], &Resources::ZERO);
        }
        match read(&Source::new("pools.xml", text), &Settings::default(), Strictness::Hadoop) {
            Ok(strictly) => prop_assert_eq!(strictly.config, leniently.unwrap().config),
            Err(error) => prop_assert!(error.line.is_some(), "{}", error),
        }
    }

    #[test]
    fn a_mutated_site_file_is_read_or_refused_with_a_line(
        text in mutated(&["etc/yarn-site.xml", "etc/resource-types.xml", "etc/workers.xml", "etc/core-site.xml"]),
    ) {
        let mut site = folder_site();
        let outcome = site.read(&Source::new("fixtures/config/etc/mutated.xml", text)).and_then(|()| site.node_size(&site.settings()?));
        site.findings(&Default::default());
        prop_assert!(outcome.as_ref().err().is_none_or(|error| error.line.is_some()), "{:?}", outcome);
    }

    #[test]
    fn mutated_profiles_are_refused_or_hold_a_default(text in mutated(&["etc/resource-profiles.json"])) {
        let settings = site(&[("yarn.resource-types", "scratch")]).settings().unwrap();
        if let Ok(profiles) = profiles::read(&Source::new("profiles.json", text), &settings) {
            prop_assert!(profiles.resolve(Some("default"), &Resources::ZERO).is_ok());
        }
    }
}

#[test]
fn a_stored_configuration_comes_back_whole_or_is_refused() {
    let mut site = Site::default();
    for name in ["etc/yarn-site.xml", "etc/resource-types.xml"] {
        site.read(&fixture(name)).unwrap();
    }
    let config = read(&fixture("etc/pools.xml"), &site.settings().unwrap(), Strictness::Hadoop).unwrap().config;
    let text = serde_json::to_string(&config).unwrap();
    let load = |text: &str| serde_json::from_str::<Config>(text).map_err(|error| error.to_string());
    assert_eq!(load(&text), Ok(config));
    assert!(load(&text.replacen("\"version\":1", "\"version\":2", 1)).unwrap_err().contains("version 2"));
    for key in ["settings", "resource_types", "increment", "queues", "weight", "kind"] {
        let misspelt = text.replacen(&format!("\"{key}\":"), "\"typo\":", 1);
        assert!(load(&misspelt).unwrap_err().contains("unknown field `typo`"), "{key}");
    }
}
