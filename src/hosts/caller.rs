//! Tells an agent's shell from a person's.

use std::path::PathBuf;

use super::table::Host;
use crate::domain::marker;
use crate::sys::env;
use crate::sys::terminal::Terminal;

/// Every variable that marks an agent's shell.
pub fn markers() -> impl Iterator<Item = &'static str> {
    let of_hosts = Host::ALL.iter().flat_map(|host| host.markers);
    let own = &[marker::GATE_AGENT, marker::WORKER];
    of_hosts.chain(own).copied()
}

/// Every variable that can hold a session's id. gate's own is first: it is set for the innermost client.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    let of_hosts = Host::ALL.iter().filter_map(|host| host.session_variable);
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
    if let Some(session) = session_variables().find_map(env::text) {
        return Some(session);
    }
    Host::ALL.iter().find_map(|host| session_in(*host))
}

/// The host whose shell this process runs in, if that shell belongs to `session`.
pub fn host_of(session: &str) -> Option<Host> {
    let mut hosts = Host::ALL.to_vec();
    hosts.retain(|host| session_in(*host).as_deref() == Some(session));
    // Several hosts have gate's own variable.
    let marked = hosts.iter().find(|host| is_marked_by(**host));
    marked.or(hosts.first()).copied()
}

fn session_in(host: Host) -> Option<String> {
    match host.session_variable {
        Some(variable) => env::text(variable),
        None if is_marked_by(host) => host.adapter.shell_session(),
        None => None,
    }
}

fn is_marked_by(host: Host) -> bool {
    host.markers.iter().any(|name| env::flag(name))
}

/// In a hook: the folder in which the session was started.
pub fn project_dir() -> Option<PathBuf> {
    Host::ALL
        .iter()
        .find_map(|host| env::path(host.project_variable?))
}
