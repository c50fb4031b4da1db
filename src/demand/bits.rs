//! A set of small numbers that finds its next member without visiting the absent ones.

use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// One bit per number, and above them one bit per word that is not empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bits {
    words: Vec<u64>,
    busy_words: Vec<u64>,
}

impl Bits {
    #[inline]
    fn contains(&self, number: usize) -> bool {
        self.words.get(number / WORD).is_some_and(|word| word >> (number % WORD) & 1 == 1)
    }

    #[inline]
    pub(crate) fn set(&mut self, number: usize, is_member: bool) {
        if self.contains(number) != is_member {
            let at = number / WORD;
            if at >= self.words.len() {
                self.grow_to_hold(at);
            }
            let before = self.words[at];
            self.words[at] ^= 1 << (number % WORD);
            if before == 0 || self.words[at] == 0 {
                self.busy_words[at / WORD] ^= 1 << (at % WORD);
            }
        }
    }

    #[cold]
    fn grow_to_hold(&mut self, word: usize) {
        self.words.resize(word + 1, 0);
        self.busy_words.resize(word / WORD + 1, 0);
    }

    /// The members that are `start` or more, and then the others, each in rising order.
    #[inline]
    pub(crate) fn round_from(&self, start: usize) -> impl Iterator<Item = usize> {
        let within = move |mut numbers: Range<usize>| {
            std::iter::from_fn(move || {
                let member = self.first_from(numbers.start).filter(|member| numbers.contains(member))?;
                numbers.start = member + 1;
                Some(member)
            })
        };
        within(start..usize::MAX).chain(within(0..start))
    }

    /// The smallest member that is `start` or more.
    #[inline]
    pub(crate) fn first_from(&self, start: usize) -> Option<usize> {
        first_in_word(&self.words, start).or_else(|| {
            let mut word = start / WORD + 1;
            while word < self.words.len() {
                if let Some(busy) = first_in_word(&self.busy_words, word) {
                    return first_in_word(&self.words, busy * WORD);
                }
                word = (word / WORD + 1) * WORD;
            }
            None
        })
    }
}

/// The first set bit from `start` to the end of the word that holds it.
#[inline]
fn first_in_word(words: &[u64], start: usize) -> Option<usize> {
    let rest = words.get(start / WORD)? >> (start % WORD);
    (rest != 0).then(|| start + rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Bits;

    #[test]
    fn finds_what_an_ordered_set_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for bound in [1, 63, 64, 65, 4_096, 4_097, 20_000] {
            let (mut bits, mut model) = (Bits::default(), BTreeSet::new());
            for _ in 0..2_000 {
                let number = random.usize(..bound);
                assert_eq!(bits.first_from(number + 1), model.range(number + 1..).next().copied());
                match model.range(number..).next().copied().filter(|_| random.f32() < 0.7) {
                    Some(member) => (bits.set(member, false), model.remove(&member)),
                    None => (bits.set(number, true), model.insert(number)),
                };
                assert_eq!(bits.first_from(0), model.first().copied());
            }
            assert!(bits.round_from(bound / 2).eq(model.range(bound / 2..).chain(model.range(..bound / 2)).copied()));
        }
    }
}
