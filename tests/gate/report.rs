//! `gate report`

use serde_json::{Value, json};

use crate::log::{JOURNAL, entry, hours_ago};
use crate::sandbox::{OPUS, SONNET, Sandbox, merged};

fn finished(agent: &str, model: &str, tokens: u64, more: Value) -> String {
    let usage = json!({
        "input_tokens": tokens, "output_tokens": 2 * tokens, "cache_read_tokens": 3 * tokens, "cache_write_tokens": 4 * tokens,
    });
    let fields = json!({
        "kind": "agent", "outcome": "finished", "subject": "Explore", "agent": agent, "model": model, "usage": usage,
        "session": "s1", "project": "/src/app",
    });
    entry(merged(fields, more))
}

fn with_journal(lines: impl IntoIterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(JOURNAL, lines.into_iter().collect::<String>());
    sandbox
}

fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .gate(&[&["report", "--json"], args].concat())
        .ok()
        .json()
}

fn page(sandbox: &Sandbox) -> String {
    sandbox.gate(&["report", "--html", "report.html"]).ok();
    sandbox.read("report.html")
}

/// These fields of each row.
fn columns(rows: &Value, fields: &[&str]) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| {
            fields
                .iter()
                .map(|field| row[field].clone())
                .collect::<Value>()
        })
        .collect()
}

#[test]
fn an_empty_journal_gives_zeros_and_advice() {
    let sandbox = Sandbox::new();
    let zeros = json!({
        "agents": 0, "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0,
    });
    assert_eq!(report(&sandbox, &[])["totals"], zeros);
    sandbox.gate(&["report"]).ok().says("gate register");
    assert!(page(&sandbox).contains("Nothing is recorded yet"));
}

#[test]
fn tokens_add_up_and_a_resumed_agent_counts_once() {
    let sandbox = with_journal([
        finished("a", SONNET, 1, json!({})),
        finished("a", SONNET, 10, json!({})),
        finished(
            "a",
            OPUS,
            100,
            json!({"session": "s2", "workflow": "audit", "subject": "Plan"}),
        ),
    ]);
    let report = report(&sandbox, &[]);
    let totals = json!({
        "agents": 2, "input_tokens": 111, "output_tokens": 222, "cache_read_tokens": 333, "cache_write_tokens": 444,
        "total_tokens": 1110, "cost": 0.006815, "unpriced_tokens": 0,
    });
    assert_eq!(report["totals"], totals);
    let by = |group: &str| columns(&report[group], &["name", "agents", "input_tokens"]);
    assert_eq!(by("by_model"), json!([[OPUS, 1, 100], [SONNET, 1, 11]]));
    assert_eq!(
        by("by_agent_type"),
        json!([["Plan", 1, 100], ["Explore", 1, 11]])
    );
    assert_eq!(by("by_workflow"), json!([["audit", 1, 100]]));
    assert_eq!(by("by_project"), json!([["/src/app", 2, 111]]));
    assert_eq!(by("by_session"), json!([["s2", 1, 100], ["s1", 1, 11]]));
}

#[test]
fn a_time_and_a_session_select_what_is_counted() {
    let sandbox = with_journal([
        finished("a", SONNET, 1, json!({"time": hours_ago(50)})),
        finished("b", SONNET, 10, json!({})),
        finished("c", SONNET, 100, json!({"session": "s2"})),
    ]);
    let input = |args: &[&str]| report(&sandbox, args)["totals"]["input_tokens"].clone();
    assert_eq!(
        [input(&["--since", "1d"]), input(&["--session", "s1"])],
        [110, 11]
    );
    sandbox
        .gate(&["report", "--session", "s3"])
        .ok()
        .says("Nothing is recorded for this selection");
}

