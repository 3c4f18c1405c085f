//! A process group that ends when it is dropped or when gate dies, even by `kill -9`.

pub use platform::{Group, end_led_by, lead};

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// Waits on a pipe that only gate holds open. As the group's leader it also keeps the group's id from being reused.
    const WATCHDOG: &str = "trap '' TERM; read _; kill -s TERM 0; sleep 1; kill -s KILL 0";

    #[derive(Debug)]
    pub struct Group {
        watchdog: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let mut watchdog = Command::new("/bin/sh");
            watchdog
                .args(["-c", WATCHDOG])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let group = Self {
                watchdog: watchdog.process_group(0).spawn()?,
            };
            let child = command
                .process_group(Pid::from_child(&group.watchdog).as_raw_pid())
                .spawn()?;
            Ok((group, child))
        }

        pub fn terminate(&self) {
            end_led_by(self.watchdog.id(), false);
        }
    }

    /// Gives the command a group of its own, which outlives gate.
    pub fn lead(command: &mut Command) {
        command.process_group(0);
    }

    pub fn end_led_by(leader: u32, by_force: bool) {
        let signal = if by_force { Signal::KILL } else { Signal::TERM };
        if let Ok(leader) = leader.try_into()
            && let Some(leader) = Pid::from_raw(leader)
        {
            let _ = kill_process_group(leader, signal);
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            let _ = kill_process_group(Pid::from_child(&self.watchdog), Signal::KILL);
            let _ = self.watchdog.wait();
        }
    }
}

/// Windows has no groups to signal, so the tree under the child stands in for one, and only while gate lives.
#[cfg(not(unix))]
mod platform {
    use std::io;
    use std::process::{Child, Command};

    #[derive(Debug)]
    pub struct Group {
        child: u32,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let child = command.spawn()?;
            Ok((Self { child: child.id() }, child))
        }

        pub fn terminate(&self) {
            end_led_by(self.child, false);
        }
    }

    pub fn lead(_command: &mut Command) {}

    pub fn end_led_by(leader: u32, _by_force: bool) {
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &leader.to_string()])
            .output();
    }
}
