//! Amounts counted in containers, as MapReduce's `ResourceCalculatorUtils` does, but by every resource.

use crate::model::Resources;

/// For each resource that `size` needs, `amount` over it.
fn ratios(size: &Resources, amount: &Resources) -> impl Iterator<Item = f64> {
    let needed = size.iter().enumerate().filter(|&(_, each)| each > 0);
    needed.map(|(index, each)| amount.get(index) as f64 / each as f64)
}

pub(super) fn how_many_fit(size: &Resources, room: &Resources) -> u32 {
    ratios(size, room).fold(f64::INFINITY, f64::min) as u32
}

pub(super) fn how_many_cover(size: &Resources, amount: &Resources) -> u32 {
    ratios(size, amount).fold(0.0, f64::max).ceil() as u32
}
