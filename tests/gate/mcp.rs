//! `gate mcp`, spoken to over its standard streams.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::sandbox::{GATE, Sandbox, finish, start};

struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn connect(sandbox: &Sandbox) -> Self {
        let mut server = start(sandbox.command(GATE).arg("mcp"));
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(
            client.request("initialize", hello)["result"]["serverInfo"]["name"],
            "gate"
        );
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value, succeeds: bool) -> Value {
        let result =
            self.request("tools/call", json!({"name": name, "arguments": arguments}))["result"]
                .clone();
        assert_eq!(result["isError"], !succeeds, "{result:#}");
        result["structuredContent"].clone()
    }
}

fn broken_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("[checks.preflight]\nlint = 'echo noise; ! grep -Hn broken a.txt'");
    sandbox.write("a.txt", "broken\n");
    sandbox.commit_all("start");
    sandbox
}

#[test]
fn a_client_takes_a_loop_to_a_verified_commit() {
    let sandbox = broken_project();
    let mut client = Client::connect(&sandbox);
    assert!(
        client
            .call("scan", json!({}), true)
            .to_string()
            .contains("a.txt")
    );
    client.call("check", json!({}), false);
    client.call(
        "loop_start",
        json!({"goal": "Mend it", "until": "grep -q mended a.txt"}),
        true,
    );
    client.call("loop_add", json!({"paths": ["a.txt"]}), true);
    client.call("loop_next", json!({}), true);
    client.call("loop_finish", json!({}), false);
    sandbox.write("a.txt", "mended\n");
    client.call("loop_commit", json!({"message": "fix: mend a"}), true);
    assert_eq!(
        client.call("loop_finish", json!({}), true)["status"],
        sandbox.gate(&["loop", "status", "--json"]).json()["status"]
    );
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s"]), "fix: mend a");
    drop(client.server.stdin.take());
    finish(client.server).ok();
}

#[test]
fn nothing_that_only_a_person_may_do_is_on_offer() {
    let sandbox = broken_project();
    let mut client = Client::connect(&sandbox);
    let tools = client.request("tools/list", json!({}))["result"]["tools"].clone();
    for tool in tools.as_array().unwrap() {
        assert!(
            !["grant", "approve", "stop", "register", "restore"]
                .iter()
                .any(|verb| tool["name"].to_string().contains(verb))
        );
        assert_eq!(tool["inputSchema"]["type"], "object");
    }
    assert!(client.request("tools/call", json!({"name": "loop_stop"}))["error"].is_object());
    client.call(
        "loop_start",
        json!({"goal": "g", "adopt": ["a.txt"]}),
        false,
    );
    client.call(
        "loop_start",
        json!({"goal": "g", "iterations": 1000}),
        false,
    );
    assert!(
        client
            .call(
                "loop_start",
                json!({"goal": "g", "until": "gate grant agent"}),
                false
            )
            .to_string()
            .contains("human-only")
    );
    assert_eq!(
        client.call("explain", json!({"what": "git push --no-verify"}), true)["verdict"],
        "deny"
    );
}

#[test]
fn with_a_cleared_environment_check_uses_the_committed_config() {
    let sandbox = broken_project();
    sandbox.project_config("[checks.preflight]\nlint = 'true'");
    sandbox.gate(&["check"]).ok();
    let result = Client::connect(&sandbox).call("check", json!({}), false);
    assert!(result["errors"].to_string().contains("broken"), "{result}");
}

#[test]
fn with_a_cleared_environment_checks_and_git_hooks_see_an_agent() {
    let sandbox = broken_project();
    sandbox.script(".git/hooks/pre-commit", r#"echo "$GATE_AGENT" > ~/hook"#);
    let mut client = Client::connect(&sandbox);
    let until = r#"test "$GATE_AGENT" = 1"#;
    client.call("loop_start", json!({"goal": "g", "until": until}), true);
    client.call("loop_add", json!({"paths": ["a.txt"]}), true);
    client.call("loop_next", json!({}), true);
    sandbox.write("a.txt", "mended\n");
    client.call("loop_commit", json!({"message": "fix: mend a"}), true);
    client.call("loop_finish", json!({}), true);
    assert_eq!(sandbox.read("~/hook"), "1\n");
}
