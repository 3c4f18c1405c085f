//! Windows' shells and system programs, as any shell starts them.

use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, UNKNOWN, is_known, shown};
use crate::analysis::shell::windows::{self, Switches, without_globs};
use crate::analysis::shell::{cmd, powershell};

pub const PROGRAMS: &[Program] = &[
    program("pwsh powershell PowerShell")
        .options_first()
        .prints(start_powershell),
    program("cmd CMD").options_first().prints(start_cmd),
    program("wsl")
        .valued("-d -u --distribution --user --cd")
        .options_first()
        .unless("-l --list --status --shutdown")
        .prints(wsl),
    program("robocopy").acts(robocopy),
    program("xcopy").acts(|shell, call| {
        let paths = Switches::parse(call.words, "exclude").paths();
        shell.spawn(&[owned(&["cp", "-r", "--"]), paths].concat(), call.input);
    }),
    program("attrib icacls takeown").acts(change_permissions),
    program("format").acts(|shell, call| {
        let drive = call.args.operand(0);
        if drive.len() == 2 && drive.ends_with(':') {
            shell.record(Effect::Device(drive.into()));
        }
    }),
    program("diskpart").acts(|shell, _| shell.record(Effect::Device("a disk".into()))),
    program("runas gsudo")
        .options_first()
        .prints(|shell, call| {
            shell.record(Effect::Elevate(call.name.into()));
            let switches = Switches::parse(call.words, "user savecred noprofile netonly env");
            cmd::run(shell, &command_line(&owned(&switches.operands)), call.input)
        }),
];

/// PowerShell's own options that take a value. They may be cut short.
const POWERSHELL_VALUED: &str = "ex[ecutionpolicy] ep w[indowstyle] o[utputformat] of inp[utformat] if \
    config[urationname] settings[file] v[ersion]";

fn start_powershell(shell: &mut Shell, call: &Call) -> Stream {
    shell.subshell(|shell| {
        shell.drop_unexported();
        match powershell_script(shell, call) {
            Some(script) => powershell::run(shell, &without_globs(&script), call.input).output,
            None => call.input.transformed(),
        }
    })
}

/// `None` for a script on the disk, which is a program like any other.
fn powershell_script(shell: &mut Shell, call: &Call) -> Option<String> {
    let mut words = call.words.iter();
    while let Some(word) = words.next() {
        let option = word.trim_start_matches(['-', '/']).to_lowercase();
        let is_option =
            word.starts_with(['-', '/']) && option.chars().all(|c| c.is_ascii_alphabetic());
        if !is_option {
            if word.to_lowercase().ends_with(".ps1") || call.name == "pwsh" {
                return written_script(shell, word);
            }
            return Some(format!("{word} {}", words.as_slice().join(" ")));
        } else if is_listed("c[ommand] cwa commandwithargs", &option) {
            if words.as_slice() == ["-"] {
                break;
            }
            return Some(words.as_slice().join(" "));
        } else if is_listed("e[ncodedcommand] ec", &option) {
            let script = decode(words.next()?);
            if script.is_none() {
                shell.record(Effect::CannotTell(
                    "its encoded PowerShell cannot be decoded".into(),
                ));
            }
            return script;
        } else if is_listed("f[ile]", &option) {
            match words.next()?.as_str() {
                "-" => break,
                path => return written_script(shell, path),
            }
        } else if is_listed("wo[rkingdirectory] wd", &option) {
            shell.change_folder(&windows::path(words.next()?));
        } else if is_listed(POWERSHELL_VALUED, &option) {
            words.next();
        }
    }
    Some(call.input.text().into())
}

fn written_script(shell: &mut Shell, path: &str) -> Option<String> {
    match shell.content(&windows::path(path)) {
        Stream::Text(script) => Some(script),
        _ => None,
    }
}

/// The text of `-EncodedCommand`, which is UTF-16 in base64.
fn decode(encoded: &str) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if !is_known(encoded) {
        return None;
    }
    let mut bytes = Vec::new();
    let mut bits = 0usize;
    let mut count = 0;
    for digit in encoded.trim_end_matches('=').chars() {
        bits = (bits << 6 | DIGITS.find(digit)?) & 0xFFFF;
        count += 6;
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    Some(encoding_rs::UTF_16LE.decode(&bytes).0.into_owned())
}

fn start_cmd(shell: &mut Shell, call: &Call) -> Stream {
    let mut line = call.input.text().to_owned();
    for (index, word) in call.words.iter().enumerate() {
        // Git Bash needs the slash doubled, and the line may follow with no blank.
        if word.starts_with('/')
            && let Some(attached) = word
                .trim_start_matches('/')
                .strip_prefix(['c', 'C', 'k', 'K'])
        {
            line = format!("{attached} {}", command_line(&call.words[index + 1..]));
            break;
        }
    }
    shell.subshell(|shell| {
        shell.drop_unexported();
        cmd::run(shell, &without_globs(&line), call.input)
    })
}

/// The line that `cmd` gets. It drops the quotes round a lone word.
fn command_line(words: &[String]) -> String {
    if let [line] = words {
        return match line.strip_prefix('"') {
            Some(inner) if inner.ends_with('"') && inner.matches('"').count() != 2 => {
                inner[..inner.len() - 1].into()
            }
            _ => line.clone(),
        };
    }
    let mut quoted = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_program = index > 0 || word.contains(":\\") && !word.contains(" /");
        if word.contains(' ') && is_program && !word.contains('"') {
            quoted.push(format!("\"{word}\""));
        } else {
            quoted.push(word.clone());
        }
    }
    quoted.join(" ")
}

fn wsl(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.has("--unregister") {
        let name = shown(call.args.operand(0));
        shell.record(Effect::Device(format!("the disk of {name}").into()));
        return Stream::EMPTY;
    }
    match call.args.operands.as_slice() {
        [script] => run_script(shell, script, &[], call.input),
        words => shell.spawn(words, call.input),
    }
}

fn robocopy(shell: &mut Shell, call: &Call) {
    let switches = Switches::parse(call.words, "mir purge move mov");
    let paths = switches.paths();
    let [source, target, ..] = paths.as_slice() else {
        return;
    };
    if switches.has("l") {
        return;
    }
    let source = format!("{source}/");
    let mut words = vec!["rsync", "-r"];
    if switches.has("mir purge") {
        words.push("--delete");
    }
    if switches.has("move mov") {
        words.push("--remove-source-files");
    }
    words.extend(["--", &source, target]);
    shell.spawn(&words, &Stream::of(UNKNOWN));
}

fn change_permissions(shell: &mut Shell, call: &Call) {
    const CHANGES: &str = "grant deny remove reset setowner inheritance";
    let mut switches = Switches::parse(call.words, CHANGES);
    let is_change = match call.name {
        "attrib" => switches
            .operands
            .iter()
            .any(|word| word.starts_with(['+', '-'])),
        "icacls" => switches.has(CHANGES),
        _ => true,
    };
    switches
        .operands
        .retain(|word| !word.starts_with(['+', '-']));
    if is_change && let Some(path) = switches.paths().first() {
        let recursive = switches.has("s t r");
        shell.touch(Act::Mode { recursive }, path);
    }
}
