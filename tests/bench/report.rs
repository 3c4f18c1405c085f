//! `gate report` beside ccusage, on the hosts' records in the home that `GATE_RECORDS` names.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::measure::{Case, medians};
use crate::peers;
use crate::sandbox::{Sandbox, files_in, run as run_program};

const ROUNDS: usize = 21;

pub fn run() {
    let Some(records) = std::env::var_os("GATE_RECORDS") else {
        println!("\nGATE_RECORDS is not set, so the report is left out.");
        return;
    };
    let Some(ccusage) = peers::ccusage() else {
        println!("\nccusage could not be installed, so the report is left out.");
        return;
    };
    let gate = vec![crate::gate().into(), "report".into(), "--json".into()];

    println!("\n| Records | Tool | Median, ms | Resident, MiB | Tokens | Cost |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for copies in [1, 10] {
        let sandbox = Sandbox::new();
        let megabytes = copy_records(Path::new(&records), &sandbox, copies) as f64 / 1e6;
        let case = |name: &str, argv: &[OsString]| Case {
            argv: argv.to_vec(),
            ..Case::hook(name, &sandbox, json!({}), "totals")
        };
        let cases = [case("gate", &gate), case("ccusage", &ccusage)];
        let fields = [("total_tokens", "cost"), ("totalTokens", "totalCost")];
        let times = medians(&cases, ROUNDS);
        for ((case, time), (tokens, cost)) in cases.iter().zip(times).zip(fields) {
            let totals = totals(case);
            println!(
                "| {megabytes:.0} MB | {} | {time:.0} | {} | {} | ${:.2} |",
                case.name,
                case.mebibytes(),
                totals[tokens],
                totals[cost].as_f64().unwrap()
            );
        }
    }
}

fn totals(case: &Case<'_>) -> Value {
    let ran = run_program(&mut case.command(&case.argv), "");
    ran.ok().json()["totals"].take()
}

/// Each copy gets its own ids and milliseconds, so that neither tool takes it for a repeat. Gives the bytes written.
fn copy_records(home: &Path, sandbox: &Sandbox, copies: usize) -> usize {
    let id = Regex::new(r#""(id|sessionId|requestId)":""#).unwrap();
    let time = Regex::new(r#"("timestamp":"[^"]*)\dZ"#).unwrap();
    let mut bytes = 0;
    for file in files_in(home) {
        let original = fs::read_to_string(&file).unwrap();
        let name = file.strip_prefix(home).unwrap().with_extension("");
        for copy in 0..copies {
            let renamed = id.replace_all(&original, format!("${{0}}{copy}"));
            let text = time.replace_all(&renamed, format!("${{1}}{copy}Z"));
            bytes += text.len();
            sandbox.write(&format!("~/{}{copy}.jsonl", name.display()), &*text);
        }
    }
    bytes
}
