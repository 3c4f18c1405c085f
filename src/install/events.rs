//! The events that gate needs from each host. Once released these stay as they are: Codex asks its user to review a
//! hook again after any change.

use crate::hosts::Host;

#[derive(Debug, Clone, Copy)]
pub struct Event {
    pub name: &'static str,
    /// The tools that it fires for.
    pub matcher: Option<&'static str>,
}

const fn always(name: &'static str) -> Event {
    Event {
        name,
        matcher: None,
    }
}

const fn for_tools(name: &'static str, matcher: &'static str) -> Event {
    Event {
        name,
        matcher: Some(matcher),
    }
}

const CLAUDE: &[Event] = &[
    for_tools("PreToolUse", ".*"),
    for_tools(
        "PostToolUse",
        "^(Workflow|Write|Edit|MultiEdit|NotebookEdit)$",
    ),
    always("SubagentStart"),
    always("SubagentStop"),
    always("Stop"),
    always("SessionStart"),
    always("SessionEnd"),
    always("UserPromptSubmit"),
    always("UserPromptExpansion"),
    always("ConfigChange"),
];

/// Claude Code 2.1.220 lacks these. In its settings they would raise a dialog at every start, so they go in the plugin
/// folder, in a file of their own.
pub const CLAUDE_RECENT: &[Event] = &[always("PreSkillShellCommand"), always("Interrupt")];

const DROID: &[Event] = &[
    for_tools(
        "PreToolUse",
        "^(Execute|Create|Edit|MultiEdit|ApplyPatch|Task|Read)$",
    ),
    for_tools("PostToolUse", "^(Create|Edit|MultiEdit|ApplyPatch)$"),
    always("SubagentStop"),
    always("Stop"),
    always("SessionStart"),
    always("SessionEnd"),
    always("UserPromptSubmit"),
];

const CODEX: &[Event] = &[
    for_tools("PreToolUse", "^(Bash|apply_patch|.*spawn_agent)$"),
    for_tools("PostToolUse", "^apply_patch$"),
    always("SubagentStart"),
    always("SubagentStop"),
    always("Stop"),
    always("SessionStart"),
    always("SessionEnd"),
    always("UserPromptSubmit"),
    always("Interrupt"),
];

/// Those that go in the host's settings.
pub fn of(host: Host) -> &'static [Event] {
    match host {
        Host::Claude => CLAUDE,
        Host::Droid => DROID,
        Host::Codex => CODEX,
    }
}
