//! Tells an agent's shell from a person's.

use std::path::PathBuf;

use super::table::Host;
use crate::domain::marker;
use crate::sys::env;
use crate::sys::terminal::Terminal;

/// The markers of clients that gate has no hooks in. Their agents are agents all the same.
const OTHER_MARKERS: &[&str] = &[
    "COPILOT_CLI",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "PI_SESSION_ID",
    "QWEN_CODE",
    "QWEN_CODE_SESSION_ID",
];

/// Every variable that marks an agent's shell.
pub fn markers() -> impl Iterator<Item = &'static str> {
    let of_hosts = Host::ALL.iter().flat_map(|host| host.markers);
    let own = &[marker::GATE_AGENT, marker::WORKER];
    of_hosts.chain(OTHER_MARKERS).chain(own).copied()
}

/// Every variable that can hold a session's id. gate's own is first: it is set for the innermost client.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    let of_hosts = Host::ALL.iter().map(|host| host.session_variable);
    let others = of_hosts.filter(|name| *name != marker::GATE_SESSION);
    [marker::GATE_SESSION].into_iter().chain(others)
}

/// The variable that marks this process as an agent's, if any does.
pub fn agent_marker() -> Option<&'static str> {
    let set: Vec<&str> = markers().filter(|name| env::flag(name)).collect();
    // An IDE's terminal has that one marker. An agent that opens a terminal still has the others.
    if let [only] = set[..]
        && Host::ALL.iter().any(|host| host.ide_marker == Some(only))
        && Terminal::open().session().is_some()
    {
        return None;
    }
    set.first().copied()
}

/// In a hook: the variable that shows that an agent started the client. The client's own markers show nothing.
pub fn outer_agent_marker(host: Host) -> Option<&'static str> {
    markers().find(|name| !host.markers.contains(name) && env::flag(name))
}

/// The id of the host session that this process runs in.
pub fn session() -> Option<String> {
    session_variables().find_map(env::text)
}

/// The host whose shell this process runs in, if that shell belongs to `session`.
pub fn host_of(session: &str) -> Option<Host> {
    let variable = session_variables().find(|name| env::text(name).as_deref() == Some(session))?;
    let mut hosts = Host::ALL.iter().copied();
    hosts.find(|host| host.session_variable == variable)
}

/// In a hook: the folder in which the session was started.
pub fn project_dir() -> Option<PathBuf> {
    Host::ALL
        .iter()
        .find_map(|host| env::path(host.project_variable?))
}
