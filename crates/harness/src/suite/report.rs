//! Reports of a suite: JUnit, JSON, a web page, and the changes since an earlier run.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use html_escape::encode_safe;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::{Deserialize, Serialize};

use super::{Status, Verdict};

/// `N passed, N failed`, and the count of those that were skipped or are known to fail.
pub fn summary(verdicts: &[Verdict]) -> String {
    let count = |wanted: &[Status]| verdicts.iter().filter(|verdict| wanted.contains(&verdict.status)).count();
    let mut line = format!("{} passed, {} failed", count(&[Status::Passed]), count(&[Status::Failed, Status::Error]));
    for (status, words) in [(Status::Skipped, "skipped"), (Status::KnownFailure, "known to fail")] {
        if count(&[status]) > 0 {
            line += &format!(", {} {words}", count(&[status]));
        }
    }
    line
}

#[derive(Deserialize, Serialize)]
struct Json<Cases> {
    version: u32,
    cases: Cases,
}

/// The JSON report.
pub fn json(verdicts: &[Verdict]) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec_pretty(&Json { version: 1, cases: verdicts })?)
}

/// Each case's status in a JSON report.
pub fn read_json(text: &str) -> Result<BTreeMap<String, Status>> {
    let report: Json<Vec<Verdict>> = serde_json::from_str(text)?;
    Ok(report.cases.into_iter().map(|verdict| (verdict.name, verdict.status)).collect())
}

/// A line for each case whose status is not what it was. Cases that were not run this time are only counted.
pub fn changes(mut before: BTreeMap<String, Status>, verdicts: &[Verdict]) -> Vec<String> {
    let mut lines = Vec::new();
    for Verdict { name, status, .. } in verdicts {
        let old = before.remove(name);
        if old != Some(*status) {
            lines.push(format!("{name}: {} -> {}", old.map_or("new", Status::name), status.name()));
        }
    }
    lines.extend((!before.is_empty()).then(|| format!("{} cases of the baseline were not run", before.len())));
    lines
}

/// The JUnit report, with a test suite for each manifest.
pub fn junit(verdicts: &[Verdict]) -> Result<Vec<u8>> {
    let mut suites = BTreeMap::new();
    for verdict in verdicts {
        let (suite, name) = verdict.name.split_once('/').unwrap_or_default();
        let mut status = match verdict.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            Status::Skipped | Status::KnownFailure => TestCaseStatus::skipped(),
        };
        status
            .set_message(xml_text(verdict.message.lines().next().unwrap_or_default()))
            .set_description(xml_text(&verdict.message));
        let mut case = TestCase::new(xml_text(name), status);
        case.set_classname(xml_text(suite))
            .set_time(Duration::from_secs_f64(verdict.seconds))
            .set_system_out(xml_text(&verdict.text));
        suites.entry(suite).or_insert_with(|| TestSuite::new(xml_text(suite))).add_test_case(case);
    }
    Ok(Report::new("supercycle-test").add_test_suites(suites.into_values()).to_string()?.into_bytes())
}

/// XML has no way to write these two, nor most control characters, which the library takes out.
fn xml_text(text: &str) -> String {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

const PAGE_HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>supercycle-test</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 1150px; margin: 2em auto; padding: 0 1em }
details { border-top: 1px solid #8884; padding: .3em 0 }
summary { cursor: pointer; overflow-wrap: anywhere }
b { display: inline-block; width: 8em; color: #a70 } b.passed { color: #284 } b.failed, b.error { color: #d33 }
small { float: right; opacity: .6 }
pre { background: #8882; padding: .7em; overflow: auto; max-height: 30em }
figure { display: inline-block; margin: 0 .5em .5em 0 } img { width: 360px; image-rendering: pixelated }
</style>
"#;

/// One page that needs no other file. Failures come first, and open.
pub fn html(verdicts: &[Verdict]) -> Vec<u8> {
    let mut page = format!("{PAGE_HEAD}<h1>{}</h1>\n", summary(verdicts));
    let mut sorted: Vec<_> = verdicts.iter().collect();
    sorted.sort_by_key(|verdict| (!verdict.status.is_bad(), verdict.status == Status::Passed));
    for Verdict { name, status, message, text, seconds, pictures } in sorted {
        let (open, status, name) = (if status.is_bad() { " open" } else { "" }, status.name(), encode_safe(name));
        page += &format!(
            "<details{open}><summary><b class=\"{status}\">{status}</b>{name}<small>{seconds:.2} s</small></summary>\n"
        );
        for text in [message, text].into_iter().filter(|text| !text.is_empty()) {
            page += &format!("<pre>{}</pre>\n", encode_safe(text));
        }
        for (label, png) in &pictures.0 {
            let (label, png) = (encode_safe(label), encode_safe(png));
            page += &format!(
                "<figure><img alt=\"{label}\" src=\"data:image/png;base64,{png}\"><figcaption>{label}</figcaption></figure>\n"
            );
        }
        page += "</details>\n";
    }
    (page + "</html>\n").into_bytes()
}
