//! Hadoop's ids of applications, attempts and containers.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ApplicationId {
    /// When the ResourceManager that accepted it became active.
    pub(super) cluster: u64,
    number: u32,
}

/// A container within its application. They sort in the order in which they were made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ContainerId {
    pub(super) attempt: u16,
    /// It rises at each restart of the ResourceManager, and numbers start anew.
    epoch: u16,
    number: u32,
}

impl fmt::Display for ApplicationId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "application_{}_{:04}", self.cluster, self.number)
    }
}

/// The parts of an id, each of which has a least number of digits. One with fewer was cut short.
struct Parts<'a>(&'a str);

impl Parts<'_> {
    fn next<T: std::str::FromStr>(&mut self, digits: usize) -> Option<T> {
        let rest = self.0.strip_prefix('_')?;
        let (number, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        number.parse().ok().filter(|_| number.len() >= digits)
    }

    fn application(&mut self) -> Option<ApplicationId> {
        Some(ApplicationId { cluster: self.next(1)?, number: self.next(4)? })
    }
}

/// Each of these reads the id at the start of a text.
pub(super) fn application(text: &str) -> Option<ApplicationId> {
    Parts(text.strip_prefix("application")?).application()
}

pub(super) fn attempt(text: &str) -> Option<(ApplicationId, u16)> {
    let mut parts = Parts(text.strip_prefix("appattempt")?);
    Some((parts.application()?, parts.next(6)?))
}

pub(super) fn container(text: &str) -> Option<(ApplicationId, ContainerId)> {
    let rest = text.strip_prefix("container")?;
    let (epoch, rest) = match rest.strip_prefix("_e") {
        Some(rest) => rest.split_at(rest.find('_')?),
        None => ("0", rest),
    };
    let mut parts = Parts(rest);
    let application = parts.application()?;
    let epoch = epoch.parse::<u64>().ok()? as u16;
    Some((application, ContainerId { attempt: parts.next(2)?, epoch, number: parts.next(6)? }))
}
