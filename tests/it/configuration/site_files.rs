//! Site files: variables, includes, final values and encodings.

use super::*;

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

#[test]
fn the_json_form_of_conf_is_a_site_file() {
    let mut site = Site::default();
    site.read(&fixture("conf.json")).unwrap();
    // What `/conf?name=KEY` gives. The first reply made this key final.
    site.read(&Source::new("one", r#"{"property": {"key": "yarn.scheduler.maximum-allocation-mb", "value": "1"}}"#))
        .unwrap();
    site.read(&Source::new("two", r#"{"property": {"key": "yarn.scheduler.maximum-allocation-vcores", "value": 9}}"#))
        .unwrap();
    let settings = site.settings().unwrap();
    assert_eq!((settings.maximum_allocation(), settings.assignment), (Resources::new(65_536, 9), Assignment::Dynamic));
    assert_eq!(settings.user_groups["zoë"], ["etl"]);
    assert_eq!(
        Vec::from_iter(site.findings(&Config::default()).iter().map(|finding| finding.code())),
        ["final_property"]
    );
}

#[test]
fn json_that_is_not_a_whole_reply_of_conf_is_refused_with_its_line() {
    let clean = fixture("conf.json").text().to_owned();
    for (text, start) in [
        (clean.replace("65536", "64g"), "conf:2: yarn.scheduler.maximum-allocation-mb is \"64g\""),
        (clean.replace("\"true\"", "[true]"), "conf:3: this value is a list"),
        (
            clean.replace("\"key\":\"site", "\"name\":\"site"),
            "conf:6: this is not a reply of /conf: missing field `key`",
        ),
        (clean[..150].to_owned(), "conf:3: this JSON is cut short"),
        (r#"{"apps": null}"#.to_owned(), "conf:1: this JSON has no \"properties\""),
    ] {
        let mut site = Site::default();
        let error = site.read(&Source::new("conf", text)).and_then(|()| site.settings()).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}
