//! A set of small numbers that finds its next member without visiting the absent ones.

const WORD: usize = u64::BITS as usize;

/// One bit per number, and above them one bit per word that is not empty.
#[derive(Clone, Debug)]
pub(super) struct Bits {
    words: Vec<u64>,
    busy_words: Vec<u64>,
}

impl Bits {
    /// An empty set for the numbers below `bound`.
    pub(super) fn new(bound: usize) -> Self {
        let words = bound.div_ceil(WORD);
        Self { words: vec![0; words], busy_words: vec![0; words.div_ceil(WORD)] }
    }

    #[inline]
    pub(super) fn contains(&self, number: usize) -> bool {
        self.words[number / WORD] >> (number % WORD) & 1 == 1
    }

    #[inline]
    pub(super) fn set(&mut self, number: usize, is_member: bool) {
        if self.contains(number) != is_member {
            let at = number / WORD;
            let before = self.words[at];
            self.words[at] ^= 1 << (number % WORD);
            if before == 0 || self.words[at] == 0 {
                self.busy_words[at / WORD] ^= 1 << (at % WORD);
            }
        }
    }

    /// The smallest member that is `start` or more.
    #[inline]
    pub(super) fn first_from(&self, start: usize) -> Option<usize> {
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

    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::Bits;

    #[test]
    fn finds_what_an_ordered_set_finds() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for bound in [1, 63, 64, 65, 4_096, 4_097, 20_000] {
            let (mut bits, mut model) = (Bits::new(bound), BTreeSet::new());
            for _ in 0..2_000 {
                let number = random.random_range(0..bound);
                assert_eq!(bits.first_from(number + 1), model.range(number + 1..).next().copied());
                match model.range(number..).next().copied().filter(|_| random.random_bool(0.7)) {
                    Some(member) => (bits.set(member, false), model.remove(&member)),
                    None => (bits.set(number, true), model.insert(number)),
                };
                assert_eq!(bits.first_from(0), model.first().copied());
            }
        }
    }
}
