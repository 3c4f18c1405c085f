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

/// On Windows a job object is the group. The system ends its processes when gate's handle to it closes.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no job objects")]
mod platform {
    use std::io;
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};
    use std::ptr::null;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
        SetInformationJobObject, TerminateJobObject,
    };
    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

    #[derive(Debug)]
    pub struct Group {
        job: OwnedHandle,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            // SAFETY: both arguments may be null, and nothing else owns the new handle.
            let created =
                unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
            let job = OwnedHandle::try_from(created).map_err(|_| io::Error::last_os_error())?;
            let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
            // SAFETY: the pointer and the size are those of the structure that this class names.
            let is_set = unsafe {
                SetInformationJobObject(
                    job.as_raw_handle(),
                    JobObjectExtendedLimitInformation,
                    (&raw const limits).cast(),
                    size_of_val(&limits) as u32,
                )
            };
            if is_set == 0 {
                return Err(io::Error::last_os_error());
            }
            let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
            // SAFETY: both handles are open. It fails for a child that has ended already, which is no harm.
            unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
            Ok((Self { job }, child))
        }

        pub fn terminate(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        }
    }

    /// Lets the command outlive gate. It would otherwise inherit gate's pipes, and the host would wait for it.
    pub fn lead(command: &mut Command) {
        let streams = [
            io::stdin().as_raw_handle(),
            io::stdout().as_raw_handle(),
            io::stderr().as_raw_handle(),
        ];
        for stream in streams {
            // SAFETY: the call only fails if the handle is not valid.
            unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
        }
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    }

    pub fn end_led_by(leader: u32, _by_force: bool) {
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &leader.to_string()])
            .output();
    }
}
