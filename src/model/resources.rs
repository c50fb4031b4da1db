//! Resource vectors.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Memory in MB, vcores, and any number of further resources.
///
/// Components are numbered as in [`Settings::resource_names`](crate::config::Settings::resource_names):
/// memory is 0 and vcores 1. One that was never set is zero. Sums wrap, as Java's do.
/// The serialised form is an array, `[memory, vcores, ...]`.
///
/// ```
/// use yarn_fair::Resources;
///
/// let with_gpu = Resources::new(2_048, 1).with(2, 1);
/// assert!(!with_gpu.fits_in(&Resources::new(65_536, 16)));
/// assert_eq!(with_gpu.to_string(), "2048 MB, 1 vcore, 1 of resource 2");
/// ```
#[derive(Default, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<i64>", into = "Vec<i64>")]
pub struct Resources {
    memory: i64,
    vcores: i64,
    /// Never ends in zero, so equal vectors are stored alike and most have nothing here.
    extra: SmallVec<[i64; 2]>,
}

impl Resources {
    /// The number of the memory component.
    pub const MEMORY: usize = 0;
    /// The number of the vcores component.
    pub const VCORES: usize = 1;
    /// The most components that a vector holds.
    pub const MAX_WIDTH: usize = 1_024;
    /// The most of one resource that a node or a container may have.
    pub const MAX_AMOUNT: i64 = 1 << 46;
    /// Nothing of anything.
    pub const ZERO: Self = Self::new(0, 0);

    /// Memory and vcores, and nothing else.
    #[inline]
    pub const fn new(memory_mb: i64, vcores: i64) -> Self {
        Self { memory: memory_mb, vcores, extra: SmallVec::new_const() }
    }

    /// This vector with one component replaced. An index of [`Self::MAX_WIDTH`] or more is stored
    /// as that number, which no configuration declares, so the scheduler refuses the vector.
    #[must_use]
    pub fn with(mut self, index: usize, amount: i64) -> Self {
        self.set(index, amount);
        self
    }

    /// Memory in MB.
    #[inline]
    pub fn memory(&self) -> i64 {
        self.memory
    }

    /// Virtual cores.
    #[inline]
    pub fn vcores(&self) -> i64 {
        self.vcores
    }

    /// One component by number.
    #[inline]
    pub fn get(&self, index: usize) -> i64 {
        match index {
            Self::MEMORY => self.memory,
            Self::VCORES => self.vcores,
            _ => self.extra.get(index - 2).copied().unwrap_or(0),
        }
    }

