//! Writes logs as Hadoop 3 does, on a clock that is two hours ahead of UTC. Times are seconds after 10:00 there.

use std::ops::Range;

/// 2026-03-01 08:00 UTC.
pub const ORIGIN: u64 = 1_772_352_000_000;

#[derive(Clone, Default)]
pub struct Log {
    lines: Vec<(u64, String)>,
    capacity: u32,
    /// Each application's submission and queue.
    started: Vec<(u32, u64, String)>,
    attempt: u32,
}

pub fn id(app: u32) -> String {
    format!("application_1772300000000_{app:04}")
}

impl Log {
    pub fn line(&mut self, second: u64, message: impl Into<String>) -> &mut Self {
        self.lines.push((second, message.into()));
        self
    }

    pub fn text(&self) -> String {
        let mut lines = self.lines.clone();
        lines.sort_by_key(|&(second, _)| second);
        let show = |(second, message): (u64, String)| {
            format!(
                "2026-03-01 {}:{:02}:{:02},000 INFO {message}\n",
                10 + second / 3_600,
                second / 60 % 60,
                second % 60
            )
        };
        lines.into_iter().map(show).collect()
    }

    pub fn only(&self, is_kept: impl Fn(u64, &str) -> bool) -> String {
        let mut log = self.clone();
        log.lines.retain(|(second, message)| is_kept(*second, message));
        log.text()
    }

    pub fn node(&mut self, name: &str, memory: u32) -> &mut Self {
        self.capacity += memory;
        let capacity = self.capacity;
        self.line(0, format!("ResourceTrackerService: NodeManager from node n(cmPort: 8041 httpPort: 8042) registered with capability: <memory:{memory}, vCores:16>, assigned nodeId {name}"));
        self.line(0, format!("FairScheduler: Added node {name} cluster capacity: <memory:{capacity}, vCores:16>"))
    }

    /// Its master of 1024 MB is granted a second later, and registers after two more.
    pub fn start(&mut self, app: u32, second: u64, queue: &str) -> &mut Self {
        self.started.push((app, second, queue.to_owned()));
        self.line(second, format!("RMAppImpl: {} State change from NEW to NEW_SAVING on event = START", id(app)));
        self.audit(app, second, "Submit Application Request", "");
        self.line(second, format!("FairScheduler: Accepted application {} from user: ann, in queue: {queue}, currently num of applications: 1", id(app)));
        self.attempt(app, 1, second + 1)
    }

    /// The containers that follow are of this attempt.
    pub fn attempt(&mut self, app: u32, attempt: u32, second: u64) -> &mut Self {
        self.attempt = attempt;
        let (name, master) =
            (format!("{}_{attempt:06}", id(app).replace("application", "appattempt")), self.container(app, 1));
        self.grant(app, 1, 1_024, second);
        self.line(second, format!("RMAppAttemptImpl: Storing attempt: AppId: {} AttemptId: {name} MasterContainer: Container: [ContainerId: {master}, NodeId: n1:8041, Resource: <memory:1024, vCores:1>, Priority: 0, ]", id(app)));
        self.audit(app, second + 2, "Register App Master", &format!("\tAPPATTEMPTID={name}"));
        self.line(
            second + 2,
            format!("RMAppAttemptImpl: {name} State change from LAUNCHED to RUNNING on event = REGISTERED"),
        )
    }

    pub fn task(&mut self, app: u32, number: u32, memory: u32, held: Range<u64>) -> &mut Self {
        self.grant(app, number, memory, held.start).state(app, number, held.start + 1, "ACQUIRED to RUNNING");
        self.end(app, number, memory, held.end, "RUNNING to COMPLETED")
    }

    pub fn preempted(&mut self, app: u32, number: u32, memory: u32, held: Range<u64>) -> &mut Self {
        self.grant(app, number, memory, held.start).state(app, number, held.start + 1, "ACQUIRED to RUNNING");
        self.preempt(app, number, memory, held.end)
    }

    pub fn preempt(&mut self, app: u32, number: u32, memory: u32, second: u64) -> &mut Self {
        let (kind, container) = (if number == 1 { "AM" } else { "Non-AM" }, self.container(app, number));
        self.line(second, format!("RMAppAttemptMetrics: {kind} container preempted, current appAttemptId=appattempt_1772300000000_{app:04}_000001, containerId={container}, resource=<memory:{memory}, vCores:1>"));
        self.end(app, number, memory, second, "RUNNING to KILLED")
    }

    pub fn grant(&mut self, app: u32, number: u32, memory: u32, second: u64) -> &mut Self {
        self.state(app, number, second, "NEW to ALLOCATED").audited(
            app,
            number,
            memory,
            second,
            "AM Allocated Container",
        )
    }

    pub fn end(&mut self, app: u32, number: u32, memory: u32, second: u64, change: &str) -> &mut Self {
        self.state(app, number, second, change).audited(app, number, memory, second, "AM Released Container")
    }

    pub fn state(&mut self, app: u32, number: u32, second: u64, change: &str) -> &mut Self {
        self.line(
            second,
            format!("RMContainerImpl: {} Container Transitioned from {change}", self.container(app, number)),
        )
    }

    pub fn satisfied(&mut self, app: u32, second: u64) -> &mut Self {
        self.line(second, format!("AppSchedulingInfo: checking for deactivate of application :{}", id(app)))
    }

    /// Its master lingers for 6 s.
    pub fn finish(&mut self, app: u32, second: u64, kind: &str) -> &mut Self {
        let (_, started, queue) = self.started.iter().find(|(known, ..)| *known == app).unwrap().clone();
        let [started, finished] = [started, second].map(|second| ORIGIN + second * 1_000);
        self.line(
            second,
            format!("RMAppImpl: {} State change from RUNNING to FINAL_SAVING on event = ATTEMPT_UNREGISTERED", id(app)),
        );
        self.end(app, 1, 1_024, second + 6, "RUNNING to COMPLETED").audit(
            app,
            second + 6,
            "Application Finished - Succeeded",
            "",
        );
        self.line(second + 6, format!("RMAppManager$ApplicationSummary: appId={},name=job\\, {app},user=ann,queue={queue},state=FINISHED,trackingUrl=N/A,appMasterHost=n1,submitTime={started},startTime={started},launchTime={},finishTime={finished},finalStatus=SUCCEEDED,memorySeconds=100000,vcoreSeconds=70,preemptedMemorySeconds=0,preemptedVcoreSeconds=0,preemptedAMContainers=0,preemptedNonAMContainers=0,preemptedResources=<memory:0\\, vCores:0>,applicationType={kind}", id(app), started + 1_000))
    }

    fn container(&self, app: u32, number: u32) -> String {
        format!("container_e07_1772300000000_{app:04}_{:02}_{number:06}", self.attempt)
    }

    fn audited(&mut self, app: u32, number: u32, memory: u32, second: u64, operation: &str) -> &mut Self {
        let more = format!("\tCONTAINERID={}\tRESOURCE=<memory:{memory}, vCores:1>", self.container(app, number));
        self.audit(app, second, operation, &more)
    }

    fn audit(&mut self, app: u32, second: u64, operation: &str, more: &str) -> &mut Self {
        let queue = self.started.iter().find(|(known, ..)| *known == app).unwrap().2.clone();
        self.line(second, format!("RMAuditLogger: USER=ann\tOPERATION={operation}\tTARGET=SchedulerApp\tRESULT=SUCCESS\tAPPID={}{more}\tQUEUENAME={queue}", id(app)))
    }
}
