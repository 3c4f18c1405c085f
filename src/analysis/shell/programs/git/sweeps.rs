//! The git commands that lose nothing, and still rearrange uncommitted work.

use crate::analysis::shell::arguments::Grammar;
use crate::analysis::shell::effect::{Effect, Reach, Sweep};
use crate::analysis::shell::interpret::{Shell, selection};
use crate::analysis::shell::value::is_known;

pub fn note(shell: &mut Shell, subcommand: &str, words: &[String]) {
    let args = Grammar::valued("-m --message -s --source").parse(words);
    let operands = args.operands.as_slice();
    let stashed = if args.has("-u -a --include-untracked --all") {
        Reach::Everything
    } else {
        Reach::Tracked
    };
    let (reach, paths) = match (subcommand, operands) {
        _ if args.has("-h --help -n --dry-run") => return,
        ("add" | "stage", _) if args.has("-u --update") => (Reach::Tracked, operands),
        ("add" | "stage", _) => (Reach::Everything, operands),
        ("rm", _) if args.has("--cached") => (Reach::Tracked, operands),
        ("restore", _) if args.has("-S --st[aged]") => (Reach::Staged, operands),
        // A revision among the operands matches no file. On its own it stands for every file.
        ("reset", _) if args.has("--soft --ha[rd]") => return,
        ("reset", [only]) if args.separator != Some(0) && !shell.exists(only) => {
            (Reach::Staged, &[][..])
        }
        ("reset", _) => (Reach::Staged, operands),
        ("stash", _) if operands.is_empty() || args.separator == Some(0) => (stashed, operands),
        ("stash", ["push", paths @ ..]) => (stashed, paths),
        ("stash", ["save", ..]) => (stashed, &[][..]),
        _ => return,
    };
    let dir = shell.scope.folder.clone();
    let paths = selection(paths);
    if is_known(&dir) {
        shell.record(Effect::Sweep(Sweep {
            dir: dir.into(),
            paths,
            reach,
        }));
    }
}
