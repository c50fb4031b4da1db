//! Custom policies for the cases. Together they read all of a `Contender` that can change.

use crate::policy::{AppPolicy, Contender, Policy, Rank};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SamplePolicy {
    Shortest,
    Newest,
    LargestShare,
    Shipped(AppPolicy),
}

impl Policy for SamplePolicy {
    fn rank(&self, member: &Contender<'_>) -> Rank {
        let share = |index: usize| member.usage().get(index) as f64 / member.cluster().get(index) as f64;
        match self {
            Self::Shortest => Rank::new().then_amount((member.demand() - member.usage()).memory()),
            Self::Newest if member.is_queue() => Rank::new().then_amount(member.min_share().memory()),
            Self::Newest => Rank::new()
                .then_ratio(-(member.start_time() as f64))
                .then_amount(-i64::from(member.number().unwrap_or(0))),
            Self::LargestShare => Rank::new().then_ratio(-(share(0) + share(1)) * f64::from(member.weight())),
            Self::Shipped(policy) => policy.rank(member),
        }
    }

    fn orders_queues(&self) -> bool {
        !matches!(self, Self::Shipped(_))
    }
}
