//! Custom policies for the cases. Between them they read all that a policy may.

use crate::policy::{Contender, Policy, Rank};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sample {
    ShortestFirst,
    NewestFirst,
    LargestShareFirst,
}

impl Policy for Sample {
    fn rank(&self, member: &Contender<'_>) -> Rank {
        let share = |index: usize| member.usage().get(index) as f64 / member.cluster().get(index) as f64;
        match self {
            Self::ShortestFirst => Rank::new().then_amount((member.demand() - member.usage()).memory()),
            Self::NewestFirst if member.is_queue() => Rank::new().then_amount(member.min_share().memory()),
            Self::NewestFirst => Rank::new().then_ratio(-(member.start_time() as f64)),
            Self::LargestShareFirst => Rank::new().then_ratio(-(share(0) + share(1)) * f64::from(member.weight())),
        }
    }
}
