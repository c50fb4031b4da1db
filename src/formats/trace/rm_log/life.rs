//! An application's life as its log shows it, with the gaps filled.

use super::application::{Application, Container};
use super::lines::End;
use super::sizes::Sizes;
use super::span::Span;
use crate::formats::trace::TraceOptions;
use crate::model::{Millis, Resources};

/// A request that fits is granted within this time: a heartbeat of its master, and a few of the nodes.
pub(super) const PROMPT: Millis = 3_000;
/// A master that has unregistered is killed after `yarn.am.liveness-monitor.expiry-interval-ms`, 10 minutes by default.
const LONGEST_LINGER: Millis = 15 * 60_000;

/// One container, from its grant to its end.
#[derive(Clone, Debug)]
pub(super) struct Held {
    pub(super) attempt: u16,
    pub(super) size: Resources,
    /// Its reservation, or else its grant. It was wanted by then.
    pub(super) first_sign: Millis,
    pub(super) granted: Millis,
    /// From the grant until its node reported it running.
    pub(super) launch: Option<Millis>,
    pub(super) ended: Millis,
    /// Whether it was taken away while its application still had a use for it.
    pub(super) is_lost: bool,
}

/// What had to be made up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gaps {
    pub(super) start: bool,
    pub(super) grants_or_ends: bool,
    pub(super) sizes: bool,
    /// How its containers ended, which the audit log does not say.
    pub(super) causes: bool,
}

/// Times are on the cluster's clock.
pub(super) struct Life<'a> {
    pub(super) application: &'a Application,
    pub(super) submitted: Millis,
    pub(super) finished: Option<Millis>,
    /// Its finish, or when the log loses sight of it.
    pub(super) end: Millis,
    /// In the order of the attempts.
    pub(super) masters: Vec<Held>,
    /// The other containers that were used, in the order of their grants.
    pub(super) tasks: Vec<Held>,
    /// When the first of them was granted, used or not.
    pub(super) first_grant: Option<Millis>,
    /// Whether any outlived its attempt.
    pub(super) keeps_containers: bool,
    pub(super) gaps: Gaps,
}

impl<'a> Life<'a> {
    /// `earliest` is the submission of the application before it, or the start of the log.
    pub(super) fn of(
        application: &'a Application,
        earliest: Millis,
        span: &Span,
        sizes: &Sizes,
        options: &TraceOptions,
    ) -> Self {
        let summary = application.summary.as_ref();
        let [started, finished] =
            [summary.map(|summary| summary.started), summary.and_then(|summary| summary.finished)]
                .map(|time| span.local(time?));
        let first_grant = application.containers.iter().filter_map(|container| container.granted.get()).min();
        let submitted = match (application.submission(), started) {
            (Some(logged), Some(started)) if started.abs_diff(logged) < 1_000 => Some(started),
            // One that waited through a restart is accepted again.
            (_, Some(started)) if started < span.start && application.submitted.get().is_none() => None,
            (logged, started) => logged.or(started),
        };
        let gaps = Gaps { start: submitted.is_none(), ..Gaps::default() };
        let submitted = submitted.unwrap_or_else(|| {
            // With a summary, it is known to have begun before the log. So it did if no other is before it.
            let in_hole = earliest.max(span.sight_before(first_grant.unwrap_or(application.last_seen)));
            if started.is_some() || earliest == span.start { span.start } else { in_hole }
        });
        let submitted = submitted.min(first_grant.unwrap_or(Millis::MAX));
        // The audit log has a finish only after the lingering. A larger gap is a change of the clock.
        let logged = application.finished.get();
        let finished = finished.filter(|&time| logged.is_none_or(|logged| logged.abs_diff(time) < LONGEST_LINGER));
        let finished = finished.or(logged).map(|time| time.max(submitted));
        let end = finished.unwrap_or_else(|| span.sight_after(application.last_seen).max(submitted));

        let mut life = Self {
            application,
            submitted,
            finished,
            end,
            masters: Vec::new(),
            tasks: Vec::new(),
            first_grant: None,
            keeps_containers: false,
            gaps,
        };
        let mut attempts =
            application.containers.chunk_by(|left, right| left.id.attempt == right.id.attempt).peekable();
        while let Some(containers) = attempts.next() {
            let next =
                attempts.peek().and_then(|next| next.iter().filter_map(|container| container.granted.get()).min());
            life.add_attempt(containers, next, span, sizes, options);
        }
        life.tasks.sort_by_key(|task| task.granted);
        life.fill_sizes(options);
        life
    }

