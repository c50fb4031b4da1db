//! Mutated and stored configurations.

use super::*;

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
            let of_cluster = loaded.cluster_findings(&[NodeSpec::new("n", Resources::new(8_192, 8))], &Resources::ZERO);
            for finding in loaded.findings.iter().chain(&of_cluster).filter(|each| !each.replacements().is_empty()) {
                let mended = finding.mend(&Source::new("pools.xml", &text));
                let refusal = mended.map(|mended| lenient(mended.text()).err().map(|error| error.cause));
                prop_assert!(refusal.is_some_and(|cause| cause.is_none_or(|cause| !cause.contains("well-formed"))), "{}", finding);
            }
        }
        match read(&Source::new("pools.xml", text), &Settings::default(), Strictness::Hadoop) {
            Ok(strictly) => prop_assert_eq!(strictly.config, leniently.unwrap().config),
            Err(error) => prop_assert!(error.line.is_some(), "{}", error),
        }
    }

    #[test]
    fn an_older_release_reads_a_mutated_allocation_file_or_refuses_it_with_a_line(
        text in mutated(&["etc/pools.xml", "older-cluster.xml", "mistakes.xml"]),
        release in prop::sample::select(&["2.6", "2.10", "3.1", "3.2", "3.3"][..]),
    ) {
        let mut settings = Settings::default();
        settings.release = release.parse().unwrap();
        match read(&Source::new("pools.xml", text), &settings, Strictness::Lenient) {
            Ok(loaded) => drop(loaded.cluster_findings(&[NodeSpec::new("n", Resources::new(8_192, 8))], &Resources::ZERO)),
            Err(error) => prop_assert!(error.line.is_some(), "{}", error),
        }
    }

    #[test]
    fn a_mutated_site_file_is_read_or_refused_with_a_line(
        text in mutated(&["etc/yarn-site.xml", "etc/resource-types.xml", "etc/workers.xml", "etc/core-site.xml", "conf.json"]),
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
