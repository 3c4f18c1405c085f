//! Tells an agent's shell from a person's.

use super::Host;
use crate::domain::marker;
use crate::sys::env;

/// Every variable that marks an agent's shell.
pub fn markers() -> impl Iterator<Item = &'static str> {
    let of_hosts = Host::ALL.into_iter().flat_map(|host| host.table().markers);
    of_hosts
        .chain(&["GEMINI_CLI", marker::GATE_AGENT, marker::WORKER])
        .copied()
}

/// Every variable that can hold a session's id.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    [Host::Droid, Host::Claude, Host::Codex]
        .into_iter()
        .map(|host| host.session_variable)
}

/// The variable that marks this process as an agent's, if any does.
pub fn agent_marker() -> Option<&'static str> {
    markers().find(|name| env::flag(name))
}

/// The id of the host session that this process runs in.
pub fn session() -> Option<String> {
    session_variables().find_map(env::text)
}

/// The host whose shell this process runs in, if that shell belongs to `session`.
pub fn host_of(session: &str) -> Option<Host> {
    let hosts = [Host::Droid, Host::Claude, Host::Codex];
    hosts
        .into_iter()
        .find(|host| env::text(host.session_variable).as_deref() == Some(session))
}
