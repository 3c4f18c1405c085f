//! The clients' real event shapes, read as a configured command's and as a preset's.

use super::agent::{built_in, stream_of_any_client};
use super::report::{MAX_MESSAGE_BYTES, MAX_MODELS};
use super::{Ending, Outage, Report};
use crate::domain::time::Time;

/// Asserts that the preset reads the lines as a wrapper around its client does.
fn read(preset: &str, lines: &[&str]) -> Report {
    let agent = built_in().into_iter().find(|agent| agent.name == preset);
    let mut own = agent.unwrap().stream();
    let mut wrapped = stream_of_any_client();
    for line in lines {
        own.read_line(line);
        wrapped.read_line(line);
    }
    let own = own.finish();
    assert_eq!(format!("{own:?}"), format!("{:?}", wrapped.finish()));
    own
}

fn error(message: &str) -> Option<Ending> {
    Some(Ending::Error(message.into()))
}

fn cut_short(reason: &str) -> Option<Ending> {
    Some(Ending::CutShort(reason.into()))
}

#[test]
fn the_ending_is_the_last_one_that_the_client_reported() {
    let cases: [(&str, &[&str], _); 13] = [
        (
            "claude",
            &[r#"{"type":"result","subtype":"success","is_error":true,"result":"API 400"}"#],
            error("API 400"),
        ),
        (
            "claude",
            &[r#"{"type":"result","subtype":"error_max_turns","is_error":true}"#],
            cut_short("it reached its limit of turns"),
        ),
        (
            "claude",
            &[r#"{"type":"result","is_error":false,"terminal_reason":"hook_stopped"}"#],
            cut_short("a hook stopped it"),
        ),
        (
            "codex",
            &[r#"{"type":"turn.failed","error":{"message":"401"}}"#],
            error("401"),
        ),
        (
            "droid",
            &[
                r#"{"type":"error","message":"400"}"#,
                r#"{"type":"error","message":"Exec failed"}"#,
            ],
            error("400"),
        ),
        (
            "droid",
            &[r#"{"type":"error","message":"insufficient permission to proceed"}"#],
            cut_short("it ran a command that its permissions do not allow"),
        ),
        (
            "codex",
            &[
                r#"{"type":"error","message":"Reconnecting"}"#,
                r#"{"type":"turn.completed","usage":{}}"#,
            ],
            Some(Ending::Finished),
        ),
        (
            "codex",
            &[r#"{"type":"item.completed","item":{"type":"error","message":"a warning"}}"#],
            None,
        ),
        (
            "gemini",
            &[r#"{"type":"result","status":"error","error":{"message":"quota"}}"#],
            error("quota"),
        ),
        (
            "gemini",
            &[r#"{"type":"error","message":"Maximum session turns exceeded"}"#],
            cut_short("it reached its limit of turns"),
        ),
        (
            "gemini",
            &[r#"{"type":"error","severity":"warning","message":"slow"}"#],
            None,
        ),
        (
            "agy",
            &[r#"{"event":"result","result":{"status":"ERROR","error":"overloaded"}}"#],
            error("overloaded"),
        ),
        (
            "copilot",
            &["is_error: true", "{broken", r#"{"is_error":true}"#],
            None,
        ),
    ];
    for (preset, lines, ending) in cases {
        assert_eq!(read(preset, lines).ending, ending, "{lines:?}");
    }
}

#[test]
fn one_clients_recoverable_error_is_not_anothers() {
    let codex = built_in().into_iter().find(|agent| agent.name == "codex");
    let mut stream = codex.unwrap().stream();
    stream.read_line(r#"{"type":"turn.failed","error":{"message":"insufficient permissions"}}"#);
    assert_eq!(stream.finish().ending, error("insufficient permissions"));
}

#[test]
fn only_a_status_or_a_rejected_usage_window_means_that_waiting_helps() {
    let failed = |status: &str| {
        format!(r#"{{"type":"result","is_error":true,"result":"no","api_error_status":{status}}}"#)
    };
    let window = |status: &str| {
        format!(
            r#"{{"type":"rate_limit_event","rate_limit_info":{{"status":"{status}","resetsAt":90}}}}"#
        )
    };
    let outage = |message: &str, reset: Option<f64>| {
        Some(Ending::Unavailable(Outage {
            message: message.into(),
            resets_at: reset.map(Time::from_seconds),
        }))
    };
    for (status, window_status, ending) in [
        ("529", "allowed", outage("no", None)),
        ("429", "rejected", outage("no", Some(90.0))),
        ("null", "rejected", outage("no", Some(90.0))),
        ("null", "allowed_warning", error("no")),
        ("401", "rejected", error("no")),
    ] {
        let report = read("claude", &[&window(window_status), &failed(status)]);
        assert_eq!(report.ending, ending, "{status} {window_status}");
    }
    for (message, ending) in [
        ("429 busy", outage("429 busy", None)),
        ("401 who", error("401 who")),
    ] {
        let line = format!(r#"{{"type":"error","source":"agent_loop","message":"{message}"}}"#);
        assert_eq!(read("droid", &[&line]).ending, ending);
    }
}

#[test]
fn every_token_counts_once() {
    let turn =
        r#"{"type":"assistant","message":{"id":"1","model":"m","usage":{"input_tokens":7}}}"#;
    let result = r#"{"type":"result","usage":{"input_tokens":1},"modelUsage":{"m":{"inputTokens":9,"outputTokens":1}}}"#;
    let codex = r#"{"type":"turn.completed","usage":{"input_tokens":50,"cached_input_tokens":40,"output_tokens":5}}"#;
    let droid = r#"{"type":"completion","usage":{"input_tokens":2,"cache_read_input_tokens":6}}"#;
    let gemini = r#"{"type":"result","status":"success","stats":{"input_tokens":9,"cached":4,"output_tokens":2}}"#;
    let step =
        r#"{"type":"step_finish","part":{"cost":0.5,"tokens":{"input":1,"cache":{"read":2}}}}"#;
    let agy = r#"{"event":"result","result":{"response":"a","usage":{"input_tokens":1,"cache_read_tokens":3}}}"#;
    let cases: [(&str, &[&str], u64); 7] = [
        ("claude", &[turn, turn], 7),
        ("claude", &[turn, result, result], 10),
        ("codex", &[codex], 55),
        ("droid", &[droid], 8),
        ("gemini", &[gemini], 11),
        ("opencode", &[step, step], 6),
        ("agy", &[agy], 4),
    ];
    for (preset, lines, tokens) in cases {
        assert_eq!(read(preset, lines).tokens(), tokens, "{lines:?}");
    }
    assert_eq!(read("agy", &[agy]).message, "a");
    assert_eq!(read("opencode", &[step, step]).cost, Some(1.0));
}

#[test]
fn any_output_is_read_in_bounded_memory() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut stream = stream_of_any_client();
    for id in 0..5000 {
        stream.read_line(&"é".repeat(random.usize(..200)));
        let message = format!(r#"{{"id":"{id}","model":"m{id}","usage":{{"input_tokens":1}}}}"#);
        stream.read_line(&format!(r#"{{"type":"assistant","message":{message}}}"#));
    }
    let report = stream.finish();
    assert!(report.message.len() <= 2 * MAX_MESSAGE_BYTES);
    assert!(report.usage.len() <= MAX_MODELS + 1);
    assert_eq!(report.tokens(), 5000);
}
