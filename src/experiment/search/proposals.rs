//! The edits that the causes of a missed goal call for, each with how much it promises.
//!
//! The figures here only order what is tried and give it a first, generous value. Simulations decide.

use super::blame::{Blame, Loss};
use super::demand::{Demand, is_in};
use super::parameter::{Parameter, Setting};
use super::value::{Value, round, round_amount};
use crate::config::{Config, Limit, names};
use crate::experiment::Scope;
use crate::explain::Cause;
use crate::model::Resources;
use crate::queue::Limits;
use crate::sim::JobResult;

mod room;

/// Of the causes of one goal, so many get proposals.
const MOST_BLAMES: usize = 12;
/// A limit that costs this part of the time is lifted in the proposal that lifts all.
const NOTABLE_PART: f64 = 0.05;
/// A default is edited in place of one queue's value only when it holds several back.
const FOR_A_DEFAULT: f64 = 0.7;

pub(super) type Values = Vec<(Parameter, Value)>;

/// Values that are tried together.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    pub(super) values: Values,
    pub(super) promise: f64,
}

impl Proposal {
    pub(super) fn parameters(&self) -> Vec<Parameter> {
        self.values.iter().map(|(parameter, _)| parameter.clone()).collect()
    }
}

pub(super) struct Proposer<'a> {
    config: &'a Config,
    demand: Demand<'a>,
    cluster: Resources,
    proposals: Vec<Proposal>,
    /// The first choice for each notable limit.
    lifts: Values,
}

impl<'a> Proposer<'a> {
    pub(super) fn new(config: &'a Config, demand: Demand<'a>) -> Self {
        let cluster = demand.workload.nodes.iter().map(|node| &node.capacity).sum();
        Self { config, demand, cluster, proposals: Vec::new(), lifts: Vec::new() }
    }

    pub(super) fn add(&mut self, blames: &[Blame]) {
        for blame in blames.iter().take(MOST_BLAMES) {
            match &blame.loss {
                Loss::Waiting(cause, owner) => self.end_wait(blame, *cause, owner.as_deref().unwrap_or(&blame.leaf)),
                Loss::Kills => self.spare(blame),
                // Of the reasons for that, a maximum of none of a resource is the one that is tuned.
                Loss::Rejection => self.raise_maximum(blame, &blame.leaf),
            }
            if blame.has_stuck {
                self.hold_back_masters(blame);
            }
        }
    }

    pub(super) fn finish(mut self) -> Vec<Proposal> {
        let (lifts, most) = (std::mem::take(&mut self.lifts), self.proposals.iter().map(|each| each.promise));
        self.offer(most.fold(0.0, f64::max), lifts);
        self.proposals
    }

    /// The promises of one proposal for several causes add up.
    fn offer(&mut self, promise: f64, mut values: Values) {
        values.retain(|value| self.is_new(value));
        match self.proposals.iter_mut().find(|earlier| earlier.values == values) {
            Some(earlier) => earlier.promise += promise,
            None if values.is_empty() || promise <= 0.0 => {}
            None => self.proposals.push(Proposal { values, promise }),
        }
    }

    fn is_new(&self, (parameter, value): &(Parameter, Value)) -> bool {
        parameter.value_in(self.config).as_ref() != Some(value)
    }

    fn offer_one(&mut self, promise: f64, parameter: Parameter, value: Value) {
        self.offer(promise, vec![(parameter, value)]);
    }

    fn lift(&mut self, blame: &Blame, values: Values) {
        for value in values.iter().filter(|_| blame.part >= NOTABLE_PART) {
            if self.lifts.iter().all(|(parameter, _)| *parameter != value.0) {
                self.lifts.push(value.clone());
            }
        }
        self.offer(blame.part, values);
    }

    fn number(&self, parameter: &Parameter) -> Option<f64> {
        parameter.value_in(self.config)?.number()
    }

