//! The files that git's pathspecs cover.

use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::value::{is_search, is_wildcard, shown};

/// Without `--`, git takes a word for a path if it is no revision. A file by that name is the best sign there is.
pub fn is_path(shell: &mut Shell, word: &str) -> bool {
    is_pattern(word) || word.starts_with('.') || word.contains(is_search) || shell.exists(word)
}

/// Whether a pathspec is a glob, or has magic such as `:/`.
pub fn is_pattern(pathspec: &str) -> bool {
    pathspec.starts_with(':') || pathspec.contains(['*', '?']) || pathspec.contains(is_wildcard)
}

/// The value that stands for the tracked files that `pathspecs` cover. With none, that is all below the folder.
pub fn tracked(shell: &mut Shell, pathspecs: &[&str]) -> String {
    let mut search = search(shell, pathspecs);
    search.pathspecs = Some(pathspecs.iter().map(|pathspec| shown(pathspec)).collect());
    shell.defer(search)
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
