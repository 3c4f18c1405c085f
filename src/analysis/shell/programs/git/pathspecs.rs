//! The files that git's pathspecs cover.

use std::path::Path;

use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::value::{is_known, is_search, is_wildcard, shown};

/// What starting git counts for.
const STEPS_PER_PROCESS: usize = 100_000;

/// Without `--`, git takes a word for a path if it is no revision. A file by that name is the best sign there is.
pub fn is_path(shell: &mut Shell, word: &str) -> bool {
    is_pattern(word) || word.starts_with('.') || word.contains(is_search) || shell.exists(word)
}

/// Whether a pathspec is a glob, or has magic such as `:/`.
pub fn is_pattern(pathspec: &str) -> bool {
    pathspec.starts_with(':') || pathspec.contains(['*', '?']) || pathspec.contains(is_wildcard)
}

/// Whether a pathspec is a pattern or a folder, so that git has to say which files it covers.
pub fn names_many(shell: &mut Shell, pathspec: &str) -> bool {
    is_known(pathspec) && (is_pattern(pathspec) || shell.is_folder(pathspec))
}

/// The value that stands for the tracked files that `pathspecs` cover. With none, that is all below the folder.
pub fn tracked(shell: &mut Shell, pathspecs: &[&str]) -> String {
    let mut search = search(shell, pathspecs);
    search.pathspecs = Some(pathspecs.iter().map(|pathspec| shown(pathspec)).collect());
    shell.defer(search)
}

/// The files that `pathspecs` cover and that `revision` would change. If git cannot say, that is all that it tracks.
pub fn changed(
    shell: &mut Shell,
    revision: &str,
    pathspecs: &[&str],
    with_deleted: bool,
) -> Vec<String> {
    let spelled: Vec<String> = pathspecs.iter().map(|pathspec| shown(pathspec)).collect();
    let folder = shell.scope.folder.clone();
    if is_known(revision)
        && is_known(&folder)
        && shell.spend(STEPS_PER_PROCESS)
        && let Some(files) =
            shell
                .world
                .changed_files(Path::new(&folder), revision, &spelled, with_deleted)
    {
        return files
            .iter()
            .map(|file| file.to_string_lossy().into_owned())
            .collect();
    }
    vec![tracked(shell, pathspecs)]
}

/// As [`tracked`], but for every file that is there.
pub fn on_disk(shell: &mut Shell, pathspec: &str) -> String {
    let search = search(shell, &[pathspec]);
    shell.defer(search)
}

fn search(shell: &Shell, pathspecs: &[&str]) -> Search {
    let mut tests = Vec::new();
    for pathspec in pathspecs {
        let path = format!("./{}", pathspec.trim_start_matches("./"));
        let path = path.trim_end_matches("/.").trim_end_matches('/');
        tests.push(Test::path(path));
        tests.push(Test::path(&format!("{path}/*")));
    }
    let expression = Test::any_given(tests).among_sources(Vec::new());
    Search::new(&shell.scope.folder, [".".into()].into(), expression)
}
