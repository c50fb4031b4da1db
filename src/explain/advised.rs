//! In a simulation, a reason offers only the changes that were seen to help in a whole run.

use super::change::Setting;
use super::result::{Explanation, Reason};
use crate::config::{Config, Preemption, names};
use crate::queue::Limits;
use crate::scheduler::cause::Cause;

/// Edits that help, as the configuration that they give.
#[derive(Clone, Debug)]
pub(crate) struct Advised {
    pub(crate) config: Config,
    /// All of them in words, since one alone may not help.
    pub(crate) remedy: String,
}

impl Explanation {
    /// `config` is that of the scenario. A remedy that is no setting, such as a larger node, stays.
    pub(super) fn keep_advised(&mut self, config: &Config, advised: Option<&Advised>) {
        for reason in self.reasons_mut().filter(|reason| reason.asks_for_a_setting()) {
            match advised.filter(|advised| reason.is_changed_between(config, &advised.config)) {
                Some(Advised { config, remedy }) => {
                    let change = reason.change.as_ref();
                    let change = change.and_then(|change| {
                        Some(change.to(value_in(config, &change.target, &change.setting)?, config.settings()))
                    });
                    reason.advise(change, remedy.clone());
                }
                None => reason.withdraw_change(),
            }
        }
    }
}

impl Reason {
    fn asks_for_a_setting(&self) -> bool {
        let cause = self.cause();
        self.change.is_some()
            || cause.is_of_preemption()
            || matches!(cause, Cause::DelayScheduling | Cause::MastersFill)
    }

    /// Whether the setting that it asks for differs.
    fn is_changed_between(&self, before: &Config, after: &Config) -> bool {
        let differs =
            |target: &str, setting: &Setting| value_in(before, target, setting) != value_in(after, target, setting);
        let [old, new] = [before, after].map(Config::settings);
        let threshold = |preemption: &Option<Preemption>| preemption.as_ref().map(|on| on.utilization_threshold);
        match (&self.change, self.cause()) {
            (Some(change), _) => differs(&change.target, &change.setting),
            (None, Cause::DelayScheduling) => old.locality_delay != new.locality_delay,
            // The masters may be those of any queue.
            (None, Cause::MastersFill) => {
                let declared = after.allocations().queues.keys().map(String::as_str);
                let limits = [Setting::MaxAmShare(0.0), Setting::MaxRunningApps(0)];
                declared.chain([names::ROOT]).any(|queue| limits.iter().any(|limit| differs(queue, limit)))
            }
            (None, Cause::PreemptionOff | Cause::PreemptionUtilization) => {
                threshold(&old.preemption) != threshold(&new.preemption)
            }
            (None, _) => false,
        }
    }
}

/// The value in force of the same setting, wherever it comes from.
fn value_in(config: &Config, target: &str, setting: &Setting) -> Option<Setting> {
    let limits = || Limits::of(config, target);
    Some(match setting {
        Setting::MaxAmShare(_) => Setting::MaxAmShare(limits().master_share.unwrap_or(-1.0)),
        Setting::MaxResources(_) => Setting::MaxResources(limits().maximum),
        Setting::MaxRunningApps(_) => Setting::MaxRunningApps(limits().running_apps?),
        Setting::UserMaxRunningApps(_) => Setting::UserMaxRunningApps(config.allocations().max_apps_of_user(target)?),
        Setting::FairSharePreemptionTimeout(_) => Setting::FairSharePreemptionTimeout(limits().fair_share_timeout?),
        Setting::MinSharePreemptionTimeout(_) => Setting::MinSharePreemptionTimeout(limits().min_share_timeout?),
        Setting::FairSharePreemptionThreshold(_) => {
            Setting::FairSharePreemptionThreshold(limits().fair_share_threshold)
        }
    })
}
