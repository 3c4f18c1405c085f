//! Desktop notifications. A detached copy of gate delivers each one, so a frozen bus never delays a verdict.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::{env, group};
use crate::domain::{marker, text};

/// The first argument of the copy that delivers. It is not part of the interface.
pub const DELIVER: &str = "__notify";

const TIMEOUT: Duration = Duration::from_secs(5);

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
    let notification = Notification {
        urgency,
        title: text::clipped(title, 100),
        body: text::clipped(body, 400),
        command: command.to_vec(),
    };
    // A notification that cannot be sent changes no verdict. `gate doctor` tests them.
    let _ = spawn_deliverer(&notification);
}

fn spawn_deliverer(notification: &Notification) -> Result<()> {
    let mut child = Command::new(env::this_program()?);
    child
        .args([DELIVER, &serde_json::to_string(notification)?])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // A supervisor kills the leftover processes that have this variable.
    child.env_remove(marker::RUN);
    // A host may kill the hook's own process group.
    group::lead(&mut child);
    child.spawn()?;
    Ok(())
}

/// Whether there is anywhere to show a notification.
pub fn has_desktop() -> bool {
    if !cfg!(target_os = "linux") || env::raw("DBUS_SESSION_BUS_ADDRESS").is_some() {
        return true;
    }
    env::path("XDG_RUNTIME_DIR").is_some_and(|dir| dir.join("bus").exists())
}

/// The detached copy's whole job. At the timeout it kills itself and the notifier.
pub fn deliver(notification: &str) {
    let Ok(notification) = serde_json::from_str::<Notification>(notification) else {
        return;
    };
    if notification.show_with_timeout().is_none() {
        group::end_led_by(std::process::id(), true);
    }
}

/// Shows one through the desktop's own service, and waits for the result.
pub fn try_out() -> Result<()> {
    let notification = Notification {
        urgency: Urgency::Normal,
        title: "gate doctor".to_owned(),
        body: "Notifications work.".to_owned(),
        command: Vec::new(),
    };
    match notification.show_with_timeout() {
        Some(result) => result,
        None => bail!("it gave no answer in {} s", TIMEOUT.as_secs()),
    }
}

impl Notification {
    /// `None` if it timed out.
    fn show_with_timeout(self) -> Option<Result<()>> {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let _ = sender.send(self.show());
        });
        receiver.recv_timeout(TIMEOUT).ok()
    }

    fn show(&self) -> Result<()> {
        let Some((program, args)) = self.command.split_first() else {
            return self.show_on_desktop();
        };
        Command::new(env::expand_home(program.into()))
            .args(args.iter().map(|arg| self.fill(arg)))
            .status()?;
        Ok(())
    }

    /// The texts are arguments of the script, so they stay text.
    #[cfg(target_os = "macos")]
    fn show_on_desktop(&self) -> Result<()> {
        let script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        let output = Command::new("/usr/bin/osascript")
            .args(["-e", script, "--", &self.title, &self.body])
            .output()?;
        if !output.status.success() {
            return Err(anyhow!(
                "{}",
                String::from_utf8_lossy(&output.stderr).trim()
            ));
        }
        Ok(())
    }

    #[cfg(not(target_os = "macos"))]
    fn show_on_desktop(&self) -> Result<()> {
        let mut notification = notify_rust::Notification::new();
        notification
            .appname("gate")
            .summary(&self.title)
            .body(&self.body);
        #[cfg(unix)]
        {
            // The freedesktop services read the body as markup.
            let escaped = self
                .body
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            notification.body(&escaped);
            notification.urgency(match self.urgency {
                Urgency::Normal => notify_rust::Urgency::Normal,
                Urgency::Critical => notify_rust::Urgency::Critical,
            });
        }
        match notification.show() {
            Ok(_) => Ok(()),
            Err(error) => Err(anyhow!("{error}")),
        }
    }

    /// One pass, so that a placeholder inside the title or the body stays text.
    fn fill(&self, template: &str) -> String {
        let urgency = match self.urgency {
            Urgency::Normal => "normal",
            Urgency::Critical => "critical",
        };
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (value, rest) = match piece.split_once('}') {
                Some(("urgency", rest)) => (urgency, rest),
                Some(("title", rest)) => (self.title.as_str(), rest),
                Some(("body", rest)) => (self.body.as_str(), rest),
                _ => ("{", piece),
            };
            filled.push_str(value);
            filled.push_str(rest);
        }
        filled
    }
}
