//! Plays a host: sends the hook's events round a call, and really runs it.

use serde_json::{Value, json};

use crate::sandbox::{Answer, SESSION, Sandbox, merged, run};

/// A call whose first event has been sent.
pub struct Started<'a> {
    sandbox: &'a Sandbox,
    pub payload: Value,
    pub answer: Answer,
}

impl<'a> Started<'a> {
    /// It gets a refused call approved, as a person would.
    pub fn new(sandbox: &'a Sandbox, payload: Value) -> Self {
        let mut answer = sandbox.hook(&payload);
        if answer.decision() == "deny" {
            sandbox.gate(&["approve", &answer.approval_id()]).ok();
            answer = sandbox.hook(&payload);
        }
        Self {
            sandbox,
            payload,
            answer,
        }
    }

    pub fn shell(sandbox: &'a Sandbox, session: &str, command: &str) -> Self {
        let call = sandbox.call("Bash", json!({"command": command}));
        Self::new(sandbox, merged(call, json!({"session_id": session})))
    }

    /// Runs the command and reports its end.
    pub fn run(self) -> Answer {
        let command = self.payload["tool_input"]["command"].as_str().unwrap();
        let ran = run(self.sandbox.command("sh").args(["-c", command]), "");
        match ran.code {
            0 => self.end(json!({})),
            _ => self.end(json!({"hook_event_name": "PostToolUseFailure", "error": "Exit code"})),
        }
    }

    pub fn end(self, fields: Value) -> Answer {
        let after = json!({"hook_event_name": "PostToolUse", "tool_response": {}});
        self.sandbox
            .hook(&merged(merged(self.payload, after), fields))
    }
}

/// A whole shell call. Gives the answer to its last event.
pub fn shell(sandbox: &Sandbox, command: &str) -> Answer {
    Started::shell(sandbox, SESSION, command).run()
}

/// A whole call of the Write tool.
pub fn write(sandbox: &Sandbox, path: &str, content: &str) {
    let input = json!({"file_path": sandbox.path(path), "content": content});
    let call = Started::new(sandbox, sandbox.call("Write", input));
    sandbox.write(path, content);
    call.end(json!({})).is_silent();
}

/// A call whose command the hook cannot see into.
pub fn script(sandbox: &Sandbox, body: &str) -> Answer {
    sandbox.write("~/script.sh", body);
    shell(sandbox, "sh ~/script.sh")
}

pub fn prompt(sandbox: &Sandbox, text: &str) -> Answer {
    sandbox.hook(&sandbox.event("UserPromptSubmit", json!({"prompt": text})))
}

pub fn told_agent(answer: &Answer) -> &str {
    let context = &answer.0["hookSpecificOutput"]["additionalContext"];
    context.as_str().unwrap_or_default()
}

pub fn told_person(answer: &Answer) -> &str {
    answer.0["systemMessage"].as_str().unwrap_or_default()
}
