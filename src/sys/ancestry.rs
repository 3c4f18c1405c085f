//! The processes above this one. Git tells a hook nothing about `--amend`, but its own command line does.

/// Hook managers put a few shells and interpreters between git and gate.
const MAX_DEPTH: usize = 16;

/// The id and the arguments of the nearest `git` above this process, where the system shows them.
pub fn git() -> Option<(u32, Vec<String>)> {
    let mut pid = std::process::id();
    for _ in 0..MAX_DEPTH {
        let (parent, words) = describe(pid)?;
        if words
            .first()
            .is_some_and(|name| name.rsplit('/').next() == Some("git"))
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
    let read = |name| {
        Some(
            String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{name}")).ok()?)
                .into_owned(),
        )
    };
    let parent = read("status")?
        .lines()
        .find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
    Some((
        parent,
        read("cmdline")?.split('\0').map(str::to_owned).collect(),
    ))
}

#[cfg(not(target_os = "linux"))]
fn describe(pid: u32) -> Option<(u32, Vec<String>)> {
    let mut ps = std::process::Command::new("ps");
    let output = ps
        .args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &pid.to_string()])
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut words = text.split_whitespace();
    Some((
        words.next()?.parse().ok()?,
        words.map(str::to_owned).collect(),
    ))
}
