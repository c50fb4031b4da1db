//! Custom policies for the cases. Together they read every field of a `Contender`.

use crate::policy::{Contender, Policy, Rank};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SamplePolicy {
    Shortest,
    Newest,
    LargestShare,
}

impl Policy for SamplePolicy {
    fn rank(&self, member: &Contender<'_>) -> Rank {
        let share = |index: usize| member.usage().get(index) as f64 / member.cluster().get(index) as f64;
        match self {
            Self::Shortest => Rank::new().then_amount((member.demand() - member.usage()).memory()),
            Self::Newest if member.is_queue() => Rank::new().then_amount(member.min_share().memory()),
            Self::Newest => Rank::new().then_ratio(-(member.start_time() as f64)),
            Self::LargestShare => Rank::new().then_ratio(-(share(0) + share(1)) * f64::from(member.weight())),
        }
    }
}