    pub(super) fn application_type(&self) -> &'a str {
        self.application.summary.as_ref().map_or("", |summary| &summary.application_type)
    }

    /// `next` is when the attempt after it began.
    fn add_attempt(
        &mut self,
        containers: &[Container],
        next: Option<Millis>,
        span: &Span,
        sizes: &Sizes,
        options: &TraceOptions,
    ) {
        let master = self.master_among(containers);
        let master_end = master.and_then(|master| containers[master].ended.get());
        if next.is_none() && self.finished.is_none() {
            self.end = master_end.unwrap_or(self.end).max(self.submitted);
        }
        let attempt_end = next.map_or(self.end, |next| master_end.unwrap_or(next).min(next));
        let holds =
            containers.iter().filter_map(|container| container.ended.get()?.checked_sub(container.granted.get()?));
        let usual_hold = median(holds.collect());
        for (index, container) in containers.iter().enumerate().filter(|(_, container)| !container.is_opportunistic) {
            let is_master = Some(index) == master;
            let (granted, ended) = (container.granted.get(), container.ended.get());
            self.gaps.causes |= ended.is_some() && container.end == End::Unknown;
            self.gaps.grants_or_ends |=
                (granted.is_none() && !self.gaps.start) || (ended.is_none() && self.finished.is_some() && !is_master);
            let guess =
                ended.zip(usual_hold).filter(|_| !self.gaps.start).map(|(ended, hold)| ended.saturating_sub(hold));
            let running = container.running.get().filter(|_| !self.gaps.start || granted.is_some());
            let start =
                granted.or(running).or(guess).unwrap_or(span.sight_before(ended.unwrap_or(0))).max(self.submitted);
            // With no end in a log that has the finish, the line was lost. Otherwise it ran on.
            let guess =
                usual_hold.filter(|_| self.finished.is_some() && next.is_none() && !is_master).map(|hold| start + hold);
            let end = ended.or(guess).unwrap_or(attempt_end);
            // `keepContainersAcrossApplicationAttempts`.
            let is_kept = next.is_some_and(|next| end > next + PROMPT);
            self.keeps_containers |= is_kept && !is_master;
            let is_lost = match container.end {
                End::Completed | End::Released => false,
                End::Preempted => true,
                End::Killed => (next.is_some() && !is_kept) || end < self.end,
                End::Unknown => next.is_some() && !is_kept && end >= attempt_end,
            };
            let held = Held {
                attempt: container.id.attempt,
                size: container.size.map_or(Resources::ZERO, |size| sizes.resources(size, options.config.settings())),
                first_sign: container.reserved.get().unwrap_or(start).clamp(self.submitted, start),
                granted: start,
                launch: running.zip(granted).and_then(|(running, granted)| running.checked_sub(granted)),
                ended: if is_master { end } else { end.min(self.end) }.max(start),
                is_lost,
            };
            if is_master {
                self.masters.push(held);
                continue;
            }
            self.first_grant = Some(self.first_grant.unwrap_or(start).min(start));
            // A master that has not yet heard of a grant asks for it again, and gives back the surplus.
            let is_surplus = container.end == End::Released && granted.is_some() && running.is_none();
            self.tasks.extend((!is_surplus).then_some(held));
        }
    }

    fn master_among(&self, containers: &[Container]) -> Option<usize> {
        let places = 0..containers.len();
        if let Some(master) = places.clone().find(|&place| containers[place].is_master) {
            return Some(master);
        }
        let registered = self.application.registered(containers.first()?.id.attempt);
        if registered.is_none() && self.gaps.start {
            // It began before the log, where only its end can show it.
            return places
                .into_iter()
                .find(|&place| containers[place].ended.get() >= self.finished.or(Some(Millis::MAX)));
        }
        // An unmanaged master registers before any grant.
        let first = places.min_by_key(|&place| containers[place].granted.get())?;
        registered.is_none_or(|registered| containers[first].granted.get() <= Some(registered)).then_some(first)
    }

    /// After 2.7, only the audit log has the size of a task.
    fn fill_sizes(&mut self, options: &TraceOptions) {
        for master in self.masters.iter_mut().filter(|master| master.size.is_zero()) {
            (master.size, self.gaps.sizes) = (options.master.clone(), true);
        }
        if self.tasks.iter().all(|task| !task.size.is_zero()) {
            return;
        }
        let mut known = self.tasks.iter().map(|task| &task.size).filter(|size| !size.is_zero());
        let size = known.next().cloned().unwrap_or_else(|| {
            self.gaps.sizes = true;
            self.mean_size(options).unwrap_or_else(|| options.container.clone())
        });
        self.tasks.iter_mut().filter(|task| task.size.is_zero()).for_each(|task| task.size = size.clone());
    }

    /// The legal size that comes nearest to the totals in its summary.
    fn mean_size(&self, options: &TraceOptions) -> Option<Resources> {
        let (memory, vcores) = self.application.summary.as_ref().filter(|_| !self.gaps.start)?.totals?;
        let seconds = |held: &Held| (held.ended - held.granted) as f64 / 1e3;
        let all: f64 = self.tasks.iter().map(seconds).sum();
        let settings = options.config.settings();
        let mean = |total: i64, index: usize| {
            let masters: f64 = self.masters.iter().map(|master| seconds(master) * master.size.get(index) as f64).sum();
            let step = settings.resource_types.get(index).map_or(1, |resource| resource.increment.max(1)) as f64;
            (((total as f64 - masters) / all / step).round().max(1.0) * step) as i64
        };
        (all > 0.0).then(|| {
            Resources::new(mean(memory, Resources::MEMORY), mean(vcores, Resources::VCORES))
                .min(&settings.maximum_allocation())
        })
    }
}

pub(super) fn median(mut times: Vec<Millis>) -> Option<Millis> {
    let middle = times.len().checked_sub(1)? / 2;
    Some(*times.select_nth_unstable(middle).1)
}
