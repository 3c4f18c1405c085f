//! Kills the processes that left a job's group, as an agent's shells do. They are found by a variable they inherit.

/// Kills every process whose environment has exactly this variable and value. Only Linux lets gate look.
#[cfg(target_os = "linux")]
pub fn end(name: &str, value: &str) {
    use rustix::process::{Signal, kill_process};

    /// Rounds of 20 ms. The first few leave time to remove a lock file.
    const GRACE_ROUNDS: u32 = 15;
    const ROUNDS: u32 = 100;

    let variable = format!("{name}={value}");
    for round in 0..ROUNDS {
        let pids = processes_with(&variable);
        if pids.is_empty() {
            return;
        }
        for pid in pids {
            if round == 0 {
                let _ = kill_process(pid, Signal::TERM);
            } else if round >= GRACE_ROUNDS {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

#[cfg(target_os = "linux")]
fn processes_with(variable: &str) -> Vec<rustix::process::Pid> {
    let mut pids = Vec::new();
    for folder in super::files::entries("/proc".as_ref()) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let Ok(number) = name.parse() else {
            continue;
        };
        let environment = std::fs::read(folder.join("environ")).unwrap_or_default();
        let mut entries = environment.split(|&byte| byte == 0);
        if entries.any(|entry| entry == variable.as_bytes()) {
            pids.extend(rustix::process::Pid::from_raw(number));
        }
    }
    pids
}

#[cfg(not(target_os = "linux"))]
pub fn end(_name: &str, _value: &str) {}
