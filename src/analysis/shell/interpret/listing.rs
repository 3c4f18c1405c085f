//! Lists the paths that globs and searches select. A limit that cuts a listing short is recorded, never passed over.

use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;

use super::search::{Search, Test};
use super::state::Shell;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::limit::Unreadable;
use crate::analysis::shell::value::{
    UNKNOWN, is_wildcard, matches, search_index, search_mark, shown,
};
use crate::analysis::shell::world::Kind;
use crate::domain::role;

/// The paths that a walk has yet to visit, nearest the top first. Folders such as `node_modules` come last, so that
/// they cannot use up a limit before the project's own files are seen.
struct Queue<T> {
    sources: VecDeque<T>,
    generated: VecDeque<T>,
}

impl<T> Queue<T> {
    fn starting_at(first: T) -> Self {
        Self {
            sources: VecDeque::from([first]),
            generated: VecDeque::new(),
        }
    }

    fn push(&mut self, name: &str, item: T) {
        if role::is_tool_folder(name) {
            self.generated.push_back(item);
        } else {
            self.sources.push_back(item);
        }
    }

    fn pop(&mut self) -> Option<T> {
        match self.sources.pop_front() {
            Some(item) => Some(item),
            None => self.generated.pop_front(),
        }
    }
}

impl Shell<'_> {
    /// The entries of a folder, by name.
    fn entries(&mut self, folder: &str) -> Vec<(String, Kind)> {
        let folder = self.absolute(folder);
        let mut entries = Vec::new();
        if self.entries_left > 0 {
            entries = self.world.entries(Path::new(&folder), self.entries_left);
        }
        self.entries_left = self.entries_left.saturating_sub(entries.len().max(1));
        if self.entries_left == 0 {
            self.give_up(&Unreadable::TooManyEntries);
        }
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries
    }

    /// The paths that `pattern` matches, spelled as the pattern spells them. `**/` spans folders, as in zsh.
    pub fn glob(&mut self, pattern: &str) -> Vec<String> {
        let pieces: Vec<&str> = pattern.split_inclusive('/').collect();
        let mut found = Vec::new();
        // Each item is a path so far, and how many pieces it has matched.
        let mut queue = Queue::starting_at((String::new(), 0));
        let mut has_recursed = false;
        while let Some((path, matched)) = queue.pop() {
            if !self.spend(1 + path.len() / 4) {
                break;
            }
            let Some(piece) = pieces.get(matched) else {
                found.push(path);
                continue;
            };
            if !piece.contains(is_wildcard) {
                // Below `**/`, a plain name is only a match where it exists.
                let path = path + piece;
                if !has_recursed || self.world.kind(Path::new(&self.absolute(&path))).is_some() {
                    queue.push("", (path, matched + 1));
                }
                continue;
            }
            let glob = shown(piece);
            let is_recursive = glob == "**/" || glob == "***/";
            if is_recursive {
                has_recursed = true;
                queue.push("", (path.clone(), matched + 1));
            }
            let next = if is_recursive { matched } else { matched + 1 };
            let slash = if glob.ends_with('/') { "/" } else { "" };
            for (name, kind) in self.entries(&path) {
                let is_visible = !name.starts_with('.') || glob.starts_with('.');
                if !is_visible || !matches(glob.trim_end_matches('/'), &name) {
                    continue;
                }
                let entry = format!("{path}{name}{slash}");
                // A link to a folder matches `*/`, but `**/` does not follow it.
                if slash.is_empty()
                    || kind == Kind::Folder
                    || !is_recursive && self.is_folder_on_disk(&entry)
                {
                    queue.push(&name, (entry, next));
                }
            }
        }
        found
    }

    fn is_folder_on_disk(&self, path: &str) -> bool {
        self.world.kind(Path::new(&self.absolute(path))) == Some(Kind::Folder)
    }

    /// The matches of `value` if it is a glob that has any, and otherwise `value` itself, as in a shell.
    pub fn matches_or_itself(&mut self, value: &str) -> Vec<String> {
        if value.contains(is_wildcard) {
            let matches = self.glob(value);
            if !matches.is_empty() {
                return matches;
            }
        }
        vec![value.into()]
    }

    /// The value that stands for the paths of `search`, which are listed only if something changes them.
    pub fn defer(&mut self, search: Search) -> String {
        let Some(mark) = search_mark(self.searches.len()) else {
            self.give_up(&Unreadable::TooManySearches);
            return UNKNOWN.into();
        };
        self.searches.push(search);
        mark.into()
    }

    /// If `text` stands for the paths of a search, the value that stands for those of them that pass `filter`.
    pub fn narrowed(&mut self, text: &str, filter: impl FnOnce() -> Test) -> Option<String> {
        let (mut search, "") = self.search_in(text.trim_end())? else {
            return None;
        };
        search.filters.push(Rc::new(filter()));
        Some(self.defer(search))
    }

    /// If `value` starts with the mark of a search: that search, and the rest of `value`.
    pub fn search_in<'v>(&self, value: &'v str) -> Option<(Search, &'v str)> {
        let mut rest = value.chars();
        let index = search_index(rest.next()?)?;
        let search = self.searches.get(index)?;
        Some((search.clone(), rest.as_str()))
    }

    /// The paths that `search` selects under `root`, for a program that does `act` to them.
    pub(super) fn selected_paths(
        &mut self,
        search: &Search,
        root: &str,
        act: Act,
        enough: usize,
    ) -> Vec<String> {
        // Reading is too common to pay for a walk: the names that are asked for say enough.
        let mut paths = Vec::new();
        if act != Act::Read {
            paths = match self.tracked_files(search) {
                Some(files) => files,
                None => self.walk(search, root, enough),
            };
        }
        if paths.is_empty() {
            for name in search.expression.names() {
                paths.push(format!("{root}/{name}"));
            }
        }
        paths.retain(|path| search.passes_filters(path));
        if act == Act::Read {
            return paths;
        }
        for test in &search.contents {
            paths = self.files_with_line(paths, test);
        }
        paths
    }

    fn tracked_files(&mut self, search: &Search) -> Option<Vec<String>> {
        let pathspecs = search.pathspecs.as_ref()?;
        // A git process counts for as much as a thousand entries.
        self.entries_left = self.entries_left.checked_sub(1000)?;
        let files = self
            .world
            .tracked_files(Path::new(&search.folder), pathspecs)?;
        Some(
            files
                .iter()
                .map(|file| file.to_string_lossy().into_owned())
                .collect(),
        )
    }

    fn files_with_line(&mut self, paths: Vec<String>, test: &Test) -> Vec<String> {
        let mut matching = Vec::new();
        for path in paths {
            let file = self.absolute(&path);
            let Some(text) = self.world.text(Path::new(&file), self.search_bytes_left) else {
                continue;
            };
            self.search_bytes_left = self
                .search_bytes_left
                .saturating_sub(text.len().saturating_mul(test.size()));
            if self.search_bytes_left == 0 {
                self.give_up(&Unreadable::TooMuchText);
                break;
            }
            if text.lines().any(|line| test.on_text(line) != Some(false)) {
                matching.push(path);
            }
        }
        matching
    }

    /// Walks the folders under `root` as `find` would, until it has selected `enough` paths.
    pub fn walk(&mut self, search: &Search, root: &str, enough: usize) -> Vec<String> {
        let Some(kind) = self.kind(root) else {
            return Vec::new();
        };
        let steps = 1 + search.expression.size();
        let mut selected = Vec::new();
        let mut queue = Queue::starting_at((root.to_owned(), kind, 0));
        while let Some((path, kind, depth)) = queue.pop() {
            if selected.len() >= enough || !self.spend(steps) {
                break;
            }
            let visit = search.visit(&path, kind, depth);
            if kind == Kind::Folder && !visit.is_pruned && depth < *search.depths.end() {
                for (name, kind) in self.entries(&path) {
                    let below = format!("{}/{name}", path.trim_end_matches('/'));
                    // Only a folder is worth putting off, and most entries are files.
                    let item = (below, kind, depth + 1);
                    match kind {
                        Kind::Folder => queue.push(&name, item),
                        Kind::File => queue.sources.push_back(item),
                    }
                }
            }
            if visit.is_selected {
                selected.push(path);
            }
        }
        selected
    }
}
