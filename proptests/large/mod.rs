//! Properties at the sizes that the scheduler is meant for, where a tournament has 13 to 17 levels.
//!
//! The naive engine needs too long for a decision at these sizes to judge many of them. So [`plain`]
//! judges every decision of a simple cluster by sorted sets, and [`mixed`] turns every feature on and
//! calls in the naive engine at intervals.

mod mixed;
mod plain;
mod sorted_sets;

use proptest::prelude::{Strategy, any};

/// A case is a seed. Another seed is not a smaller case, so there is nothing to shrink.
fn seeds() -> impl Strategy<Value = u64> {
    any::<u64>().no_shrink()
}
