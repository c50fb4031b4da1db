//! The results as Markdown.

use crate::cases::{Case, SIZES};
use crate::{LARGEST_SLOW, Results, Subject};

const BEGIN: &str = "<!-- The benchmark writes from here -->\n";
const END: &str = "<!-- to here. -->\n";

/// The page with `tables` between its markers.
pub fn insert_into(page: &str, tables: &str) -> String {
    let (before, after) = (page.split(BEGIN).next().unwrap_or(""), page.split_once(END).map_or("", |(_, after)| after));
    format!("{before}{BEGIN}{tables}{END}{after}")
}

pub fn markdown(results: &Results) -> String {
    let collector = results.collector.map_or_else(String::new, |collector| format!(" Hadoop ran with {collector}."));
    format!(
        "\n### Against Hadoop\n\nTime for one step.{collector}\n\n{}\n### Against Hadoop, on a full cluster\n\nTime in the scheduler for each container granted.\n\n{}\n### As the queue grows\n\nTime for one step of the indexed engine.\n\n{}\n### Other measures\n\n{}\n",
        against_hadoop(results),
        busy_runs(results),
        by_size(results),
        others(results)
    )
}

fn table(header: &[String], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rule = format!("|---|{}\n", "--:|".repeat(header.len() - 1));
    line(header) + &rule + &rows.map(|row| line(&row)).collect::<String>()
}

fn against_hadoop(results: &Results) -> String {
    let header = ["Case", "Applications", "Hadoop", "Hadoop ÷ indexed", "Naive ÷ indexed"];
    let states = Case::ALL
        .into_iter()
        .flat_map(|case| SIZES.into_iter().filter(|&apps| apps <= LARGEST_SLOW).map(move |apps| (case, apps)));
    let rows = states.filter_map(|((case, name), apps)| {
        let [hadoop, naive, indexed] = [Subject::Hadoop, Subject::Naive, Subject::IndexedBesideHadoop]
            .map(|subject| results.cost(case, apps, subject));
        let (hadoop, naive, indexed) = (hadoop?, naive?, indexed?);
        let figures = [time(hadoop), ratio(hadoop / indexed), ratio(naive / indexed)];
        Some([format!("`{name}`"), grouped(apps as u64)].into_iter().chain(figures).collect())
    });
    table(&header.map(str::to_owned), rows)
}

fn busy_runs(results: &Results) -> String {
    let header = ["Run", "Nodes", "Containers", "Reservations", "Preempted", "Hadoop", "Indexed", "Hadoop ÷ indexed"];
    let rows = results.busy.iter().map(|run| {
        let counts = [run.nodes as u64, run.containers, run.reservations, run.kills].map(grouped);
        let times = [run.hadoop, run.indexed].map(|total| time(total / run.containers as f64));
        [format!("`{}`", run.name)]
            .into_iter()
            .chain(counts)
            .chain(times)
            .chain([ratio(run.hadoop / run.indexed)])
            .collect()
    });
    table(&header.map(str::to_owned), rows)
}

fn by_size(results: &Results) -> String {
    let header = ["Case".to_owned()]
        .into_iter()
        .chain(SIZES.map(|apps| grouped(apps as u64)))
        .chain(["1,000,000 ÷ 1,000".to_owned()]);
    let indexed = Case::ALL.map(|(case, name)| (case, Subject::Indexed, format!("`{name}`")));
    let rows = indexed.into_iter().chain([(Case::Fair, Subject::Floor, "the floor".to_owned())]).map(
        |(case, subject, label)| {
            let costs = SIZES.map(|apps| results.cost(case, apps, subject));
            let growth = results
                .cost(case, 1_000_000, subject)
                .zip(results.cost(case, 1_000, subject))
                .map(|(large, small)| ratio(large / small));
            [label]
                .into_iter()
                .chain(costs.map(|cost| cost.map(time)).into_iter().chain([growth]).map(Option::unwrap_or_default))
                .collect()
        },
    );
    table(&header.collect::<Vec<String>>(), rows)
}

fn others(results: &Results) -> String {
    let fair = |apps: usize, subject: Subject| results.cost(Case::Fair, apps, subject);
    let mut rows = Vec::new();
    for apps in [10_000, 1_000_000] {
        let costs = fair(apps, Subject::Indexed).zip(fair(apps, Subject::Floor));
        rows.extend(costs.map(|(ours, floor)| {
            vec![format!("`fair` ÷ the floor, at {}", grouped(apps as u64)), ratio(ours / floor)]
        }));
    }
    rows.extend(results.memory.map(|bytes| {
        vec!["Heap for each application, in `fair` at 1,000,000".to_owned(), format!("{bytes:.0} bytes")]
    }));
    for day in &results.days {
        let [nodes, jobs, containers] = [u64::from(day.nodes), day.jobs, day.containers].map(grouped);
        let each = day.seconds * 1e9 / day.containers as f64;
        let in_cycles =
            fair(1_000, Subject::Indexed).map(|cycle| format!(", {} a `fair` cycle at 1,000", ratio(each / cycle)));
        rows.push(vec![
            format!("`simulate` of {jobs} jobs and {containers} containers on {nodes} nodes"),
            format!("{:.1} s: {} a container{}", day.seconds, time(each), in_cycles.unwrap_or_default()),
        ]);
    }
    table(&["Measure".to_owned(), "Result".to_owned()], rows.into_iter())
}

impl Results {
    pub fn cost(&self, case: Case, apps: usize, subject: Subject) -> Option<f64> {
        self.costs.get(&(case, apps, subject)).copied()
    }
}

/// To three figures.
pub fn time(nanoseconds: f64) -> String {
    let (amount, unit) = match nanoseconds {
        ..999.5 => (nanoseconds, "ns"),
        ..999_500.0 => (nanoseconds / 1e3, "µs"),
        _ => (nanoseconds / 1e6, "ms"),
    };
    let decimals = usize::from(amount < 99.95) + usize::from(amount < 9.995);
    format!("{} {unit}", format!("{amount:.decimals$}").trim_end_matches(".00").trim_end_matches(".0"))
}

/// To two figures.
fn ratio(ratio: f64) -> String {
    let rounded: f64 = format!("{ratio:.1e}").parse().unwrap();
    if rounded < 10.0 { format!("{rounded:.1}×") } else { format!("{}×", grouped(rounded as u64)) }
}

pub fn grouped(number: u64) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1_000), number % 1_000) }
}