#[test]
fn days_are_the_users_own() {
    let at = |time: &str| finished(time, SONNET, 1, json!({"time": time}));
    let sandbox = with_journal([at("2026-03-14T14:59:00Z"), at("2026-03-14T15:00:00Z")])
        .with_env("TZ", "JST-9");
    assert_eq!(
        columns(&report(&sandbox, &[])["by_day"], &["name"]),
        json!([["2026-03-14"], ["2026-03-15"]])
    );
}

#[test]
fn the_users_prices_win_a_projects_do_not_and_a_model_with_none_is_named() {
    let sandbox = with_journal([
        finished("a", SONNET, 1_000_000, json!({})),
        finished("b", "claude-next-9", 5, json!({})),
    ]);
    let prices =
        "[prices]\nsonnet = { input = 3, output = 15, cache_read = 0.3, cache_write = 3.75 }\n";
    sandbox.project_config(prices);
    assert_eq!(report(&sandbox, &[])["totals"]["cost"], 32.3);

    sandbox.user_config(prices);
    let totals = &report(&sandbox, &[])["totals"];
    assert_eq!(
        (&totals["cost"], &totals["unpriced_tokens"]),
        (&json!(48.9), &json!(50))
    );
    sandbox
        .gate(&["report"])
        .ok()
        .says("$48.90+  $48.90 subagents, 50 tokens have no price")
        .says("claude-next-9 has no price")
        .says("API-equivalent");

    sandbox.user_config("[prices]\nsonnet = { input = -3 }\n");
    sandbox
        .gate(&["report"])
        .ok()
        .says("config.toml:2: a price cannot be -3");
}

#[test]
fn decisions_are_counted_by_outcome_rule_and_grant() {
    let sandbox = with_journal(
        [
            json!({}),
            json!({"outcome": "downgraded", "rule": "heavy-model"}),
            json!({"outcome": "denied", "rule": "heavy-model"}),
            json!({"outcome": "capped", "rule": "budget-agents"}),
            json!({"kind": "grant", "outcome": "granted", "grant": "g1"}),
            json!({"kind": "workflow", "outcome": "granted", "grant": "g1"}),
            json!({"outcome": "granted"}),
            json!({"kind": "command", "outcome": "asked", "rule": "forbidden-path"}),
            json!({"kind": "edit", "outcome": "denied", "rule": "forbidden-path"}),
            json!({"kind": "edit", "outcome": "denied", "rule": "forbidden-path"}),
        ]
        .map(entry),
    );
    let report = report(&sandbox, &[]);
    assert_eq!(
        report["launches"],
        json!({"allowed": 1, "granted": 1, "downgraded": 1, "asked": 0, "denied": 1, "capped": 1})
    );
    let refusals = json!([
        ["budget-agents", "launch", 1, 0],
        ["forbidden-path", "edit", 2, 0],
        ["forbidden-path", "command", 0, 1],
        ["heavy-model", "launch", 1, 0],
    ]);
    assert_eq!(
        columns(&report["refusals"], &["rule", "kind", "refused", "asked"]),
        refusals
    );
    assert_eq!(
        columns(&report["grants"], &["id", "uses"]),
        json!([["g1", 1]])
    );
    sandbox
        .gate(&["report"])
        .ok()
        .says("forbidden-path  edit           2      0  ████████████████████\n");
    sandbox
        .gate(&["report"])
        .ok()
        .says("5  2 edits, 2 launches, 1 asked about\n");
    let page = page(&sandbox);
    assert!(page.contains("launched on unknown") && page.contains("stopped by heavy-model"));
}

#[test]
fn a_loop_has_its_commits_and_its_last_outcome() {
    let step = |(id, outcome, detail)| {
        entry(json!({"kind": "loop", "subject": id, "outcome": outcome, "detail": detail}))
    };
    let sandbox = with_journal(
        [
            ("one", "started", None),
            ("one", "committed", Some("abc")),
            ("one", "finished", Some("done")),
            ("two", "finished", Some("stopped")),
            ("two", "committed", Some("def")),
        ]
        .map(step),
    );
    let loops = columns(
        &report(&sandbox, &[])["loops"],
        &["id", "commits", "outcome"],
    );
    assert_eq!(
        loops,
        json!([["one", ["abc"], "done"], ["two", ["def"], null]])
    );
}

