//! A resource vector at rest, for the records of which there are millions.

use super::Resources;

/// 16 bytes, where [`Resources`] takes 40. It allocates only for a size that no real container has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PackedResources {
    Plain { memory: u32, vcores: u32 },
    WithCustom { memory: u32, vcores: u16, custom: [u32; 2] },
    Large(Box<Resources>),
}

impl PackedResources {
    pub(crate) const ZERO: Self = Self::Plain { memory: 0, vcores: 0 };

    #[inline]
    pub(crate) fn new(size: &Resources) -> Self {
        match (size.memory().try_into(), size.vcores().try_into()) {
            (Ok(memory), Ok(vcores)) if size.width() == 2 => Self::Plain { memory, vcores },
            _ => Self::with_custom(size).unwrap_or_else(|| Self::Large(Box::new(size.clone()))),
        }
    }

    #[cold]
    fn with_custom(size: &Resources) -> Option<Self> {
        let (memory, vcores) = (size.memory().try_into().ok()?, size.vcores().try_into().ok()?);
        let custom = [size.get(2).try_into().ok()?, size.get(3).try_into().ok()?];
        (size.width() <= 4).then_some(Self::WithCustom { memory, vcores, custom })
    }

    #[inline]
    pub(crate) fn unpack(&self) -> Resources {
        match *self {
            Self::Plain { memory, vcores } => Resources::new(memory.into(), vcores.into()),
            Self::WithCustom { memory, vcores, custom } => {
                Resources::new(memory.into(), vcores.into()).with(2, custom[0].into()).with(3, custom[1].into())
            }
            Self::Large(ref size) => Resources::clone(size),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_comes_back_as_it_was() {
        let amounts = [0, 1, 1 << 16, 1 << 32, -1];
        for code in 0..5_usize.pow(5) {
            let size: Resources = (0..5).map(|index| amounts[code / 5_usize.pow(index) % 5]).collect();
            assert_eq!(PackedResources::new(&size).unpack(), size);
        }
        assert_eq!(size_of::<Option<PackedResources>>(), 16);
    }
}
