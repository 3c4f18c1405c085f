//! The commands that are built into `cmd`.

use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::value::{Stream, UNKNOWN, base_name, is_wildcard, shown};
use crate::analysis::shell::windows::{self, Switches};
use crate::analysis::shell::world::Kind;

/// What the builtin `name` prints, or `None` if there is no such builtin.
pub fn run(shell: &mut Shell, name: &str, words: &[String], input: &Stream) -> Option<Stream> {
    let switches = Switches::parse(words, "");
    let mut paths = switches.paths();
    let unix: &[&str] = match name {
        "echo" => return Some(Stream::line(&words.join(" "))),
        "rem" | "title" | "cls" | "pause" | "exit" => return Some(Stream::EMPTY),
        "dir" => return Some(Stream::of(UNKNOWN)),
        "set" => {
            if let Some((name, value)) = words.join(" ").split_once('=') {
                windows::set_variable(shell, name, value.trim_end());
            }
            return Some(Stream::EMPTY);
        }
        "rd" | "rmdir" if switches.has("s") => &["rm", "-rf", "--"],
        "rd" | "rmdir" => &["rmdir", "--"],
        "del" | "erase" => {
            for path in &paths {
                delete(shell, path, switches.has("s"));
            }
            return Some(Stream::EMPTY);
        }
        "md" | "mkdir" => &["mkdir", "--"],
        "type" => &["cat", "--"],
        "copy" | "move" => {
            if paths.len() == 1 {
                paths.push(".".into());
            }
            if name == "copy" {
                &["cp", "--"]
            } else {
                &["mv", "--"]
            }
        }
        "ren" | "rename" => {
            if let [from, to] = paths.as_mut_slice()
                && let Some((folder, _)) = from.rsplit_once('/')
            {
                *to = format!("{folder}/{to}");
            }
            &["mv", "-T", "--"]
        }
        "mklink" => {
            paths.reverse();
            &["ln", "-sn", "--"]
        }
        "cd" | "chdir" | "pushd" if paths.is_empty() => &["pwd"],
        "cd" | "chdir" | "pushd" => {
            // These take a path with blanks and no quotes.
            paths = vec![paths.join(" ")];
            if name == "pushd" { &["pushd"] } else { &["cd"] }
        }
        "popd" => &["popd"],
        _ => return None,
    };
    if switches.has("?") {
        return Some(Stream::of(UNKNOWN));
    }
    Some(shell.execute(&[owned(unix), paths].concat(), input))
}

/// `del` of a folder deletes the files in it, and `/s` looks for the name in every folder below.
fn delete(shell: &mut Shell, path: &str, is_recursive: bool) {
    let (root, name) = if !path.contains(is_wildcard) && shell.is_folder(path) {
        (path, "*")
    } else if !is_recursive {
        shell.execute(&owned(&["rm", "-f", "--", path]), &Stream::EMPTY);
        return;
    } else {
        match path.rsplit_once('/') {
            Some(("", name)) => ("/", name),
            Some((folder, name)) => (folder, name),
            None => (".", base_name(path)),
        }
    };
    let name = Test::Name {
        glob: shown(name),
        ignores_case: true,
    };
    let test = Test::All(vec![Test::Kind(Kind::File), name, Test::Action(0)]);
    let mut search = Search::new(&shell.scope.folder, [root.into()].into(), test);
    search.depths = if is_recursive { 1..=usize::MAX } else { 1..=1 };
    let option = if is_recursive && search.selects_everything() {
        "-rf"
    } else {
        "-f"
    };
    let found = shell.defer(search);
    shell.execute(&owned(&["rm", option, "--", &found]), &Stream::EMPTY);
}
