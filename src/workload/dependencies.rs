//! Which jobs must finish before which others are submitted.

use ahash::AHashMap;

use super::Job;

/// Why some job could never be submitted. `job` is its index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DependencyFault {
    /// It depends on a name that no job has.
    Unknown { job: usize, name: String },
    /// It depends on itself through these names, the first and last of which are its own.
    Cycle { job: usize, names: Vec<String> },
}

/// All the jobs of a name that some job depends on.
#[derive(Clone, Debug, Default)]
struct Prerequisite {
    unfinished: usize,
    dependents: Vec<usize>,
}

/// Jobs are known by their indexes. One that has no part in a dependency costs nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dependencies {
    prerequisites: Vec<Prerequisite>,
    /// By job, the prerequisite that it is one of.
    part_of: AHashMap<usize, usize>,
    /// By job, how many of its prerequisites are not met. None is zero.
    unmet: AHashMap<usize, usize>,
}

impl Dependencies {
    /// With no job finished.
    pub(crate) fn of(jobs: &[Job]) -> Result<Self, DependencyFault> {
        let (mut graph, mut by_name) = (Self::default(), AHashMap::<&str, usize>::new());
        for (index, job) in jobs.iter().enumerate() {
            for name in job.dependencies() {
                let prerequisite = *by_name.entry(name).or_insert(graph.prerequisites.len());
                graph.prerequisites.resize_with(by_name.len(), Prerequisite::default);
                graph.prerequisites[prerequisite].dependents.push(index);
                *graph.unmet.entry(index).or_default() += 1;
            }
        }
        if by_name.is_empty() {
            return Ok(graph);
        }
        for (index, job) in jobs.iter().enumerate() {
            if let Some(&prerequisite) = by_name.get(job.name.as_str()) {
                graph.prerequisites[prerequisite].unfinished += 1;
                graph.part_of.insert(index, prerequisite);
            }
        }
        for (index, job) in jobs.iter().enumerate() {
            let is_unknown = |name: &&String| graph.prerequisites[by_name[name.as_str()]].unfinished == 0;
            if let Some(name) = job.dependencies().iter().find(is_unknown) {
                return Err(DependencyFault::Unknown { job: index, name: name.clone() });
            }
        }
        let mut left = graph.clone();
        left.finish_all(jobs.len(), |_, _| {});
        if left.unmet.is_empty() { Ok(graph) } else { Err(left.cycle(jobs)) }
    }

    /// Whether a job that this one depends on has not finished.
    pub(crate) fn holds_back(&self, job: usize) -> bool {
        self.unmet.contains_key(&job)
    }

    /// The jobs that depend on this one directly.
    pub(crate) fn dependents(&self, job: usize) -> &[usize] {
        self.part_of.get(&job).map_or(&[], |&prerequisite| &self.prerequisites[prerequisite].dependents)
    }

    /// Returns the jobs that nothing holds back any longer.
    pub(crate) fn finish(&mut self, job: usize) -> Vec<usize> {
        let Some(&prerequisite) = self.part_of.get(&job) else { return Vec::new() };
        let Prerequisite { unfinished, dependents } = &mut self.prerequisites[prerequisite];
        *unfinished -= 1;
        if *unfinished > 0 {
            return Vec::new();
        }
        let mut freed = Vec::new();
        for &dependent in dependents.iter() {
            match self.unmet.remove(&dependent) {
                Some(count @ 2..) => self.unmet.extend([(dependent, count - 1)]),
                _ => freed.push(dependent),
            }
        }
        freed
    }

    /// Finishes every job that can be, and tells `on_freed` of each job that this frees, and of the job that freed it.
    pub(crate) fn finish_all(&mut self, jobs: usize, mut on_freed: impl FnMut(usize, usize)) {
        let mut ready: Vec<usize> = (0..jobs).rev().filter(|&job| !self.holds_back(job)).collect();
        while let Some(job) = ready.pop() {
            for freed in self.finish(job) {
                on_freed(freed, job);
                ready.push(freed);
            }
        }
    }

    /// After [`Self::finish_all`], each job that is held back depends on another such. So a walk along them meets itself.
    fn cycle(&self, jobs: &[Job]) -> DependencyFault {
        let held = || (0..jobs.len()).filter(|&job| self.holds_back(job));
        let by_name: AHashMap<&str, usize> = held().rev().map(|job| (jobs[job].name.as_str(), job)).collect();
        let (mut path, mut place_in_path) = (Vec::new(), AHashMap::new());
        let mut job = held().next().unwrap_or_default();
        while *place_in_path.entry(job).or_insert(path.len()) == path.len() {
            path.push(job);
            job = jobs[job].dependencies().iter().find_map(|name| by_name.get(name.as_str()).copied()).unwrap_or(job);
        }
        let names = path[place_in_path[&job]..].iter().chain([&job]).map(|&job| jobs[job].name.clone()).collect();
        DependencyFault::Cycle { job, names }
    }
}
