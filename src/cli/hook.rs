//! `gate hook`. It is reached before any argument parser, always exits 0, and prints nothing but its reply.

use std::io::Read;

use super::chat;
use crate::domain::event::{Host, Kind};
use crate::domain::exit::Exit;
use crate::domain::limits::MAX_PAYLOAD;
use crate::hook::{self, Context};
use crate::host::Payload;
use crate::store::activity::{self, Source};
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
    std::panic::set_hook(Box::new(|_| {}));
    signals::survive_file_size_limit();
    let _ = std::panic::catch_unwind(|| answer(args.iter().find_map(named).unwrap_or(Host::Claude)));
    Exit::Fine
}

fn answer(host: Host) -> Option<()> {
    let mut bytes = Vec::with_capacity(16 << 10);
    let size = std::io::stdin().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes).ok()?;
    let json = files::decode(Some(&bytes).filter(|_| size <= MAX_PAYLOAD)?);
    let payload = Payload::parse(host, &json)?;
    let event = payload.event()?;
    let reply = chat::respond(&event).unwrap_or_else(|| hook::respond(&Context::new(&event, payload.input())));
    if let Some(answer) = payload.answer(&reply) {
        output::raw(answer.as_bytes());
    }
    activity::fired(if matches!(event.kind, Kind::Spawn(_)) { Source::Module } else { Source::Host(host) }).set();
    Some(())
}