    /// `owner` is the queue or user that sets the limit.
    fn end_wait(&mut self, blame: &Blame, cause: Cause, owner: &str) {
        let (part, site) = (blame.part, |setting: Setting| setting.within(Scope::Site));
        match cause {
            Cause::QueueMaxApps | Cause::NotAdmitted => self.admit_more(blame, owner),
            Cause::UserMaxApps => self.admit_more_of_user(blame, owner),
            Cause::QueueMaxResources => self.raise_maximum(blame, owner),
            Cause::AmShare => self.allow_more_masters(blame),
            Cause::MastersFill => self.hold_back_masters(blame),
            Cause::DelayScheduling => {
                self.offer_one(part, site(Setting::NodeLocality), Value::Decimal(0.0));
                let both = [Setting::NodeLocality, Setting::RackLocality];
                self.lift(blame, both.map(|threshold| (site(threshold), Value::Decimal(0.0))).into());
            }
            Cause::DemandNotSeen => {
                if self.config.settings().update_interval > 500 {
                    self.lift(blame, vec![(site(Setting::UpdateInterval), Value::Whole(500))]);
                }
            }
            Cause::AwaitingHeartbeat => self.grant_faster(part),
            Cause::OthersAhead => {
                self.grant_faster(part);
                self.win_room(blame, part / 2.0, names::ROOT);
            }
            // No setting of the scheduler changes the nodes, or what a job asks for.
            Cause::NoNodes | Cause::NodeTooSmall | Cause::NoUsableNode | Cause::StrictLocality | Cause::Blacklist => {}
            _ => self.win_room(blame, part, names::ROOT),
        }
    }

    fn admit_more(&mut self, blame: &Blame, queue: &str) {
        let enough = |setting: Parameter, queue: &str| {
            let wanted = self.demand.jobs(is_in(queue));
            (self.number(&setting)? < wanted as f64).then_some((setting, Value::Whole(wanted)))
        };
        let of_queue = |queue: &str| enough(Setting::MaxRunningApps.of(queue), queue);
        let default = enough(Setting::MaxRunningApps.within(Scope::Defaults), names::ROOT);
        let (own, chain) = (of_queue(queue), names::ancestors(&blame.leaf).filter_map(of_queue).collect());
        let is_default = self.config.allocations().queues.get(queue).is_none_or(|own| own.max_running_apps.is_none());
        self.lift_in_chain(blame, own, default.filter(|_| is_default), chain);
    }

    /// A default binds the ancestors too, so it goes first. With it or without, their limits may bind next.
    fn lift_in_chain(
        &mut self,
        blame: &Blame,
        own: Option<(Parameter, Value)>,
        shared: Option<(Parameter, Value)>,
        chain: Values,
    ) {
        if shared.is_some() {
            self.offer(blame.part / 2.0, own.clone().into_iter().collect());
        }
        self.lift(blame, shared.or(own).into_iter().collect());
        self.offer(blame.part * 0.6, chain);
    }

    fn admit_more_of_user(&mut self, blame: &Blame, user: &str) {
        let jobs_of = |user: &str| self.demand.jobs(|job: &JobResult| job.user == user);
        let own = (Setting::UserMaxApps.within(Scope::User(user.to_owned())), Value::Whole(jobs_of(user)));
        if !self.config.allocations().user_max_apps.contains_key(user) {
            let enough = Value::Whole(self.demand.jobs(|_| true));
            self.offer_one(blame.part * FOR_A_DEFAULT, Setting::UserMaxApps.within(Scope::Defaults), enough);
        }
        self.lift(blame, vec![own]);
    }

    fn raise_maximum(&mut self, blame: &Blame, queue: &str) {
        let of_queue = |queue: &str| self.sized_to_demand(Setting::MaxResources.of(queue), queue);
        let declared = self.config.allocations().queues.get(queue);
        let for_children = names::parent(queue).map(|parent| (Setting::MaxChildResources.of(parent), parent));
        let shared =
            match for_children.filter(|(setting, _)| declared.is_none() && setting.value_in(self.config).is_some()) {
                Some((setting, parent)) => self.sized_to_demand(setting, parent),
                None if declared.is_some_and(|own| own.max_resources.is_some()) => None,
                None => self.sized_to_demand(Setting::MaxResources.within(Scope::Defaults), names::ROOT),
            };
        let (own, chain) = (of_queue(queue), names::ancestors(&blame.leaf).filter_map(of_queue).collect());
        self.lift_in_chain(blame, own, shared, chain);
        // The room under the maximum can also be won from those who hold it.
        self.win_room(blame, blame.part / 3.0, queue);
    }

    /// A maximum that holds all that the queue's jobs want, if it is above this one. A percentage stays one.
    fn sized_to_demand(&self, maximum: Parameter, queue: &str) -> Option<(Parameter, Value)> {
        let Value::Size(limit) = maximum.value_in(self.config)? else { return None };
        let count = self.config.settings().resource_count();
        let (now, wanted) =
            (limit.resolve(&self.cluster, count), self.demand.resources(is_in(queue)).min(&self.cluster));
        let is_short = |index: usize| wanted.get(index) > now.get(index);
        let part =
            |index: usize| (wanted.get(index) as f64 * 100.0 / self.cluster.get(index).max(1) as f64).ceil() / 100.0;
        let amount = |index: usize| round_amount(index, wanted.get(index) as f64).min(self.cluster.get(index));
        let raised = match &limit {
            Limit::Fractions(parts) if parts.len() <= 1 => {
                Limit::Fractions(vec![(0..count).map(part).fold(0.0, f64::max)])
            }
            Limit::Fractions(parts) => {
                let old = |index: usize| parts.get(index).or(parts.last()).copied().unwrap_or(1.0);
                Limit::Fractions(
                    (0..count).map(|index| if is_short(index) { part(index) } else { old(index) }).collect(),
                )
            }
            Limit::Amounts(_) => Limit::Amounts(
                (0..count).map(|index| if is_short(index) { amount(index) } else { now.get(index) }).collect(),
            ),
        };
        (0..count).any(is_short).then_some((maximum, Value::Size(raised)))
    }

