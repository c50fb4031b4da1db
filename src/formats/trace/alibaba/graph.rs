//! The stages of one job, from the names of its tasks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::task::Task;
use crate::formats::trace::tally::Tally;

/// The tasks that have one number, which is nearly always one task.
pub(super) struct Vertex<'a> {
    pub(super) tasks: &'a [Task],
    /// The indexes of earlier vertices.
    pub(super) parents: Vec<usize>,
}

/// The vertices with parents before their children, or `None` if they form a cycle.
/// The order of the rows decides nothing.
pub(super) fn in_order<'a>(tasks: &'a mut Vec<Task>, tally: &mut Tally) -> Option<Vec<Vertex<'a>>> {
    let latest_first = |task: &Task| Reverse(task.run.as_ref().map(|run| (run.end, run.start, run.instances)));
    tasks.sort_by_cached_key(|task| (task.number(), task.name.clone(), latest_first(task)));
    let listed = tasks.len();
    tasks.dedup_by(|later, first| later.name == first.name);
    tally.add("rows left out, as they repeat a task of their job", listed - tasks.len());
    let cut = tasks.iter().filter(|task| task.is_cut()).count();
    tally.add("tasks whose last parents are not known, as their names are cut off at 50 characters", cut);

    let is_same = |left: &Task, right: &Task| left.number().is_some() && left.number() == right.number();
    let groups: Vec<&[Task]> = tasks.chunk_by(is_same).collect();
    let numbers: Vec<Option<u32>> = groups.iter().map(|group| group[0].number()).collect();
    let mut parents_of = |group: &&[Task]| {
        let mut named: Vec<u32> = group.iter().flat_map(Task::parents).collect();
        named.sort_unstable();
        named.dedup();
        let found: Vec<usize> = named.iter().filter_map(|&number| numbers.binary_search(&Some(number)).ok()).collect();
        tally.add("dependencies left out, as their task is not in the file", named.len() - found.len());
        found
    };
    let parents: Vec<Vec<usize>> = groups.iter().map(&mut parents_of).collect();

    let order = topological_order(&parents)?;
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &group)| places[group] = place);
    let vertex = |group: usize| Vertex {
        tasks: groups[group],
        parents: parents[group].iter().map(|&parent| places[parent]).collect(),
    };
    Some(order.into_iter().map(vertex).collect())
}

/// Kahn's algorithm, with the lowest index first.
fn topological_order(parents: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut children = vec![Vec::new(); parents.len()];
    for (child, parents) in parents.iter().enumerate() {
        parents.iter().for_each(|&parent| children[parent].push(child));
    }
    let mut unplaced: Vec<usize> = parents.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..parents.len()).filter(|&index| unplaced[index] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(parents.len());
    while let Some(Reverse(next)) = ready.pop() {
        order.push(next);
        for &child in &children[next] {
            unplaced[child] -= 1;
            ready.extend((unplaced[child] == 0).then_some(Reverse(child)));
        }
    }
    (order.len() == parents.len()).then_some(order)
}
