//! The mistakes that a leaf without a scheduler catches.

use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::queue::FSLeafQueue;
use yarn_fair::{Error, Resources};

#[test]
fn drf_without_a_cluster_is_an_error_once_it_decides_an_order() -> Result<(), Error> {
    let mut leaf = FSLeafQueue::new(PolicyName::Drf, &Settings::default());
    let (task, [older, newer]) = (Resources::new(1_024, 1), [leaf.add_app(1, 0)?, leaf.add_app(2, 1)?]);
    [older, newer].into_iter().try_for_each(|app| leaf.set_pending(app, task.clone(), 9))?;
    leaf.update_demand();
    assert_eq!(leaf.first_that_fits(&task), Err(Error::NoClusterSize));
    assert_eq!(leaf.fetch_apps_with_demand().count(), 2);
    [older, older, newer].into_iter().try_for_each(|app| leaf.allocate(app).map(drop))?;

    assert_eq!(leaf.fetch_apps_with_demand().next().map(|(id, _)| id), Some(newer));
    assert_eq!(leaf.allocate(newer), Err(Error::NoClusterSize));
    leaf.set_cluster(Resources::new(65_536, 64))?;
    assert_eq!((leaf.first_that_fits(&task)?, leaf.allocate(newer)?), (Some(newer), Some(task)));
    Ok(())
}

#[test]
fn a_weight_is_a_positive_number() -> Result<(), Error> {
    let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
    let app = leaf.add_app(1, 0)?;
    for weight in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(leaf.set_weight(app, weight), Err(Error::InvalidWeight(_))));
    }
    leaf.set_weight(app, 2.5)?;
    assert_eq!(leaf.attempt(app)?.weight(), 2.5);
    Ok(())
}
