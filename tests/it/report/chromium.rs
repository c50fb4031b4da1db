//! Drives a headless Chromium over the pipe of its DevTools protocol.
//!
//! `headless_chrome` 1.0 would add 63 crates to every `cargo test`, and one, `aws-lc-sys`, needs a C compiler.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";

pub(super) struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    session: Value,
    calls: u64,
    /// Console messages, exceptions, refusals by the page's policy, and requests for anything but a page.
    pub(super) complaints: Vec<Value>,
    pages: Vec<String>,
    _profile: TempDir,
}

impl Chromium {
    pub(super) fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // The protocol runs on descriptors 3 and 4, which only a shell can arrange without `unsafe`.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let (complaints, pages) = (Vec::new(), Vec::new());
        let mut browser =
            Self { process, messages, session: Value::Null, calls: 0, complaints, pages, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub(super) fn open(&mut self, file: &Path) {
        self.pages.push(format!("file://{}", file.display()));
        self.load("Page.navigate", json!({"url": self.pages.last()}));
    }

    pub(super) fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    /// Goes back to another document.
    pub(super) fn return_to_last_page(&mut self) {
        self.load("Runtime.evaluate", json!({"expression": "history.back()"}));
    }

    fn load(&mut self, method: &str, params: Value) {
        let before = self.evaluate("performance.timeOrigin");
        self.send(method, params);
        self.wait_for(&format!("performance.timeOrigin !== {before} && document.readyState === 'complete'"));
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub(super) fn press(&mut self, key: &str, code: u32) {
        let text = if key == "Enter" { "\r" } else { "" };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }

    /// Clicks with the mouse, at the middle of an element that must be on the screen.
    pub(super) fn click(&mut self, selector: &str) {
        let place = self.evaluate(&format!("document.querySelector({selector:?}).getClientRects()[0].toJSON()"));
        let middle = |from: &str, size: &str| place[from].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0;
        let (x, y) = (middle("x", "width"), middle("y", "height"));
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    pub(super) fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply = self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}, after {:?}", self.complaints);
        reply["result"]["value"].take()
    }

    pub(super) fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        loop {
            // While one page gives way to the next, a call may get an error for its answer.
            let reply = self.send("Runtime.evaluate", json!({"expression": condition, "returnByValue": true}));
            if reply["result"]["result"]["value"] == true {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "never true: {condition}: {reply}, after {:?}", self.complaints);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.send(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn send(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        let sent = self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes());
        loop {
            let message = self.messages.recv_timeout(PATIENCE).ok().filter(|_| sent.is_ok());
            let message = message.expect("no answer from the browser: is `chromium` on PATH?");
            if message["id"] == self.calls {
                return message;
            }
            let is_complaint = match message["method"].as_str().unwrap_or_default() {
                "Network.requestWillBeSent" => {
                    let address = message["params"]["request"]["url"].as_str().and_then(|url| url.split('?').next());
                    !self.pages.iter().any(|page| address == Some(page))
                }
                event => ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].contains(&event),
            };
            self.complaints.extend(is_complaint.then_some(message));
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // A closed pipe tells it to leave, with its helper processes.
        drop(self.process.stdin.take());
        let start = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && start.elapsed() < Duration::from_secs(10) {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
