//! Resource profiles.

use super::*;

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
