//! The reports in a real browser: `cargo test --test it report::browser -- --ignored`.

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::{EVIL, Folder};

fn texts(browser: &mut Chromium, selector: &str) -> Value {
    browser.evaluate(&format!("[...document.querySelectorAll({selector:?})].map((element) => element.textContent)"))
}

fn search(browser: &mut Chromium, words: &str) {
    browser.evaluate("document.querySelector('#search').select(); document.querySelector('#search').focus()");
    browser.call("Input.insertText", json!({"text": words}));
}

fn open_first_attempt(browser: &mut Chromium) {
    browser.evaluate("document.querySelector('#table tbody a').click()");
    browser.wait_for("document.querySelector('#attempt').checkVisibility()");
}

/// The page that a command writes, on a phone's screen.
fn phone_with(folder: &Folder, command: &str) -> Chromium {
    assert!(folder.try_run(&format!("{command} --out out")).0 < 2);
    let mut browser = Chromium::start();
    browser.resize(390, 844);
    browser.open(&folder.report("out"));
    browser
}

fn go_back(browser: &mut Chromium) {
    browser.wait_for("document.querySelector('#attempt').checkVisibility()");
    browser.evaluate("history.back()");
    browser.wait_for("document.activeElement.matches('#table a')");
}

/// Where an edge of an element is on the screen.
fn edge(browser: &mut Chromium, selector: &str, side: &str) -> f64 {
    browser.evaluate(&format!("document.querySelector({selector:?}).getBoundingClientRect().{side}")).as_f64().unwrap()
}

fn focused(browser: &mut Chromium) -> Value {
    browser.evaluate("document.activeElement.textContent")
}

