//! `gate hook`. It is reached before any argument parser, always exits 0, and prints nothing but its reply.

use std::io::Read;
use std::thread::JoinHandle;

use super::chat;
use crate::domain::event::{Host, Kind};
use crate::domain::exit::Exit;
use crate::domain::limits::{self, MAX_PAYLOAD};
use crate::hook::{self, Context};
use crate::hosts::Payload;
use crate::store::activity;
use crate::sys::{files, output, signals};

/// Answer one hook event, read as JSON from standard input. The host runs this
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate hook --harness droid < payload.json")]
pub struct Args {
    /// The host that sent the event
    #[arg(long, default_value = "claude", value_parser = Host::ALL.map(Host::name))]
    pub harness: String,
}

/// `args` follow the verb. One that gate does not know is ignored: exit code 2 would block the host's call.
pub fn run(args: &[String]) -> Exit {
    let named = |arg: &String| Host::named(arg.strip_prefix("--harness=").unwrap_or(arg));
    let host = args.iter().find_map(named).unwrap_or(Host::Claude);
    signals::survive_file_size_limit();
    let mut bytes = Vec::with_capacity(16 << 10);
    if std::io::stdin()
        .take(MAX_PAYLOAD as u64 + 1)
        .read_to_end(&mut bytes)
        .is_ok_and(|size| size <= MAX_PAYLOAD)
    {
        let bytes = &*bytes.leak();
        outlive_a_panic(host, bytes);
        answer(host, bytes);
    }
    Exit::Fine
}

/// The likeliest panic is a parser's. One more try without them gives the verdict on text that cannot be read.
fn outlive_a_panic(host: Host, bytes: &'static [u8]) {
    std::panic::set_hook(Box::new(move |_| {
        if limits::turn_parsers_off() {
            // A second panic on this thread would abort the process.
            let _ = std::thread::Builder::new()
                .spawn(move || answer(host, bytes))
                .map(JoinHandle::join);
        }
        std::process::exit(Exit::Fine as i32)
    }));
}

fn answer(host: Host, bytes: &[u8]) -> Option<()> {
    let json = files::decode(bytes);
    let payload = Payload::parse(host, &json)?;
    let event = payload.event()?;
    let reply = chat::respond(&event)
        .unwrap_or_else(|| hook::respond(&Context::new(&event, payload.input())));
    if let Some(answer) = payload.answer(&reply) {
        output::raw(answer.as_bytes());
    }
    activity::fired(if matches!(event.kind, Kind::Spawn(_)) {
        activity::MODULE
    } else {
        host.name
    })
    .set();
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A panic ends the process, so the test runs a copy of itself, with no home to keep anything in.
    #[test]
    fn a_panic_exits_0_with_a_verdict() {
        if crate::sys::env::flag("PANIC") {
            let call = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
            outlive_a_panic(Host::Claude, call);
            panic!("as a parser might");
        }
        let mut copy = std::process::Command::new(std::env::current_exe().unwrap());
        let ran = copy
            .arg("a_panic_exits_0_with_a_verdict")
            .env_clear()
            .env("PANIC", "1")
            .output()
            .unwrap();
        assert_eq!(
            (ran.status.code(), ran.stderr.as_slice()),
            (Some(0), &[][..])
        );
        assert!(
            String::from_utf8_lossy(&ran.stdout).contains("unreadable-command"),
            "{ran:?}"
        );
    }
}
