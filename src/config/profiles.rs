//! Named container sizes (YARN-7292).

use std::collections::BTreeMap;

use super::Settings;
use crate::model::{Error, Resources};

/// Named container sizes. As in Hadoop, the client resolves a name and the scheduler sees a vector.
///
/// ```
/// use yarn_fair::config::{Profiles, Settings};
/// use yarn_fair::{Ask, Resources};
///
/// let profiles = Profiles::new(&Settings::default(), [("default".to_owned(), Resources::new(2_048, 2))])?;
/// let size = profiles.resolve(Some("default"), &Resources::new(4_096, 0))?;
/// assert_eq!(size, Resources::new(4_096, 2));
/// let ask = Ask::new(size);
/// # Ok::<(), yarn_fair::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profiles {
    sizes: BTreeMap<String, Resources>,
}

impl Profiles {
    /// The given profiles, with `minimum` and `maximum` taken from the allocation limits.
    ///
    /// # Errors
    /// [`Error::InvalidConfig`] if `default` is missing, a name is empty, `minimum` or `maximum`,
    /// or a size is negative or has a resource that is not declared.
    pub fn new(settings: &Settings, profiles: impl IntoIterator<Item = (String, Resources)>) -> Result<Self, Error> {
        let mut sizes: BTreeMap<String, Resources> = profiles.into_iter().collect();
        for (name, size) in &sizes {
            let fault = match name.as_str() {
                "" => "needs a name",
                "minimum" | "maximum" => "has a name that is kept for the allocation limit: rename it",
                _ if !settings.can_hold(size) => "has a negative, huge or undeclared resource",
                _ => continue,
            };
            return Err(Error::InvalidConfig(format!("resource profile {name:?} {fault}")));
        }
        if !sizes.contains_key("default") {
            return Err(Error::InvalidConfig("there is no resource profile \"default\": add one".to_owned()));
        }
        sizes.insert("minimum".to_owned(), settings.minimum_allocation());
        sizes.insert("maximum".to_owned(), settings.maximum_allocation());
        Ok(Self { sizes })
    }

    /// The named profile, with each component replaced where `overrides` is above zero.
    /// With no name the result is `overrides` alone, not the `default` profile.
    ///
    /// # Errors
    /// [`Error::UnknownProfile`].
    pub fn resolve(&self, name: Option<&str>, overrides: &Resources) -> Result<Resources, Error> {
        let Some(name) = name else { return Ok(overrides.clone()) };
        let profile = self.sizes.get(name).ok_or_else(|| Error::UnknownProfile(name.to_owned()))?;
        Ok(profile.zip(overrides, |base, wanted| if wanted > 0 { wanted } else { base }))
    }

    /// Every profile, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Resources)> {
        self.sizes.iter().map(|(name, size)| (name.as_str(), size))
    }
}
