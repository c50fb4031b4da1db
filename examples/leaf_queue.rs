//! `FSLeafQueue` alone: an order that is kept up to date, with no scheduler around it.

use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::queue::FSLeafQueue;
use yarn_fair::{Error, Resources};

fn main() -> Result<(), Error> {
    let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
    let (large, small) = (leaf.add_app(1, 0)?, leaf.add_app(2, 0)?);
    leaf.set_pending(large, Resources::new(4_096, 1), 2)?;
    leaf.set_pending(small, Resources::new(1_024, 1), 6)?;
    leaf.update_demand();

    // Serve whoever is first, until nobody wants more. Each grant moves one entry.
    let mut served = Vec::new();
    loop {
        let Some((first, app)) = leaf.fetch_apps_with_demand().next() else { break };
        served.push(app.number());
        leaf.allocate(first)?;
    }

    // The least memory goes first, so four small containers go for each large one.
    assert_eq!(served, [1, 2, 2, 2, 2, 1, 2, 2]);
    println!("applications were served in the order {served:?}");
    Ok(())
}
