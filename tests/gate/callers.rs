//! Who is a person, and who is an agent.

use crate::sandbox::{GATE, Sandbox, run};

#[test]
fn no_clients_shell_can_mint_a_grant() {
    let markers = [
        "AI_AGENT",
        "CLAUDE_CODE_CHILD_SESSION",
        "COPILOT_CLI",
        "CURSOR_AGENT",
        "GEMINI_CLI",
        "OPENCODE",
        "QWEN_CODE",
    ];
    let sandbox = Sandbox::new();
    for marker in markers {
        let mut grant = sandbox.command(GATE);
        grant.args(["grant", "agent"]).env(marker, "1");
        run(&mut grant, "").exits(2).says(marker);
    }
    sandbox.gate(&["grants"]).ok().says("No active grants");
}

#[test]
#[ignore = "needs util-linux's script and setsid"]
fn an_ides_marker_alone_is_a_person_only_in_a_terminal() {
    let sandbox = Sandbox::new().with_env("CLAUDECODE", "1");
    let in_terminal = ["-qec", "gate grant agent", "/dev/null"];
    run(sandbox.command("script").args(in_terminal), "")
        .ok()
        .says("Granted");
    run(
        sandbox
            .command("setsid")
            .args(["-w", "gate", "grant", "agent"]),
        "",
    )
    .exits(2);
    sandbox
        .as_agent("script", &in_terminal)
        .exits(2)
        .says("human");
}
