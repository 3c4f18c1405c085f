//! The processes above this one. Git tells a hook nothing about `--amend`, but its own command line does.

/// Hook managers put a few shells and interpreters between git and gate.
const MAX_DEPTH: usize = 16;

/// The ids of the processes above this one, the nearest first.
pub fn parents() -> impl Iterator<Item = u32> {
    let parent = |pid: &u32| Some(describe(*pid)?.0);
    std::iter::successors(parent(&std::process::id()), parent).take(MAX_DEPTH)
}

/// The id and the arguments of the nearest `git` above this process, where the system shows them.
pub fn git() -> Option<(u32, Vec<String>)> {
    let mut pid = std::process::id();
    for _ in 0..MAX_DEPTH {
        let (parent, words) = describe(pid)?;
        if let Some(program) = words.first()
            && program.rsplit('/').next() == Some("git")
        {
            return Some((pid, words));
        }
        pid = parent;
    }
    None
}

/// A process's parent and its arguments.
#[cfg(target_os = "linux")]
fn describe(pid: u32) -> Option<(u32, Vec<String>)> {
    let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let (_, rest) = status.split_once("\nPPid:")?;
    let parent = rest.split_whitespace().next()?.parse().ok()?;

    let command_line = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let command_line = String::from_utf8_lossy(&command_line);
    let words = command_line.split('\0').map(str::to_owned).collect();
    Some((parent, words))
}

#[cfg(not(target_os = "linux"))]
fn describe(pid: u32) -> Option<(u32, Vec<String>)> {
    let output = std::process::Command::new("ps")
        .args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &pid.to_string()])
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut words = text.split_whitespace();
    let parent = words.next()?.parse().ok()?;
    Some((parent, words.map(str::to_owned).collect()))
}
