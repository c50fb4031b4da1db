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

#[test]
#[ignore = "needs chromium on PATH"]
fn reports_work_offline_and_in_silence() {
    let (folder, mut browser) = (Folder::new(), Chromium::start());
    folder.run("simulate --demo --out demo");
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
    assert!(request.contains("am_share (hard limit)") && request.contains("set maxAMShare of root.adhoc"), "{request}");

    let narrow = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", narrow);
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