    /// Too high a share lets masters fill the queue, so a middling one is tried too.
    fn allow_more_masters(&mut self, blame: &Blame) {
        let setting = Setting::MaxAmShare.of(&blame.leaf);
        let Some(share) = self.number(&setting).filter(|&share| share >= 0.0) else { return };
        let more = Value::Decimal(round((share * 4.0).clamp(0.5, 1.0)) as f32);
        if self.config.allocations().queues.get(&blame.leaf).is_none_or(|own| own.max_am_share.is_none()) {
            self.offer_one(blame.part * FOR_A_DEFAULT, Setting::MaxAmShare.within(Scope::Defaults), more.clone());
        }
        self.lift(blame, vec![(setting.clone(), more)]);
        self.offer_one(blame.part * 0.6, setting.clone(), Value::Decimal(0.8_f32.max(share as f32)));
        self.offer_one(blame.part * 0.5, setting, Value::Decimal(-1.0));
        // The share is a part of the fair share.
        self.win_room(blame, blame.part / 3.0, names::ROOT);
    }

    /// For masters that hold the room which their own tasks need.
    fn hold_back_masters(&mut self, blame: &Blame) {
        for setting in [Setting::MaxAmShare.of(&blame.leaf), Setting::MaxAmShare.within(Scope::Defaults)] {
            let share = self.number(&setting).filter(|&share| share >= 0.0).unwrap_or(1.0);
            let promise = blame.part * if setting.scope == Scope::Defaults { FOR_A_DEFAULT } else { 0.8 };
            self.offer_one(promise, setting, Value::Decimal(round(share / 2.0) as f32));
        }
        let running = Setting::MaxRunningApps.of(&blame.leaf);
        let now = self.number(&running).unwrap_or(f64::MAX).min(self.demand.jobs(is_in(&blame.leaf)) as f64);
        self.offer_one(blame.part / 2.0, running, Value::Whole((now as u64 / 4).max(1)));
    }

    fn grant_faster(&mut self, promise: f64) {
        let site = |setting: Setting, value| (setting.within(Scope::Site), value);
        let multiple = site(Setting::AssignMultiple, Value::Flag(true));
        self.offer(promise, vec![multiple.clone()]);
        // No limit at all would put a whole job on one node.
        let most = self.number(&Setting::MaxAssign.within(Scope::Site));
        let more = site(Setting::MaxAssign, Value::Whole(most.map_or(16, |most| most as u64 * 4)));
        self.offer(promise / 2.0, vec![multiple, site(Setting::DynamicMaxAssign, Value::Flag(false)), more]);
    }

    fn spare(&mut self, blame: &Blame) {
        let (part, leaf) = (blame.part, &blame.leaf);
        self.lift(blame, vec![(Setting::AllowPreemptionFrom.of(leaf), Value::Flag(false))]);
        for queue in names::ancestors(leaf).filter(|&queue| queue != names::ROOT) {
            self.offer_one(part * FOR_A_DEFAULT, Setting::AllowPreemptionFrom.of(queue), Value::Flag(false));
            self.scale_weight(part / 2.0, queue, 4.0);
        }
        let slower = Setting::WaitBeforeKill.within(Scope::Site);
        let wait = self.number(&slower).unwrap_or_default().clamp(15_000.0, 900_000.0);
        self.offer_one(part / 3.0, slower, Value::Whole(wait as u64 * 4));
        self.offer_one(part / 4.0, Setting::Preemption.within(Scope::Site), Value::Flag(false));
    }

    fn scale_weight(&mut self, promise: f64, queue: &str, factor: f64) {
        let weight = f64::from(Limits::of(self.config, queue).weight);
        let scaled = if weight > 0.0 { round(weight * factor) } else { f64::from(factor > 1.0) };
        self.offer_one(promise, Setting::Weight.of(queue), Value::Decimal(scaled as f32));
    }
}
