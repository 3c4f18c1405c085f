//! What `gate register` did not add to a settings file stays byte for byte.

use super::SETTINGS;
use crate::sandbox::Sandbox;

const DROID_HOOKS: &str = "~/.factory/hooks.json";
const CODEX_HOOKS: &str = "~/.codex/hooks.json";

/// Registering only inserts, doing it again changes nothing, and unregistering takes out exactly what was inserted.
#[track_caller]
fn assert_round_trip(sandbox: &Sandbox, host: &str, file: &str, text: &str) {
    sandbox.write(file, text);
    sandbox.gate(&["register", "--harness", host]).ok();
    let registered = sandbox.read(file);
    assert!(registered.contains("PreToolUse"), "{text:?}");
    let mut rest = registered.chars();
    for wanted in text
        .replace("null", "")
        .split_whitespace()
        .flat_map(str::chars)
    {
        assert!(rest.any(|found| found == wanted), "{text:?}\n{registered}");
    }
    if text.contains("\r\n") && !text.replace("\r\n", "").contains('\n') {
        assert!(!registered.replace("\r\n", "").contains('\n'), "{text:?}");
    }
    sandbox
        .gate(&["register", "--harness", host])
        .ok()
        .says("nothing to change");
    sandbox.gate(&["unregister", "--harness", host]).ok();
    assert_eq!(sandbox.read(file), text);
}

#[test]
fn numbers_escapes_comments_line_ends_and_empty_values_stay() {
    let cases = [
        (
            "claude",
            SETTINGS,
            r#"{"a":1.50,"b":1e3,"c":-0,"d":12345678901234567890123}"#,
        ),
        (
            "claude",
            SETTINGS,
            r#"{ "a" : "\u00e9\/" , "a" : [ 1,2 ] }"#,
        ),
        (
            "claude",
            SETTINGS,
            "\u{feff}{\r\n\t\"a\": 1.0\r\n\r\n}\r\n\r\n",
        ),
        ("claude", SETTINGS, "{\n  \"hooks\": { },\n  \"a\": 1\n}"),
        (
            "claude",
            SETTINGS,
            r#"{"hooks": {"Stop": [ ], "Setup": []}}"#,
        ),
        ("claude", SETTINGS, r#"{"hooks": null}"#),
        ("claude", SETTINGS, "{\n}\n"),
        ("claude", SETTINGS, "{}"),
        ("droid", DROID_HOOKS, "// Only a comment"),
        ("droid", DROID_HOOKS, "{\r\n  // None yet\r\n}\r\n"),
        (
            "droid",
            DROID_HOOKS,
            "{\"Stop\": [ /* a */ ], \"x\": 1.50 // b\n} // c",
        ),
        (
            "codex",
            CODEX_HOOKS,
            r#"{"description": "\u0041", "hooks": {}}"#,
        ),
    ];
    for (host, file, text) in cases {
        assert_round_trip(&Sandbox::new(), host, file, text);
    }
}

#[test]
fn any_layout_of_a_file_with_comments_stays() {
    let documents = [
        r#"{ "Stop" : [ { "hooks" : [ { "command" : "mine" , "timeout" : 1e1 } ] } ] }"#,
        r#"{ "PreToolUse" : [ ] , "x" : 1.50 }"#,
        "{ }",
    ];
    let gaps = ["", "", " ", "\n", "\r\n", "\n\n\t", "/* , */", " // é }\n"];
    let mut random = fastrand::Rng::with_seed(21);
    let sandbox = Sandbox::new();
    for document in documents.iter().cycle().take(18) {
        let mut text = String::new();
        for token in document.split(' ') {
            text.push_str(token);
            text.push_str(gaps[random.usize(..gaps.len())]);
        }
        assert_round_trip(&sandbox, "droid", DROID_HOOKS, &text);
    }
}

#[test]
fn a_file_that_gate_made_goes_again_unless_the_user_has_added_to_it() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    sandbox.gate(&["unregister"]).ok();
    assert!(!sandbox.path(SETTINGS).exists());

    sandbox.gate(&["register"]).ok();
    let edited = sandbox.read(SETTINGS).replacen('{', "{\n  \"a\": 1.50,", 1);
    sandbox.write(SETTINGS, edited);
    sandbox.gate(&["unregister"]).ok();
    assert_eq!(sandbox.read(SETTINGS), "{\n  \"a\": 1.50\n}\n");
}
