//! Desktop notifications, by command and over a private bus.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixListener;
use std::process::{Child, Stdio};

use serde_json::json;

use crate::budgets::turn;
use crate::sandbox::{OPUS, SONNET, Sandbox, eventually, start};

/// A sandbox whose notifications are appended to `~/shown`.
fn listening(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let notifier = sandbox.script("~/notifier", r#"printf '%s|%s|%s\n' "$@" >> ~/shown"#);
    sandbox.user_config(&format!(
        "notify_command = [{notifier:?}, '{{urgency}}', '{{title}}', '{{other}} {{body}}']\n{more}"
    ));
    sandbox
}

/// The notifications so far. A last refusal shows that the earlier ones have had their time.
fn shown(sandbox: &Sandbox, expected: usize) -> Vec<String> {
    sandbox.launch(SONNET, json!({"subagent_type": "last", "model": "opus"}));
    let mut lines = eventually("the notifications", || {
        let lines: Vec<String> = std::fs::read_to_string(sandbox.path("~/shown"))
            .ok()?
            .lines()
            .map(String::from)
            .collect();
        (lines.len() > expected && lines.iter().any(|line| line.contains("last"))).then_some(lines)
    });
    lines.retain(|line| !line.contains("last"));
    lines.sort();
    lines
}

#[test]
fn a_notifier_gets_text_as_arguments_with_no_shell() {
    let sandbox = listening("");
    sandbox.launch(
        SONNET,
        json!({"subagent_type": "$(touch x) {urgency}", "model": "opus"}),
    );
    let body = "Agent `$(touch x) {urgency}` would run on a heavy model: opus, pinned in the call.";
    assert_eq!(
        shown(&sandbox, 1),
        [format!(
            "critical|gate blocked $(touch x) {{urgency}}|{{other}} {body}"
        )]
    );
}

#[test]
fn starts_and_stops_are_throttled_separately_and_any_heavy_turn_counts() {
    let sandbox = listening("");
    for id in ["a", "b"] {
        sandbox.launch(OPUS, json!({})).is_silent();
        sandbox
            .hook(&sandbox.event(
                "SubagentStart",
                json!({"agent_id": id, "agent_type": "general-purpose"}),
            ))
            .is_silent();
        sandbox
            .stop_agent(
                id,
                &[
                    turn("1", SONNET, 0),
                    turn("2", OPUS, 0),
                    turn("3", SONNET, 0),
                ]
                .concat(),
            )
            .is_silent();
    }
    let titles: Vec<String> = shown(&sandbox, 2)
        .iter()
        .map(|line| line.split('|').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(
        titles,
        ["gate: heavy agent finished", "gate: heavy agent running"]
    );
}

#[test]
fn a_granted_or_light_launch_raises_no_alarm_when_it_starts() {
    let sandbox = listening("throttle_seconds = 0");
    sandbox.gate(&["grant", "agent"]).ok();
    let transcript = sandbox.write("~/s.jsonl", turn("1", OPUS, 0));
    for model in ["opus", "haiku"] {
        sandbox.launch(OPUS, json!({"model": model})).is_silent();
        let agent = json!({"agent_id": model, "agent_type": "general-purpose", "transcript_path": transcript});
        sandbox
            .hook(&sandbox.event("SubagentStart", agent))
            .is_silent();
    }
    assert_eq!(
        shown(&sandbox, 1),
        ["normal|gate: agent granted|{other} general-purpose runs on opus, pinned in the call."]
    );
}

#[test]
fn a_frozen_bus_does_not_hold_the_verdict() {
    let sandbox = Sandbox::new();
    let socket = sandbox.temp.join("bus");
    let bus = UnixListener::bind(&socket).unwrap();
    let sandbox = sandbox.with_env(
        "DBUS_SESSION_BUS_ADDRESS",
        &format!("unix:path={}", socket.display()),
    );
    sandbox
        .launch(SONNET, json!({"model": "opus"}))
        .is("deny", "opus");
    // The verdict is in, though nobody has answered the notifier. It hangs up by itself at its time limit.
    let (mut connection, _) = bus.accept().unwrap();
    assert!(std::io::copy(&mut connection, &mut std::io::sink()).unwrap() > 0);
}

struct Ended(Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs dbus-daemon and dbus-monitor"]
fn a_refusal_reaches_a_real_bus_as_plain_text() {
    let sandbox = Sandbox::new();
    let policy = r#"<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/></policy>"#;
    let config = format!(
        "<busconfig><listen>unix:path={}/bus</listen>{policy}</busconfig>",
        sandbox.temp.display()
    );
    let config = format!(
        "--config-file={}",
        sandbox.write("~/bus.xml", config).display()
    );
    let mut daemon = Ended(start(sandbox.command("dbus-daemon").args([
        &config,
        "--nofork",
        "--print-address",
    ])));
    let address = BufReader::new(daemon.0.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let heard = File::create(sandbox.path("~/heard")).unwrap();
    let _monitor = Ended(
        sandbox
            .command("dbus-monitor")
            .args(["--address", &address])
            .stdout(heard)
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let sandbox = sandbox.with_env("DBUS_SESSION_BUS_ADDRESS", &address);
    eventually("the listener", || {
        sandbox.read("~/heard").contains("NameLost").then_some(())
    });
    sandbox
        .launch(SONNET, json!({"subagent_type": "<b>", "model": "opus"}))
        .is("deny", "opus");
    let heard = eventually("the notification", || {
        Some(sandbox.read("~/heard")).filter(|heard| heard.contains("urgency"))
    });
    assert!(
        heard.contains("member=Notify") && heard.contains("Agent `&lt;b&gt;` would run"),
        "{heard}"
    );
}
