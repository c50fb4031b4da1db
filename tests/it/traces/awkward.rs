//! Files that mislead a reader that guesses.

use yarn_fair::formats::{TraceFormat, read_cluster};

use super::*;

fn awkward(name: &str) -> String {
    fixture(&format!("awkward/{name}"))
}

fn duration(text: &str) -> u64 {
    read(text).jobs[0].stages[0].tasks[0].duration
}

#[test]
fn only_columns_of_numbers_show_the_decimal_mark() {
    assert_eq!(duration(&awkward("address.csv")), 2_500);
    for cell in ["\"1,2\"", "1.234.567"] {
        for column in ["remark", "job", "queue", "user"] {
            assert_eq!(duration(&format!("{column},count,duration_s\n{cell},1,2.500\n")), 2_500, "{column} {cell}");
        }
    }
    assert_eq!(duration("job;submit_s;duration_s\n1.1;0,5;2.500\n"), 2_500_000);
    assert_refused("job;duration_s;version\na;2,500;1.1\n", "trace:2: duration_s is \"2,500\"; that mark may");
    assert_refused("job;duration_s\na;1.5\nb;1,5\nc;2,500\n", "trace:4: duration_s is \"2,500\"; that mark may");
    assert_eq!(read("1,5\t2.500\t0\t1\t0\t0\t192.168.100.101\n").jobs[0].submit, 2_500);
}

#[test]
fn a_last_row_that_is_cut_short_is_pointed_out() {
    let cut = awkward("cut.csv");
    assert_refused(&cut, "trace:3: the last row has 5 of the header's 7 cells and no line end, so the file looks cut");
    // One sign alone is also how people type.
    for text in [&format!("{cut}\n"), "job,count,vcores\na,1\nb,1", "job,count,remark\na,1,x\nb,1"] {
        assert!(has_note(&read(text).notes, "may be cut short"), "{text}");
    }
    for text in ["job,count,vcores\na,1\nb,1\n", "job,count,vcores\na,1\nb,1,2", "job,count,vcores\r\na,1,2\r\nb,1,"] {
        assert!(!has_note(&read(text).notes, "cut short"), "{text}");
    }
}

#[test]
fn a_few_megabytes_were_probably_meant_as_gigabytes() {
    let sls = r#"{"job.start.ms": 0, "job.tasks": [{"duration.ms": 1, "container.memory-mb": 4}]}"#;
    for text in [&awkward("gb.csv"), "job,am_memory_mb\na,4\n", sls] {
        assert!(has_note(&read(text).notes, "4 MB, which was probably meant as 4 GB"), "{text}");
    }
    assert_eq!(outline(&read(&awkward("gb.csv")).jobs[0]), [[(4, 4, 2, 100_000)]]);
    assert!(!has_note(&read("job,memory_mb\na,256\n").notes, "GB"));

    let mut settings = Settings::default();
    (settings.resource_types[0].minimum, settings.resource_types[0].increment) = (1, 1);
    let fine = Config::new(settings, Allocations::default()).unwrap();
    assert!(read_with(&awkward("gb.csv"), &TraceOptions::new(&fine)).unwrap().notes.is_empty());
}

#[test]
fn an_ordinary_heading_is_only_ignored() {
    assert_eq!(duration(&awkward("state.csv")), 10_000);
    let headings = "state status country county counter account amount queue_time user_agent submitter job_type \
                    memo profit profiler relay scores use sure priority_class max_vcores nm_memory_mb";
    for heading in headings.split(' ') {
        let notes = read(&format!("duration_s,delay_s,{heading}\n10,0,x\n")).notes;
        assert_eq!(notes, [format!("columns ignored, as neither known nor declared resources: {heading}")]);
    }
}

#[test]
fn one_of_our_headings_mistyped_or_in_another_unit_is_refused() {
    for (heading, meant) in [
        ("submit_time_ms", "submit_s"),
        ("Memory (GiB)", "memory_mb"),
        ("job_id", "job"),
        ("cuont", "count"),
        ("vcore", "vcores"),
        ("staage", "stage"),
        ("priorety", "priority"),
    ] {
        let start = format!("trace:1: a column's heading is {heading:?}; if it means {meant},");
        assert_refused(&format!("duration_s,delay_s,{heading}\n10,0,1\n"), &start);
    }
}

#[test]
fn another_word_for_a_missing_column_gets_a_hint() {
    let notes = read(&awkward("start.csv")).notes;
    assert!(has_note(&notes, "rename \"start\" to submit_s") && !has_note(&notes, "stage"), "{notes:?}");
    assert!(!has_note(&read("job,submit_s,start\na,0,5\n").notes, "rename"));
}

