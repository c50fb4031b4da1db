//! What is accepted, and the finding or error for each mistake.

use super::*;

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
        ("omitted_vcores", "<queue name='a'><maxResources>memory-mb=4096</maxResources></queue>"),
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
        (
            "am_share_holds_no_master",
            "<queue name='a'><maxResources>4092 mb, 4 vcores</maxResources><maxAMShare>0.25</maxAMShare></queue>",
        ),
        ("", "<queue name='a'><maxResources>4093 mb, 4 vcores</maxResources><maxAMShare>0.25</maxAMShare></queue>"),
        ("max_holds_no_task", "<queue name='a'><maxResources>2047 mb, 4 vcores</maxResources></queue>"),
        ("", "<queue name='a'><maxResources>2048 mb, 2 vcores</maxResources><maxAMShare>-1</maxAMShare></queue>"),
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
        let of_cluster = if matches!(code, "surprising_value" | "omitted_vcores") {
            Vec::new()
        } else {
            loaded.cluster_findings(&nodes, &Resources::ZERO)
        };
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
    let expected = "pools.xml:2: <maxResources> is \"64 GB, 16 vcores\", but it has no amount in mb; write \"65536 mb, 16 vcores\", as Hadoop reads only whole mb and vcores";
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
