//! The files in `tests/fixtures/output` are what the real tools printed, in a project at `/home/dev/app`.

use serde_json::{Value, json};

use super::with_config;

fn condensed(output: &str) -> Value {
    let sandbox = with_config("[checks.full]\ntool = 'cat ~/output; exit 1'");
    sandbox.write(
        "~/output",
        output.replace("/home/dev/app", sandbox.repo.to_str().unwrap()),
    );
    sandbox.write("pkg/add_test.go", "");
    sandbox.gate(&["check", "--json"]).exits(1).json()["errors"].take()
}

#[test]
fn real_tools_output_is_condensed_to_its_errors() {
    let mismatch = "Type 'string' is not assignable to type 'number'.";
    let cases = json!({
        "rustc": [
            ["src/lib.rs", 4, 9, "E0425", "cannot find value `c` in this scope"],
            ["src/lib.rs", 3, 18, "E0308", "mismatched types"],
            ["src/lib.rs", 1, 5, null, "unused import: `std::fs`"],
        ],
        "cargo-test": [
            ["src/lib.rs", 8, 5, "adds", "assertion `left == right` failed"],
            ["src/lib.rs", 2, 9, null, "unused variable: `unused`"],
        ],
        "gcc": [
            ["src/main.c", 3, 12, null, "'missing' undeclared (first use in this function)"],
            ["src/main.c", 2, 9, "-Wunused-variable", "unused variable 'unused'"],
        ],
        "go-build": [["pkg/add.go", 4, 13, null, "undefined: b"]],
        "go-test": [["pkg/add_test.go", 6, null, null, "got 1, want 2"]],
        "tsc": [["src/a.ts", 1, 14, "TS2322", mismatch]],
        "tsc-pretty": [["src/a.ts", 1, 14, "TS2322", mismatch]],
        "eslint": [
            ["src/b.js", 2, 1, "no-undef", "'missing' is not defined"],
            ["src/b.js", 1, 7, "no-unused-vars", "'unused' is assigned a value but never used"],
        ],
        "node-test": [["a.test.js", 2, 1, null, "not ok 1 - adds"]],
        "ruff": [["calc.py", 1, 8, "F401", "`os` imported but unused"]],
        "mypy": [["calc.py", 5, null, "return-value", "Incompatible return value type (got \"str\", expected \"int\")"]],
        "pyright": [["calc.py", 5, 12, "reportReturnType", "Type \"str\" is not assignable to return type \"int\""]],
        "pytest": [["tests/test_calc.py", 5, null, "AssertionError", "AssertionError: assert '1' == 2"]],
        "pytest-import": [["tests/test_broken.py", 1, null, null, "ModuleNotFoundError: No module named 'nowhere'"]],
        "unittest": [["test_unit.py", 6, null, null, "AssertionError: 1 != 2"]],
    });
    for (tool, expected) in cases.as_object().unwrap() {
        let fixture = format!(
            "{}/tests/fixtures/output/{tool}.txt",
            env!("CARGO_MANIFEST_DIR")
        );
        let errors = condensed(&std::fs::read_to_string(fixture).unwrap());
        let row = |error: &Value| {
            json!(["file", "line", "col", "code", "message"].map(|field| &error[field]))
        };
        assert_eq!(
            errors
                .as_array()
                .unwrap()
                .iter()
                .map(row)
                .collect::<Value>(),
            *expected,
            "{tool}"
        );
    }
}

#[test]
fn times_and_addresses_are_not_places_and_unknown_output_gives_its_last_lines() {
    let errors = condensed(
        "12:30:45: starting\nhttp://example.com:80: refused\n127.0.0.1:5432: refused\nit broke\x07\n",
    );
    assert!(
        errors
            .as_array()
            .unwrap()
            .iter()
            .all(|error| error["file"].is_null()),
        "{errors:#}"
    );
    let last = json!({"source": "tool", "file": null, "line": null, "col": null, "code": null, "message": "it broke"});
    assert_eq!(errors[3], last);
}

#[test]
fn at_most_eight_errors_are_shown_with_the_path_of_the_whole_log() {
    let sandbox =
        with_config("[checks.full]\nc = { run = 'seq -f a.c:%g:1:no 50; exit 1', dir = 'lib' }");
    sandbox.write("lib/a.c", "");
    let result = sandbox.gate(&["check", "--json"]).exits(1).json();
    assert_eq!(result["errors"].as_array().unwrap().len(), 8);
    let log = result["checks"][0]["log"].as_str().unwrap();
    assert_eq!(std::fs::read_to_string(log).unwrap().lines().count(), 50);
    sandbox.gate(&["check"]).says("lib/a.c:8:1: no").says(log);
}

#[test]
fn a_python_warning_does_not_hide_why_the_check_failed() {
    let errors = condensed(
        "/usr/lib/tool/config.py:189: UserWarning: It is deprecated.\nthe mutation score is 9%\n",
    );
    assert_eq!(
        errors.as_array().unwrap().last().unwrap()["message"],
        "the mutation score is 9%"
    );
}
