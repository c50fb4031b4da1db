//! What a search may not touch.

use super::parameter::{Parameter, Setting};
use crate::config::{Config, names};
use crate::experiment::Scope;
use crate::experiment::goal::matches;
use crate::formats::InputError;
use crate::formats::finding::nearest;
use crate::scenario::ScenarioError;

const FORM: &str = "write a queue, user:NAME, a setting or site, or one of the first two and a setting, such as \
                    'root.prod weight'; * stands for any text";

/// Some settings of some owners.
#[derive(Clone, Debug)]
struct Pin {
    /// With none it holds for every owner.
    owners: Option<Vec<Scope>>,
    settings: Vec<Setting>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::experiment) struct Pins(Vec<Pin>);

impl Pins {
    /// `known` has every queue and user that is declared or has a job.
    pub(in crate::experiment) fn read(texts: &[String], known: &[Scope]) -> Result<Self, ScenarioError> {
        let read = |text: &String| {
            Pin::read(text.trim(), known).ok_or_else(|| {
                let queues =
                    known.iter().filter_map(|scope| if let Scope::Queue(name) = scope { Some(&**name) } else { None });
                let words: Vec<&str> =
                    Setting::ALL.iter().flat_map(|setting| setting.names()).copied().chain(queues).collect();
                let unknown = text.split_whitespace().filter(|word| !words.contains(word));
                let likely = unknown.filter_map(|word| nearest(word, words.iter().copied())).next();
                let remedy = likely.map_or(FORM.to_owned(), |likely| format!("perhaps {likely} is meant"));
                let cause = "this names no queue, user or setting that could be tuned";
                InputError::new(format!("--pin {text:?}"), cause, remedy)
            })
        };
        Ok(Self(texts.iter().map(read).collect::<Result<_, _>>()?))
    }

    /// Whether an edit of this would change a value that is pinned.
    pub(super) fn forbid(&self, parameter: &Parameter, config: &Config) -> bool {
        let setting = parameter.setting;
        let is_pinned = |pin: &&Pin| {
            pin.settings.contains(&setting)
                || setting == Setting::MaxChildResources && pin.settings.contains(&Setting::MaxResources)
        };
        self.0.iter().filter(is_pinned).any(|pin| {
            pin.owners.as_ref().is_none_or(|owners| owners.iter().any(|owner| reaches(parameter, owner, config)))
        })
    }
}

impl Pin {
    fn read(text: &str, known: &[Scope]) -> Option<Self> {
        let settings = |pattern: &str| {
            let is_named = |setting: &Setting| {
                let mut names =
                    setting.names().iter().flat_map(|name| [name, name.trim_start_matches("yarn.scheduler.fair.")]);
                names.any(|name| matches(if pattern == "site" { "yarn.*" } else { pattern }, name))
            };
            Some(Setting::ALL.iter().copied().filter(is_named).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        let owners = |pattern: &str| {
            let is_named = |scope: &&Scope| match (scope, pattern.strip_prefix("user:")) {
                (Scope::User(user), Some(pattern)) => matches(pattern, user),
                (Scope::Queue(queue), None) => {
                    names::ancestors(queue).any(|name| matches(&names::qualified(pattern), name))
                }
                _ => false,
            };
            Some(known.iter().filter(is_named).cloned().collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        let both = || {
            let (owner, setting) = text.rsplit_once(char::is_whitespace)?;
            let (owners, settings) = (owners(owner.trim())?, settings(setting)?);
            let is_theirs = |setting: &Setting| match owners[0] {
                Scope::User(_) => *setting == Setting::UserMaxApps,
                _ => !setting.names()[0].starts_with("yarn."),
            };
            settings.iter().any(is_theirs).then(|| Self { owners: Some(owners.clone()), settings })
        };
        (settings(text).map(|settings| Self { owners: None, settings }))
            .or_else(|| Some(Self { owners: Some(owners(text)?), settings: Setting::ALL.into() }))
            .or_else(both)
    }
}

/// Whether the owner's value is this parameter's, or comes from it.
fn reaches(parameter: &Parameter, owner: &Scope, config: &Config) -> bool {
    let allocations = config.allocations();
    match (&parameter.scope, owner) {
        (scope, owner) if scope == owner => true,
        (Scope::Defaults, Scope::User(user)) => {
            parameter.setting == Setting::UserMaxApps && !allocations.user_max_apps.contains_key(user)
        }
        (Scope::Defaults, Scope::Queue(queue)) => {
            let own = allocations.queues.get(queue).cloned().unwrap_or_default();
            match parameter.setting {
                Setting::MaxResources => own.max_resources.is_none(),
                Setting::MaxRunningApps => own.max_running_apps.is_none(),
                Setting::MaxAmShare => own.max_am_share.is_none() && !own.is_parent,
                Setting::FairShareTimeout => own.fair_share_preemption_timeout.is_none(),
                _ => false,
            }
        }
        (Scope::Queue(edited), Scope::Queue(queue)) => match parameter.setting {
            Setting::MaxChildResources => {
                names::parent(queue) == Some(edited) && !allocations.queues.contains_key(queue)
            }
            Setting::AllowPreemptionFrom
            | Setting::FairShareTimeout
            | Setting::MinShareTimeout
            | Setting::FairShareThreshold => names::ancestors(queue).any(|name| name == edited),
            _ => false,
        },
        _ => false,
    }
}
