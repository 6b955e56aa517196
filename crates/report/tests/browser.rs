//! Opens reports in headless Chromium, as files, the way that users do.
//! Run with `cargo test -p reqwright-report -- --ignored`.

mod common;

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use reqwright_report::html;
use serde::Deserialize;

const PHONE: (u32, u32) = (390, 664);
const LAPTOP: (u32, u32) = (1280, 720);
const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    "--dump-dom",
];

/// What `probe.js` reports.
#[derive(Debug, Deserialize)]
struct Seen {
    verdict: String,
    verdict_on_first_screen: bool,
    background: String,
    links: usize,
    broken_links: Vec<String>,
    repeated_ids: usize,
    requirement_ids: Vec<String>,
    blamed: Vec<String>,
    expected: Vec<String>,
    actual: Vec<String>,
    picked_out: Vec<String>,
    visible_calls: usize,
    active_elements: usize,
    hostile_ran: bool,
    fetched: Vec<String>,
    allows_scripts: bool,
    /// Pixels beyond the right edge, with everything unfolded.
    overflow: u32,
}

impl Seen {
    #[track_caller]
    fn assert_sound(&self, verdict: &str) {
        assert!(self.verdict.starts_with(verdict), "{}", self.verdict);
        assert!(self.verdict_on_first_screen);
        assert!(self.links > 100);
        assert_eq!(self.broken_links, [""; 0]);
        assert_eq!(self.repeated_ids, 0);
        assert_eq!(self.overflow, 0);
        assert_eq!(self.fetched, [""; 0]);
        assert_eq!(self.active_elements, 0);
        assert!(!self.hostile_ran);
    }
}

fn browser() -> PathBuf {
    let on_path = |name| {
        let path = env::var_os("PATH")?;
        env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file())
    };
    (env::var_os("REQWRIGHT_BROWSER").map(PathBuf::from))
        .or_else(|| ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path))
        .expect("no browser: install Chromium, or name one in REQWRIGHT_BROWSER")
}

#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&fs::metadata(path).unwrap()) == 0
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}

/// A frame sets the size, because Chromium will not make its window as narrow as a phone.
fn open(page: &str, (width, height): (u32, u32), more_flags: &[&str]) -> Seen {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let wrapper = format!(
        "<!DOCTYPE html><meta charset=utf-8><script src=probe.js></script>\
         <iframe src=report.html width={width} height={height}></iframe>"
    );
    fs::write(file("wrapper.html"), wrapper).unwrap();
    fs::write(file("probe.js"), include_str!("common/probe.js")).unwrap();
    fs::write(file("report.html"), page).unwrap();

    let mut chromium = Command::new(browser())
        .args(FLAGS)
        .args(more_flags)
        .args(is_owned_by_root(folder.path()).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", file("profile").display()))
        .arg(file("wrapper.html"))
        .stdin(Stdio::null())
        .stdout(fs::File::create(file("dom")).unwrap())
        .stderr(fs::File::create(file("log")).unwrap())
        .spawn()
        .expect("the browser did not start");
    let started = Instant::now();
    while chromium.try_wait().unwrap().is_none() {
        if started.elapsed() > PATIENCE {
            chromium.kill().unwrap();
        }
        thread::sleep(Duration::from_millis(50));
    }

    let read = |name| fs::read_to_string(file(name)).unwrap();
    let dom = read("dom");
    let json = dom.split("<output>").nth(1).and_then(|rest| rest.split("</output>").next());
    serde_json::from_str(json.unwrap_or_else(|| panic!("no probe ran:\n{}", read("log")))).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn each_verdict_reads_well_on_a_phone_and_a_laptop() {
    for (results, verdict) in [
        (common::passing(), "Passed"),
        (common::failing(), "Failed"),
        (common::incomplete(), "Incomplete"),
        (common::irrigation(), "Failed"),
        (common::many_goals(200), "Failed"),
    ] {
        for screen in [PHONE, LAPTOP] {
            open(&html(&results), screen, &[]).assert_sound(verdict);
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn diagrams_show_the_blamed_step_and_expected_and_actual() {
    let results = common::failing();
    let [mismatch, exception] = &results.failures[..] else { panic!() };
    let seen = open(&html(&results), PHONE, &[]);
    assert_eq!(seen.blamed, ["swap()", "delete(p1)"]);
    assert_eq!(seen.expected, [&mismatch.expected[..], &exception.expected[..]].concat());
    assert_eq!(seen.actual, [&*mismatch.actual, &*exception.actual]);
    assert_eq!(seen.picked_out, ["ready = {}", "waiting = {p1}", "ready = {p1}", "waiting = {}"]);
    assert!(seen.visible_calls < exception.steps.len(), "the long sequence is not folded");
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_stays_text_even_without_the_policy() {
    let [page, with_actors] =
        [common::failing(), common::irrigation()].map(|it| html(&common::hostile(it)));
    let unprotected = |page: &str| (page.replace("Content-Security-Policy", "none"), true);
    for (page, allows_scripts) in [unprotected(&page), unprotected(&with_actors), (page, false)] {
        let seen = open(&page, PHONE, &[]);
        seen.assert_sound("Failed");
        assert_eq!(seen.allows_scripts, allows_scripts);
        assert_eq!(seen.requirement_ids[0], format!("REQ1{}", common::HOSTILE));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_probe_notices_an_unsound_page() {
    // Chromium does not list the files that it loads, so this fetch needs a server.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let image = format!("http://{}/image.png", server.local_addr().unwrap());
    thread::spawn(move || server.incoming().for_each(drop));
    let page = format!("<img src={image}><a href=#nowhere>{}", common::HOSTILE);
    let seen = open(&page, PHONE, &["--no-proxy-server"]);
    assert!(seen.hostile_ran && seen.active_elements > 0 && seen.overflow > 0, "{seen:?}");
    assert_eq!(seen.broken_links, ["#nowhere"]);
    assert_eq!(seen.fetched, [image]);
    assert!(!seen.verdict_on_first_screen);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_follows_a_dark_theme() {
    let seen = open(&html(&common::passing()), LAPTOP, &["--force-dark-mode"]);
    assert_eq!(seen.background, "rgb(19, 22, 27)");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_with_thousands_of_requirements_opens() {
    open(&html(&common::large(2_000)), LAPTOP, &[]).assert_sound("Passed");
}
