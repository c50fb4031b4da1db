//! The sizes in a log, each of which is kept once.

use std::num::NonZeroU16;

use indexmap::IndexSet;

use crate::config::Settings;
use crate::formats::number::AMOUNT;
use crate::formats::rest::Amounts;
use crate::model::Resources;

/// A place in [`Sizes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SizeId(NonZeroU16);

#[derive(Clone, Debug, Default)]
pub(super) struct Sizes {
    texts: IndexSet<Box<str>, ahash::RandomState>,
    amounts: Vec<Amounts>,
}

impl Sizes {
    /// `None` if the text is no size, or if there are far more sizes than any cluster has.
    pub(super) fn id(&mut self, text: &str) -> Option<SizeId> {
        let index = self.texts.get_index_of(text).unwrap_or(self.texts.len());
        let id = SizeId(NonZeroU16::new(u16::try_from(index + 1).ok()?)?);
        if index == self.texts.len() {
            self.amounts.push(parse(text).filter(|size| size.memory_mb >= 0 && size.vcores >= 0)?);
            self.texts.insert(text.into());
        }
        Some(id)
    }

    pub(super) fn resources(&self, id: SizeId, settings: &Settings) -> Resources {
        self.amounts[usize::from(id.0.get()) - 1].resources(settings).max(&Resources::ZERO)
    }

    /// The custom resources that these settings do not declare.
    pub(super) fn undeclared<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = &'a str> {
        let names = self.amounts.iter().flat_map(|size| &size.custom).map(|(name, _)| name.as_str());
        names.filter(|name| settings.resource_index(name).is_none())
    }
}

/// Reads `Resource.toString` without its brackets, such as `memory:2048, vCores:1, yarn.io/gpu: 2`.
pub(super) fn parse(text: &str) -> Option<Amounts> {
    let mut size = Amounts::default();
    for part in text.split(',').take(Resources::MAX_WIDTH) {
        let (name, amount) = part.rsplit_once(':')?;
        // A custom resource is followed by its unit, which is the ResourceManager's own.
        let amount = amount.trim().trim_end_matches(char::is_alphabetic).parse::<i64>().ok()?;
        // What is free on a node that has shrunk is negative.
        if !AMOUNT.contains(&amount.checked_abs()?) {
            return None;
        }
        match name.trim() {
            "memory" => size.memory_mb = amount,
            "vCores" => size.vcores = amount,
            name => size.custom.extend((amount != 0).then(|| (name.to_owned(), amount))),
        }
    }
    Some(size)
}