#[test]
#[ignore = "needs chromium on PATH"]
fn back_returns_to_the_same_row_and_link() {
    let folder = Folder::new();
    let mut browser = phone_with(&folder, "simulate --demo --budget 0");
    let (names, link) = (texts(&mut browser, "#table a"), "#table tr:nth-child(20) a");
    let title = browser.evaluate("document.title");
    browser.click("nav a[href='#cluster']");
    browser.wait_for("location.hash === '#cluster'");
    browser.evaluate(&format!("document.querySelector({link:?}).scrollIntoView({{block: 'center'}})"));
    let top = edge(&mut browser, link, "top");
    browser.click(link);
    browser.wait_for(&format!("document.title.startsWith({} + ' · ')", names[19]));
    go_back(&mut browser);
    assert_eq!((edge(&mut browser, link, "top"), browser.evaluate("document.title")), (top, title));

    for next in [20, 21] {
        browser.press("Tab", 9);
        assert_eq!(focused(&mut browser), names[next]);
        browser.press("Enter", 13);
        go_back(&mut browser);
    }
    browser.press("Enter", 13);
    browser.wait_for("document.querySelector('#attempt').checkVisibility()");
    browser.click("#attempt nav a");
    browser.wait_for(&format!("document.activeElement.textContent === {}", names[21]));

    browser.evaluate("document.querySelector('#next').focus()");
    (0..13).for_each(|_| browser.press("Enter", 13));
    assert_eq!([texts(&mut browser, "#range"), focused(&mut browser)], [json!(["276 to 278 of 278"]), json!("Next")]);

    browser.evaluate("location.hash = '#job-999'");
    browser.wait_for("document.querySelector('#attempt h1').textContent === 'This report has no job 999'");
    assert_eq!(browser.complaints, [] as [Value; 0]);
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_address_keeps_the_filters_and_the_controls_agree_with_the_table() {
    let folder = Folder::new();
    let mut browser = phone_with(&folder, "simulate --demo --budget 0");
    search(&mut browser, "maxAMShare");
    browser.evaluate(
        "const queue = document.querySelector('[aria-label=Queue]');
         queue.value = 'root.adhoc';
         queue.dispatchEvent(new Event('change'));
         document.querySelector('#table th button').click();
         document.querySelector('#next').click()",
    );
    let state = |browser: &mut Chromium| {
        let controls = browser.evaluate("[...document.querySelectorAll('input, select')].map((each) => each.value)");
        [browser.evaluate("location.search"), controls, texts(browser, "#range"), texts(browser, "#table a")]
    };
    let before = state(&mut browser);
    assert_eq!(before[0], "?filter=maxAMShare&queue=root.adhoc&sort=job&page=2");
    assert_eq!(before[1], json!(["maxAMShare", "", "root.adhoc", ""]));
    assert!(before[2][0].as_str().unwrap().starts_with("26 to 50 of 1"), "{before:?}");
    browser.reload();
    assert_eq!(state(&mut browser), before);
    folder.write("report.html", "<link rel=icon href=data:,>Another page");
    browser.open(&folder.report("."));
    browser.return_to_last_page();
    assert_eq!(state(&mut browser), before);

    browser.evaluate("location.hash = '#jobs'");
    search(&mut browser, "etl");
    browser.evaluate("history.back()");
    browser.wait_for("document.querySelector('#search').value === 'maxAMShare'");
    assert_eq!(state(&mut browser), before);
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_filter_works_in_a_frame_as_a_notebook_has_it() {
    let folder = Folder::new();
    let mut browser = phone_with(&folder, "simulate --demo --budget 0");
    let page = json!(std::fs::read_to_string(folder.report("out")).unwrap());
    folder.write("report.html", "<link rel=icon href=data:,><iframe></iframe>");
    browser.open(&folder.report(""));
    browser.evaluate(&format!("document.querySelector('iframe').srcdoc = {page}"));
    let range = "frames[0].document.querySelector('#range')?.textContent";
    browser.wait_for(&format!("{range} === '1 to 25 of 278'"));
    browser.evaluate("frames[0].document.querySelector('#search').focus()");
    browser.call("Input.insertText", json!({"text": "CRON reports-1"}));
    assert_eq!(browser.evaluate(range), "1 to 11 of 11");
    assert_eq!(browser.complaints, [] as [Value; 0]);
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_filter_knows_real_names_and_the_names_of_limits() {
    let folder = Folder::new();
    folder.write_cluster_and_logs(1);
    for (command, words, range) in [
        ("simulate --trace apps.json --nodes 2", "nightly REVENUE", "1 to 1 of 1"),
        ("explain --apps apps.json --nodes 2", "nightly REVENUE", "1 to 1 of 1"),
        ("explain --demo --budget 0 --at 6284103ms", "maxAMShare", "1 to 19 of 19"),
        ("explain --demo --budget 0 --at 6284103ms", "am_share", "1 to 19 of 19"),
    ] {
        let mut browser = phone_with(&folder, command);
        search(&mut browser, words);
        assert_eq!(texts(&mut browser, "#range"), json!([range]), "{command}");
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn a_phone_shows_stuck_jobs_first_with_their_whole_name_wait_and_cause() {
    let (folder, name) = (Folder::new(), "a_name_of_some_length_".repeat(5));
    folder.write("day.csv", format!("job,submit_s,queue,duration_s\nruns,0,a,600\n{name},60,shut,1\n"));
    folder
        .write("shut.xml", "<allocations><queue name='shut'><maxRunningApps>0</maxRunningApps></queue></allocations>");
    let mut browser = phone_with(&folder, "simulate --trace day.csv --nodes 1 --allocations shut.xml");
    let cells = texts(&mut browser, "#table tbody td");
    assert_eq!([&cells[0], &cells[2]], [&format!("{name} stuck"), "maxRunningApps"]);
    assert!(cells[1].as_str().unwrap().starts_with("≥ 9m 0"), "{cells}");
    for table in ["#table", "#waits ~ .scroll"] {
        assert!(edge(&mut browser, &format!("{table} td:nth-child(3)"), "right") <= 390.0 - 16.0, "{table}");
    }
    assert_eq!(
        browser
            .evaluate("[...document.querySelectorAll('td > div')].some((cell) => cell.scrollWidth > cell.clientWidth)"),
        false
    );
    browser.wait_for("document.querySelectorAll('#waits ~ .scroll.wide').length === 2");
    browser.resize(1_280, 800);
    browser.wait_for("!document.querySelector('#waits ~ .scroll').matches('.wide')");
}

#[test]
#[ignore = "needs chromium on PATH"]
fn a_phone_opens_a_comparison_at_its_verdict_and_its_losers() {
    let folder = Folder::new();
    folder.write_comparison();
    let mut browser = phone_with(&folder, "compare old.xml new.xml --trace twelve.csv --nodes 30 --threshold 1%");
    assert_eq!(texts(&mut browser, "h1"), json!(["Under new.xml, 2 queues lose and 10 gain."]));
    assert_eq!(texts(&mut browser, ".card:nth-child(-n + 2) h3"), json!(["root.q11: loses", "root.q10: loses"]));
    assert!(edge(&mut browser, ".card:nth-child(2)", "bottom") < 844.0);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= 390"), true);
    assert_eq!(browser.complaints, [] as [Value; 0]);
}

#[test]
#[ignore = "needs chromium on PATH"]
fn a_chart_gives_the_figures_of_the_moment_that_is_tapped() {
    let folder = Folder::new();
    folder.write("day.csv", "job,submit_s,count,duration_s\nhog,0,9,7200\n");
    let mut browser = phone_with(&folder, "simulate --trace day.csv --nodes 1 --node-size 10240mb,100vcores");
    browser.evaluate("document.querySelector('.plot').scrollIntoView({block: 'center'})");
    browser.click(".plot");
    let readout = texts(&mut browser, ".readout:not([hidden]) > *");
    assert_eq!(readout.as_array().unwrap()[1..], ["in use 10 GB", "capacity 10 GB", "peaks 10 GB", "full"]);
    assert!(["59m", "1h 00m"].iter().any(|time| readout[0].as_str().unwrap().starts_with(time)), "{readout}");
    browser.press("ArrowRight", 39);
    assert_ne!(texts(&mut browser, ".readout:not([hidden]) > *")[0], readout[0]);
}

#[test]
#[ignore = "needs chromium on PATH"]
fn reports_work_offline_and_in_silence() {
    let (folder, mut browser) = (Folder::new(), Chromium::start());
    folder.run("simulate --demo --budget 0 --out demo");
    browser.open(&folder.report("demo"));
    assert_eq!(texts(&mut browser, "#range"), json!(["1 to 25 of 278"]));
    search(&mut browser, "CRON reports-1");
    assert_eq!(texts(&mut browser, "#range"), json!(["1 to 11 of 11"]));
    browser.evaluate("document.querySelector('#table th button').click()");
    let names = texts(&mut browser, "#table tbody a");
    assert_eq!([&names[0], &names[1], &names[10]], ["reports-1", "reports-10", "reports-19"]);
    search(&mut browser, "adhoc maxAMShare");
    open_first_attempt(&mut browser);
    assert_eq!(browser.evaluate("document.querySelector('#overview').checkVisibility()"), false);
    let request = texts(&mut browser, "#attempt .request")[0].to_string();
    assert!(request.contains("am_share (hard limit)") && request.contains("maxAMShare 0.1 of root.adhoc"), "{request}");

    browser.resize(360, 700);
    let fits = "document.documentElement.scrollWidth <= 360";
    assert_eq!(browser.evaluate(fits), true);
    browser.evaluate("history.back()");
    browser.wait_for("document.querySelector('#overview').checkVisibility()");
    assert_eq!(browser.evaluate(fits), true);
    let [light, dark] = ["light", "dark"].map(|value| {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": value}]}),
        );
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(light, dark);

    folder.write_trace(&[(EVIL, 1_024 * 1_024), (EVIL, 1_024)]);
    folder.run("simulate --trace trace.json --nodes 1 --out evil");
    browser.open(&folder.report("evil"));
    open_first_attempt(&mut browser);
    assert_eq!(texts(&mut browser, "#attempt h1"), json!([EVIL]));
    assert_eq!(browser.evaluate("document.images.length"), 0);

    for containers in [1, 3] {
        folder.write_cluster_and_logs(containers);
        folder.run("explain --apps apps.json --nodes 2 --app 7 --logs logs.json --out logs");
        browser.open(&folder.report("logs"));
        let ids: Vec<String> = (1..=containers).map(|number| format!("container_e02_17_0007_01_{number:06}")).collect();
        assert_eq!(texts(&mut browser, "#attempt:not([hidden]) #containers td:first-child"), json!(ids));
    }
    assert_eq!(browser.complaints, [] as [Value; 0]);

    // The policy stops a script that is not the page's own, and the test would have heard of it.
    browser
        .evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))");
    assert_eq!(browser.evaluate("window.ran ?? false"), false);
    assert!(json!(browser.complaints).to_string().contains("Content Security Policy"));
}
