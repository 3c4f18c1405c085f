//! Desktop notifications. A detached copy of gate delivers each one, so a frozen bus never delays a verdict.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::env;
use crate::domain::text;

/// The first argument of the copy that delivers. It is not part of the interface.
pub const DELIVER: &str = "__notify";

const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Urgency {
    Normal,
    Critical,
}

#[derive(Debug, Serialize, Deserialize)]
struct Notification {
    urgency: Urgency,
    title: String,
    body: String,
    command: Vec<String>,
}

/// Returns at once. `command` is the user's `notify_command`, or empty for the desktop's own service.
pub fn send(command: &[String], urgency: Urgency, title: &str, body: &str) {
    let (title, body) = (text::clipped(title, 100), text::clipped(body, 400));
    let notification = Notification {
        urgency,
        title,
        body,
        command: command.to_vec(),
    };
    let (Ok(program), Ok(notification)) =
        (env::this_program(), serde_json::to_string(&notification))
    else {
        return;
    };
    let mut child = Command::new(program);
    child
        .args([DELIVER, &notification])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // A supervisor ends whatever its workers leave behind with this mark.
    child.env_remove(crate::domain::marker::RUN);
    // A group of its own outlives the hook's, which a host may end.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut child, 0);
    let _ = child.spawn();
}

/// Whether there is anywhere to show a notification.
pub fn has_desktop() -> bool {
    let has_bus = || env::path("XDG_RUNTIME_DIR").is_some_and(|dir| dir.join("bus").exists());
    !cfg!(target_os = "linux") || env::raw("DBUS_SESSION_BUS_ADDRESS").is_some() || has_bus()
}

/// The detached copy's whole job. It gives up at the time limit, and ends the notifier with it.
pub fn deliver(notification: &str) {
    let Ok(notification) = serde_json::from_str::<Notification>(notification) else {
        return;
    };
    if notification.show_in_time().is_none() {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::getpid(),
            rustix::process::Signal::KILL,
        );
    }
}

/// Shows one through the desktop's own service, and waits to hear how that went.
pub fn try_out() -> Result<()> {
    let (title, body) = ("gate doctor".to_owned(), "Notifications work.".to_owned());
    let shown = Notification {
        urgency: Urgency::Normal,
        title,
        body,
        command: Vec::new(),
    }
    .show_in_time();
    shown.unwrap_or_else(|| Err(anyhow!("it gave no answer in {} s", TIME_LIMIT.as_secs())))
}

impl Notification {
    /// `None` if the time limit came first.
    fn show_in_time(self) -> Option<Result<()>> {
        let (sender, outcome) = mpsc::channel();
        std::thread::spawn(move || drop(sender.send(self.show())));
        outcome.recv_timeout(TIME_LIMIT).ok()
    }

    fn show(&self) -> Result<()> {
        if let Some((program, args)) = self.command.split_first() {
            Command::new(env::expand_home(program.into()))
                .args(args.iter().map(|arg| self.fill(arg)))
                .status()?;
            return Ok(());
        }
        let mut notification = notify_rust::Notification::new();
        notification
            .appname("gate")
            .summary(&self.title)
            .body(&self.body);
        #[cfg(all(unix, not(target_os = "macos")))]
        {
            // The freedesktop services read the body as markup.
            notification.body(
                &self
                    .body
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;"),
            );
            notification.urgency(match self.urgency {
                Urgency::Normal => notify_rust::Urgency::Normal,
                Urgency::Critical => notify_rust::Urgency::Critical,
            });
        }
        notification
            .show()
            .map(drop)
            .map_err(|error| anyhow!("{error}"))
    }

    /// One pass, so that a placeholder inside the title or the body stays text.
    fn fill(&self, template: &str) -> String {
        let urgency = if self.urgency == Urgency::Critical {
            "critical"
        } else {
            "normal"
        };
        let values = [
            ("urgency}", urgency),
            ("title}", &self.title),
            ("body}", &self.body),
        ];
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = values
                .iter()
                .find_map(|(name, value)| Some((*value, piece.strip_prefix(name)?)));
            let (value, rest) = known.unwrap_or(("{", piece));
            filled.extend([value, rest]);
        }
        filled
    }
}