#[test]
fn a_real_loop_is_reported_from_its_start_through_a_stop_to_its_goal() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[checks.full]\ntest = 'grep mended a.txt'\n");
    sandbox.write("a.txt", "broken\n");
    sandbox.commit_all("Start");
    let step = |args: &[&str]| {
        sandbox.gate(&[&["loop"], args].concat()).ok();
        columns(&report(&sandbox, &[])["loops"], &["commits", "outcome"])
    };
    assert_eq!(
        step(&["start", "--until", "true", "Mend it"]),
        json!([[[], null]])
    );
    assert_eq!(step(&["stop"]), json!([[[], "stopped"]]));
    assert_eq!(step(&["resume"]), json!([[[], null]]));
    step(&["add", "a.txt"]);
    step(&["next"]);
    sandbox.write("a.txt", "mended\n");
    step(&["commit", "-m", "Mend it"]);
    let commit = sandbox.git(&["rev-parse", "HEAD"]);
    assert_eq!(step(&["finish"]), json!([[[commit], "goal_reached"]]));
    sandbox
        .gate(&["report"])
        .ok()
        .says("1 goal reached, 1 commit")
        .says(&commit[..7]);
}

#[test]
fn a_price_that_has_no_effect_is_named() {
    let sandbox = with_journal([finished("a", SONNET, 1, json!({}))]);
    sandbox.user_config(
        "[prices]\nsonnet = { input = 3, outputs = 15 }\n[prices.gpt-5.5]\ninput = 2\n",
    );
    sandbox
        .gate(&["report"])
        .ok()
        .says("config.toml:2")
        .says("nearest is `output`")
        .says("config.toml:3");
}

#[test]
fn lines_that_cannot_be_read_are_owned_up_to() {
    let sandbox = with_journal([
        entry(json!({})),
        "{\"cut\n\r\n".into(),
        entry(json!({"version": 2})),
    ]);
    assert_eq!(report(&sandbox, &[])["entries"], 1);
    sandbox
        .gate(&["report"])
        .ok()
        .says("2 journal lines that this gate cannot read");
}

#[test]
fn recorded_text_stays_text_in_every_view() {
    let text = "</title><script>\"'\u{1b}]0;x";
    let fields = [
        "subject", "rule", "model", "workflow", "grant", "detail", "session", "project",
    ];
    let everywhere: Value = fields.into_iter().map(|field| (field, text)).collect();
    let kinds = [
        ("launch", "granted"),
        ("edit", "denied"),
        ("agent", "finished"),
        ("loop", "finished"),
    ];
    let sandbox = with_journal(kinds.map(|(kind, outcome)| {
        entry(merged(
            everywhere.clone(),
            json!({"kind": kind, "outcome": outcome}),
        ))
    }));
    assert!(
        !sandbox
            .gate(&["report", "--session", text])
            .ok()
            .stdout
            .contains('\u{1b}')
    );
    sandbox
        .gate(&["report", "--session", text, "--html", "report.html"])
        .ok();
    let page = sandbox.read("report.html");
    assert!(page.contains("&lt;/title&gt;&lt;script&gt;&quot;&#39;\\u{1b}"));
    for absent in ["<script", "\u{1b}", "src=", "href=", "url(", "@import"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn the_page_replaces_an_earlier_one_and_no_other_file() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["report", "--html", "page"]).ok();
    sandbox.gate(&["report", "--html", "page"]).ok();
    sandbox.write("main.rs", "fn main() {}");
    sandbox
        .gate(&["report", "--html", "main.rs"])
        .exits(2)
        .says("not a web page");
    assert_eq!(sandbox.read("main.rs"), "fn main() {}");
    sandbox
        .gate(&["report", "--html", "missing/page.html"])
        .exits(1)
        .says("cannot write missing/page.html");
}
