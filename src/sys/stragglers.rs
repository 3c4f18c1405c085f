//! Ends the processes that left a job's group, as an agent's shells do, by a mark in the environment that they inherit.

/// Ends every process whose environment has exactly this variable and value. Only Linux lets gate look.
#[cfg(target_os = "linux")]
pub fn end(name: &str, value: &str) {
    use rustix::process::{Pid, Signal, kill_process};

    /// Rounds of 20 ms. The first few leave time to remove a lock file.
    const POLITE_ROUNDS: u32 = 15;
    const ROUNDS: u32 = 100;

    let mark = format!("{name}={value}");
    let marked = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let variables = std::fs::read(entry.path().join("environ")).ok()?;
        variables
            .split(|&byte| byte == 0)
            .any(|variable| variable == mark.as_bytes())
            .then_some(pid)
    };
    for round in 0..ROUNDS {
        let found: Vec<Pid> = std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(marked)
            .collect();
        if found.is_empty() {
            return;
        }
        for pid in found
            .into_iter()
            .filter(|_| round == 0 || round >= POLITE_ROUNDS)
        {
            let _ = kill_process(
                pid,
                if round == 0 {
                    Signal::TERM
                } else {
                    Signal::KILL
                },
            );
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

#[cfg(not(target_os = "linux"))]
pub fn end(_name: &str, _value: &str) {}
