//! `gate hook`. It is reached before any argument parser, always exits 0, and prints nothing but its reply.

use std::io::Read;

use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::chat;
use crate::domain::event::Kind;
use crate::domain::exit::Exit;
use crate::domain::limits::{self, MAX_PAYLOAD};
use crate::domain::text::clipped;
use crate::domain::verdict::Reply;
use crate::hook;
use crate::hosts::{Host, Payload};
use crate::store::activity;
use crate::sys::trace::debug;
use crate::sys::{files, output, signals};

/// Answer one hook event, read as JSON from standard input. The host runs this
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate hook --harness droid < payload.json")]
pub struct Args {
    /// The host that sent the event
    #[arg(long, default_value = Host::DEFAULT.name, value_parser = PossibleValuesParser::new(host_names()))]
    pub harness: String,
}

fn host_names() -> Vec<&'static str> {
    Host::ALL.iter().map(|host| host.name).collect()
}

/// `args` follow the verb. One that gate does not know is ignored: exit code 2 would block the host's call.
pub fn run(args: &[String]) -> Exit {
    let mut name = Host::DEFAULT.name;
    for (index, arg) in args.iter().enumerate() {
        if let Some(value) = arg.strip_prefix("--harness=") {
            name = value;
        } else if arg == "--harness" {
            name = args.get(index + 1).map_or("", String::as_str);
        } else if arg == "--plugin" {
            name = Host::of_plugin().table().name;
        }
    }
    answer_for(name)
}

pub fn answer_for(host_name: &str) -> Exit {
    signals::survive_file_size_limit();
    // The payload is read in any case, so that the host's write does not fail.
    let payload = read_payload();
    let Some(host) = Host::named(host_name) else {
        report_unknown_host(host_name);
        return Exit::Fine;
    };
    if let Some(bytes) = payload {
        answer_again_after_a_panic(host, bytes);
        answer(host, bytes);
    }
    Exit::Fine
}

/// `None` if it cannot be read, or is too large.
fn read_payload() -> Option<&'static [u8]> {
    let mut bytes = Vec::with_capacity(16 << 10);
    let mut input = std::io::stdin().take(MAX_PAYLOAD as u64 + 1);
    if input.read_to_end(&mut bytes).ok()? > MAX_PAYLOAD {
        debug!("the payload is over {MAX_PAYLOAD} bytes");
        return None;
    }
    Some(bytes.leak())
}

/// There is no telling which of the two streams such a host shows.
fn report_unknown_host(name: &str) {
    let message = format!(
        "gate guards nothing here: `{}` is not a host that it knows. Give --harness one of: {}.",
        clipped(name, 40),
        host_names().join(", ")
    );
    output::raw(format!("{}\n", json!({"systemMessage": message})).as_bytes());
    output::note(message);
}

/// The likeliest panic is a parser's. One more try without them gives the verdict on text that cannot be read.
fn answer_again_after_a_panic(host: Host, bytes: &'static [u8]) {
    std::panic::set_hook(Box::new(move |_| {
        // A second panic on this thread would abort the process.
        if limits::turn_parsers_off()
            && let Ok(thread) = std::thread::Builder::new().spawn(move || answer(host, bytes))
        {
            let _ = thread.join();
        }
        std::process::exit(Exit::Fine as i32)
    }));
}

fn answer(host: Host, bytes: &[u8]) {
    let json = files::decode(bytes);
    let Some(payload) = Payload::parse(host, &json) else {
        debug!("the payload is not a JSON object");
        return;
    };
    let host = payload.host();
    if let Err(error) = host.adapter.record(&payload) {
        let mut reply = Reply::default();
        reply.for_user.push(format!("gate: {error:#}"));
        output::raw(payload.encode(&reply).unwrap_or_default().as_bytes());
        return;
    }
    let Some(event) = payload.decode() else {
        debug!("gate has nothing to do at this event");
        return;
    };
    let reply = match chat::respond(host, &event) {
        Some(reply) => reply,
        None => hook::respond(host, &event, payload.input()),
    };
    if let Some(answer) = payload.encode(&reply) {
        output::raw(answer.as_bytes());
    }
    let source = match event.kind {
        Kind::Spawn(_) | Kind::Request(_) => activity::MODULE,
        _ => host.name,
    };
    activity::fired(source).set();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A panic ends the process, so the test runs a copy of itself, with no home to keep anything in.
    #[test]
    fn a_panic_exits_0_with_a_verdict() {
        if crate::sys::env::flag("PANIC") {
            let call = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
            answer_again_after_a_panic(Host::DEFAULT, call);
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