    /// The components up to the last that is not zero, and at least the first two.
    pub fn iter(&self) -> impl Iterator<Item = i64> + '_ {
        [self.memory, self.vcores].into_iter().chain(self.extra.iter().copied())
    }

    /// Whether every component is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.memory == 0 && self.vcores == 0 && self.is_plain()
    }

    /// Whether no component exceeds that of `room`.
    #[inline]
    pub fn fits_in(&self, room: &Self) -> bool {
        self.memory <= room.memory
            && self.vcores <= room.vcores
            && (self.is_plain() && room.is_plain() || self.extra_fits_in(room))
    }

    /// The smaller of each component.
    #[inline]
    #[must_use]
    pub fn min(&self, other: &Self) -> Self {
        self.zip(other, i64::min)
    }

    /// The larger of each component.
    #[inline]
    #[must_use]
    pub fn max(&self, other: &Self) -> Self {
        self.zip(other, i64::max)
    }

    /// `count` times this vector.
    #[inline]
    #[must_use]
    pub fn times(&self, count: u32) -> Self {
        self.map(|amount| amount.wrapping_mul(i64::from(count)))
    }

    /// What is left after `other`. As in Hadoop, only memory and vcores stop at zero.
    pub(crate) fn less(&self, other: &Self) -> Self {
        let mut left = self - other;
        (left.memory, left.vcores) = (left.memory.max(0), left.vcores.max(0));
        left
    }

    /// How many components [`Self::iter`] yields.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        2 + self.extra.len()
    }

    /// Whether a node or container can be of this size where there are so many kinds of resource.
    #[inline]
    pub(crate) fn is_valid(&self, resource_count: usize) -> bool {
        self.width() <= resource_count && self.iter().all(|amount| (0..=Self::MAX_AMOUNT).contains(&amount))
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, amount: i64) {
        match index.min(Self::MAX_WIDTH) {
            Self::MEMORY => self.memory = amount,
            Self::VCORES => self.vcores = amount,
            index => self.set_extra(index - 2, amount),
        }
    }

    fn set_extra(&mut self, index: usize, amount: i64) {
        self.extra.resize(self.extra.len().max(index + 1), 0);
        self.extra[index] = amount;
        self.trim();
    }

    /// Applies a function that maps zero to zero.
    #[inline]
    pub(crate) fn map(&self, apply: impl Fn(i64) -> i64) -> Self {
        self.zip(self, |amount, _| apply(amount))
    }

    /// Combines two vectors with a function that maps two zeros to zero.
    #[inline]
    pub(crate) fn zip(&self, other: &Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        let extra =
            if self.is_plain() && other.is_plain() { SmallVec::new_const() } else { self.zip_extra(other, &combine) };
        Self { memory: combine(self.memory, other.memory), vcores: combine(self.vcores, other.vcores), extra }
    }

    #[inline]
    fn combine(&mut self, other: &Self, combine: impl Fn(i64, i64) -> i64) {
        self.memory = combine(self.memory, other.memory);
        self.vcores = combine(self.vcores, other.vcores);
        if !other.is_plain() {
            self.extra = self.zip_extra(other, &combine);
        }
    }

    #[cold]
    fn zip_extra(&self, other: &Self, combine: &dyn Fn(i64, i64) -> i64) -> SmallVec<[i64; 2]> {
        let mut result = Self::ZERO;
        let width = self.width().max(other.width());
        result.extra.extend((2..width).map(|index| combine(self.get(index), other.get(index))));
        result.trim();
        result.extra
    }

    #[cold]
    fn extra_equals(&self, other: &Self) -> bool {
        self.extra == other.extra
    }

    #[cold]
    fn extra_fits_in(&self, room: &Self) -> bool {
        (2..self.width().max(room.width())).all(|index| self.get(index) <= room.get(index))
    }

    #[inline]
    fn is_plain(&self) -> bool {
        // An empty list is never on the heap. Saying so makes this one comparison.
        !self.extra.spilled() && self.extra.is_empty()
    }

    fn trim(&mut self) {
        while self.extra.last() == Some(&0) {
            self.extra.pop();
        }
        if self.extra.is_empty() {
            self.extra.shrink_to_fit();
        }
    }
}

// `Clone` and `PartialEq` are written out so that two-resource vectors never enter `SmallVec`'s loops.
impl Clone for Resources {
    #[inline]
    fn clone(&self) -> Self {
        self.map(|amount| amount)
    }
}

impl PartialEq for Resources {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.memory == other.memory
            && self.vcores == other.vcores
            && (self.is_plain() && other.is_plain() || self.extra_equals(other))
    }
}

impl std::hash::Hash for Resources {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.iter().for_each(|amount| state.write_i64(amount));
    }
}

impl AddAssign<&Resources> for Resources {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.combine(other, i64::wrapping_add);
    }
}

impl SubAssign<&Resources> for Resources {
    #[inline]
    fn sub_assign(&mut self, other: &Self) {
        self.combine(other, i64::wrapping_sub);
    }
}

impl Add for &Resources {
    type Output = Resources;

    #[inline]
    fn add(self, other: Self) -> Resources {
        self.zip(other, i64::wrapping_add)
    }
}

impl Sub for &Resources {
    type Output = Resources;

    #[inline]
    fn sub(self, other: Self) -> Resources {
        self.zip(other, i64::wrapping_sub)
    }
}

impl<'a> std::iter::Sum<&'a Resources> for Resources {
    fn sum<I: Iterator<Item = &'a Resources>>(parts: I) -> Self {
        parts.fold(Self::ZERO, |total, part| &total + part)
    }
}

impl FromIterator<i64> for Resources {
    fn from_iter<I: IntoIterator<Item = i64>>(amounts: I) -> Self {
        amounts.into_iter().enumerate().fold(Self::ZERO, |vector, (index, amount)| vector.with(index, amount))
    }
}

impl From<Vec<i64>> for Resources {
    fn from(amounts: Vec<i64>) -> Self {
        amounts.into_iter().collect()
    }
}

impl From<Resources> for Vec<i64> {
    fn from(resources: Resources) -> Self {
        resources.iter().collect()
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.iter().collect::<Vec<i64>>())
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.vcores == 1 { "" } else { "s" };
        write!(out, "{} MB, {} vcore{plural}", self.memory, self.vcores)?;
        for (index, amount) in self.iter().enumerate().skip(2).filter(|&(_, amount)| amount != 0) {
            write!(out, ", {amount} of resource {index}")?;
        }
        Ok(())
    }
}
