//! `gate explain` gives the hook's verdict, and changes nothing.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_script_is_explained_call_by_call_with_its_count() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "fixed.js",
        "for (const a of [1, 2, 3]) await agent(a, { model: 'haiku' })\nawait agent('merge')",
    );
    sandbox.write(
        ".claude/workflows/open.js",
        "\nawait parallel(args.map(a => () => agent(a, { model: 'haiku' })))",
    );
    sandbox
        .gate(&["explain", "fixed.js"])
        .ok()
        .says("deny: this workflow")
        .says("line 1: agent() on haiku")
        .says("agents: 4\n");
    sandbox
        .gate(&["explain", "fixed.js", "--model", "sonnet"])
        .ok()
        .says("allow: this workflow");
    sandbox.write("W.JS", "await agent('merge')");
    sandbox
        .gate(&["explain", "W.JS"])
        .ok()
        .says("deny: this workflow");
    sandbox
        .gate(&["explain", "workflow:open"])
        .ok()
        .says("agents: unbounded at line 2\n");
}

#[test]
fn explaining_spends_and_records_nothing() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['index.js']");
    sandbox.write("index.js", "console.log(1)");
    let explained = sandbox.gate(&["explain", "index.js", "--json"]).ok().json();
    assert_eq!(
        [
            &explained["kind"],
            &explained["verdict"],
            &explained["findings"][0]["rule"]
        ],
        ["path", "deny", "forbidden-path"]
    );
    assert!(!sandbox.path("~/.local").exists());
    sandbox.gate(&["grant", "edit:index.js"]).ok();
    sandbox
        .gate(&["explain", "index.js"])
        .ok()
        .says("allow: an edit")
        .says("lifts the rule forbidden-path");
    assert_eq!(
        sandbox.gate(&["grants", "--json"]).json()[0]["remaining"],
        json!(1)
    );
}

#[test]
fn a_command_is_explained_by_its_parse_its_rule_and_the_way_forward() {
    let sandbox = Sandbox::new();
    sandbox.write("work", "committed");
    sandbox.commit_all("start");
    sandbox.write("work", "edited");
    let explained = sandbox
        .gate(&["explain", r#"mode=--hard; sh -c "git reset $mode""#])
        .ok();
    explained
        .says("ask: this command")
        .says("\n  git reset --hard\n")
        .says("gate (discard-")
        .says("work");
    assert_eq!(sandbox.gate(&["snapshots", "--json"]).json(), json!([]));
}
