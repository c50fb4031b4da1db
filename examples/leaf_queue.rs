//! `FSLeafQueue` alone: an order that is kept up to date, with no scheduler around it.

use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::queue::FSLeafQueue;
use yarn_fair::{Error, Resources};

/// Serves whoever is first, until nothing that is wanted fits. Each grant moves one entry.
fn fill(leaf: &mut FSLeafQueue, free: &mut Resources) -> Result<Vec<u32>, Error> {
    let mut served = Vec::new();
    while let Some(first) = leaf.first_that_fits(free)?
        && let Some(size) = leaf.allocate_within(first, free)?
    {
        *free -= &size;
        served.push(leaf.attempt(first)?.number());
    }
    Ok(served)
}

fn main() -> Result<(), Error> {
    let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
    let (large, small) = (leaf.add_app(1, 0)?, leaf.add_app(2, 0)?);
    let large_task = Resources::new(4_096, 1);
    leaf.set_pending(large, large_task.clone(), 2)?;
    leaf.set_pending(small, Resources::new(1_024, 1), 7)?;
    leaf.update_demand();

    // The least memory goes first, so four small containers go for each large one.
    let mut free = Resources::new(13_312, 16);
    let served = fill(&mut leaf, &mut free)?;
    assert_eq!(served, [1, 2, 2, 2, 2, 1, 2]);

    // The large application now holds least, but it wants no more.
    leaf.release(large, large_task.clone())?;
    free += &large_task;
    let later = fill(&mut leaf, &mut free)?;
    assert_eq!(later, [2, 2]);
    println!("applications were served in the order {served:?}, and after a release {later:?}");
    Ok(())
}
