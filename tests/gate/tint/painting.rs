use std::io::Write;
use std::process::Command;

use super::with_settings;
use crate::sandbox::{Sandbox, eventually, finish, run, start};

const RESET: &str = "\x1b]111\x07";
const SETTINGS: &str =
    "[places]\n\"~/app/vault\" = \"#111111\"\n[commands]\n\"echo prod\" = \"#222222\"\n";

fn set(hex: &str) -> String {
    format!("\x1b]11;{hex}\x07")
}

/// A shell line in a pseudo-terminal, whose output is also kept in `~/screen`.
fn in_terminal(sandbox: &Sandbox, line: &str) -> Command {
    let mut script = sandbox.command("script");
    script
        .args(["-qefc", line])
        .arg(sandbox.path("~/screen"))
        .env("TERM", "xterm-256color")
        .env("SHELL", "/bin/sh");
    script
}

fn painted(sandbox: &Sandbox, line: &str) -> String {
    run(&mut in_terminal(sandbox, line), "").ok().stdout
}

fn wait_for(sandbox: &Sandbox, sequence: &str, times: usize) {
    let screen = || {
        String::from_utf8_lossy(&std::fs::read(sandbox.path("~/screen")).unwrap_or_default())
            .into_owned()
    };
    eventually(&format!("{sequence:?}"), || {
        (screen().matches(sequence).count() >= times).then_some(())
    });
}

#[test]
#[ignore = "needs script"]
fn the_sequence_goes_to_the_terminal_and_not_into_a_captured_prompt() {
    let sandbox = with_settings("not toml");
    assert_eq!(
        painted(&sandbox, "gate tint -c '#112233' > ~/captured"),
        set("#112233")
    );
    assert_eq!(sandbox.read("~/captured"), "");
    assert_eq!(painted(&sandbox, "gate tint"), RESET);
}

#[test]
#[ignore = "needs setsid"]
fn without_a_terminal_it_goes_to_standard_output() {
    let ran = run(
        Sandbox::new()
            .command("setsid")
            .args(["-w", "gate", "tint", "-v", "-c", "jade"]),
        "",
    )
    .ok();
    assert_eq!(
        (ran.stdout, ran.stderr.as_str()),
        (set("#121C18"), "jade (#121C18), from --color\n")
    );
}

#[test]
#[ignore = "needs script"]
fn a_stored_colour_holds_until_it_is_cleared() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.ai/gate/tint-override", "red");
    let screen = painted(
        &sandbox,
        "gate tint; gate tint set jade; gate tint -c blue; gate tint clear; gate tint",
    );
    assert_eq!(
        screen,
        [
            set("#201314"),
            set("#121C18"),
            set("#121C18"),
            RESET.into(),
            RESET.into()
        ]
        .concat()
    );
}

#[test]
#[ignore = "needs script"]
fn the_base_colour_starts_on_leaving_a_folder_and_stays_in_that_terminal() {
    let sandbox = Sandbox::new();
    let (down, out) = ("OLDPWD=/a gate tint -d /a/b", "OLDPWD=/a gate tint -d /c");
    assert_eq!(
        painted(&sandbox, &format!("{down}; {out}; {down}")),
        [RESET, &set("#18191B"), &set("#18191B")].concat()
    );
    assert_eq!(painted(&sandbox, down), RESET);
}

#[test]
#[ignore = "needs script and tmux"]
fn tmux_passes_the_sequences_on() {
    let sandbox = Sandbox::new();
    sandbox.write("~/tmux.conf", "set -g allow-passthrough on\n");
    // Each is sent until it has been seen, since tmux drops what arrives while it redraws.
    let until = |file: &str, command: &str| {
        format!("for _ in $(seq 600); do [ -e ~/{file} ] && break; {command}; sleep 0.1; done")
    };
    sandbox.script(
        "~/pane",
        &[
            until("one", "gate tint -c '#112233'"),
            until("two", "gate tint"),
        ]
        .join("\n"),
    );
    let mut tmux = start(&mut in_terminal(
        &sandbox,
        "tmux -S ~/socket -f ~/tmux.conf new-session ~/pane",
    ));
    let _keyboard = tmux.stdin.take();
    let tmux = std::thread::spawn(|| finish(tmux));
    wait_for(&sandbox, &set("#112233"), 1);
    sandbox.write("~/one", "");
    wait_for(&sandbox, RESET, 1);
    sandbox.write("~/two", "");
    tmux.join().unwrap().ok();
}

#[test]
#[ignore = "needs script and tmux"]
fn tmux_colours_the_pane_when_passthrough_is_off() {
    let sandbox = Sandbox::new();
    sandbox.write("~/tmux.conf", "set -as terminal-features ',xterm*:RGB'\n");
    sandbox.script(
        "~/pane",
        "gate tint -c '#112233'; for _ in $(seq 600); do [ -e ~/seen ] && break; sleep 0.1; done",
    );
    let mut tmux = start(&mut in_terminal(
        &sandbox,
        "tmux -S ~/socket -f ~/tmux.conf new-session ~/pane",
    ));
    let _keyboard = tmux.stdin.take();
    let tmux = std::thread::spawn(|| finish(tmux));
    wait_for(&sandbox, "48;2;17;34;51m", 1);
    sandbox.write("~/seen", "");
    tmux.join().unwrap().ok();
}

/// Loads the snippet twice, as sourcing a start-up file again does, and follows the colours through a short session.
fn follow_shell(shell: &str, file: &str, load: &str, status: &str) {
    let sandbox = with_settings(SETTINGS);
    sandbox.write("vault/key", "");
    sandbox.write(file, format!("{load}\n{load}\n"));
    let mut session = start(&mut in_terminal(&sandbox, shell));
    let typed =
        format!("cd vault\necho prod 'a\"b'\ncd ..\nsh -c 'exit 7'\necho status-{status}\nexit\n");
    wait_for(&sandbox, RESET, 1);
    let mut keyboard = session.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    let screen = finish(session).ok().says("status-7").stdout;
    let sequences = screen
        .split("\x1b]")
        .filter_map(|rest| rest.split_once('\x07'))
        .map(|(body, _)| body);
    let mut colors: Vec<&str> = sequences
        .filter(|body| body.starts_with("11;#") || *body == "111")
        .collect();
    assert_eq!(
        colors
            .iter()
            .filter(|color| **color == "11;#222222")
            .count(),
        1
    );
    colors.dedup();
    assert_eq!(
        colors,
        [
            "111",
            "11;#111111",
            "11;#222222",
            "11;#111111",
            "11;#18191B"
        ],
        "{screen:?}"
    );
}

#[test]
#[ignore = "needs script and zsh"]
fn zsh_follows_folders_and_commands() {
    follow_shell(
        "zsh -d",
        "~/.zshrc",
        "eval \"$(gate tint snippet zsh)\"",
        "$?",
    );
}

#[test]
#[ignore = "needs script and bash"]
fn bash_follows_folders_and_commands() {
    follow_shell(
        "bash",
        "~/.bashrc",
        "eval \"$(gate tint snippet bash)\"",
        "$?",
    );
}

#[test]
#[ignore = "needs script and fish"]
fn fish_follows_folders_and_commands() {
    follow_shell(
        "fish --private",
        "~/.config/fish/config.fish",
        "gate tint snippet fish | source",
        "$status",
    );
}