#[test]
fn another_tool_s_table_is_told_which_columns_to_rename() {
    for delimiter in [",", ";", "\t"] {
        assert_eq!(
            refusal(&awkward("tasks.csv").replace(',', delimiter)),
            "trace:1: a column's heading is \"submit_time\"; if it means submit_s, name it so and use that unit; \
             if not, remove it. Likewise rename \"duration\" to duration_s, \"memory\" to memory_mb, \
             \"job_id\" to job, \"cpu\" to vcores, \"instances_num\" to count"
        );
    }
    assert_refused("arrival,runtime\n1,2\n", "trace:1: a column's heading is \"arrival\"; if it means submit_s");
    let swim = format!("job_id\tsubmit_time\tgap\tin\tbetween\tout\n{}", fixture("swim.tsv"));
    assert_eq!(TraceFormat::detect(&Source::new("trace", swim)), Ok(TraceFormat::Swim));
}

#[test]
fn a_row_is_a_total_only_if_it_adds_up() {
    let names = |text: &str| read(text).jobs.into_iter().map(|job| job.name).collect::<Vec<_>>();
    assert_eq!(names(&awkward("sum.csv")), ["load", "sum"]);
    assert_eq!(names("job,submit_s\na,5\nb,10\nsum,15\n"), ["a", "b", "sum"]);
    let rows = "job;count;duration_s;cost\na;1;0,5;3\nb;2;1.000;4\n";
    assert_refused(&format!("{rows}Sum:;3;1.000,5;n/a\n"), "trace:4: this row looks like a total");
    assert!(has_note(&read(&format!("{rows}Total;4;7;7\n")).notes, "only adds up other rows: Total"));
    assert_refused(
        "a\t1\t1\t5\t0\t0\nb\t2\t1\t5\t0\t0\nTotal\t3\t2\t10\t0\t0\n",
        "trace:3: this row looks like a total",
    );
}

#[test]
fn a_file_that_is_not_read_is_named_in_any_role() {
    let config = Config::default();
    let mut as_apps = TraceOptions::new(&config);
    as_apps.format = Some(TraceFormat::Apps);
    let list = awkward("list.txt");
    for (text, what, remedy) in [
        (
            &format!("Total jobs:0\n{:>23}\t{:>20}\t{:>10}\n", "JobId", "JobName", "State") as &str,
            "`mapred job -list`",
            "/ws/v1/cluster/apps",
        ),
        (list.as_str(), "`yarn application -list`", "/ws/v1/cluster/apps"),
        (list.split_once('\n').unwrap().1, "`yarn application -list`", "/ws/v1/cluster/apps"),
        (&format!("INFO client.RMProxy: Connecting\n{list}"), "`yarn application -list`", "/ws/v1/cluster/apps"),
        ("Total Nodes:1\n         Node-Id\t     Node-State\n", "`yarn node -list`", "/ws/v1/cluster/nodes"),
        (&awkward("standby.json"), "a standby ResourceManager", "curl -L"),
        ("HTTP/1.1 200 OK\r\n\r\n{\"apps\": null}", "HTTP headers", "without -i"),
        ("<allocations>\n</allocations>", "an allocation file", "--allocations"),
    ] {
        let as_nodes = read_cluster(&Source::new("nodes", text), config.settings(), &Resources::ZERO).unwrap_err();
        let as_trace = read_with(text, &TraceOptions::new(&config)).unwrap_err();
        for error in [as_trace, as_nodes, read_with(text, &as_apps).unwrap_err()] {
            assert!(error.cause.contains(what) && error.remedy.contains(remedy), "{error}");
        }
    }
    let workbook = Source::from_bytes("jobs.xlsx", b"PK\x03\x04\x14\0".to_vec()).unwrap_err();
    assert!(workbook.cause.contains("workbook") && workbook.remedy.contains("CSV"), "{workbook}");
    assert_eq!(Source::from_bytes("jobs", b"PAR1,job".to_vec()).unwrap().text(), "PAR1,job");
}

#[test]
fn zeros_after_gzip_data_are_padding() {
    let mut bytes = std::fs::read("fixtures/traces/awkward/pad.gz").unwrap();
    assert_eq!(Source::from_bytes("pad", bytes.clone()).unwrap().text(), "job,count,duration_s\na,1,5\nb,1,5\n");
    bytes.push(1);
    assert!(Source::from_bytes("pad", bytes).unwrap_err().cause.starts_with("bad gzip data"));
}
