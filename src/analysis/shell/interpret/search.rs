//! Works out which paths a `find` selects, by walking the folders as it would.
//! A test that gate does not evaluate, such as `-mtime`, may go either way, so the answer errs towards more paths.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use super::Shell;
use crate::analysis::shell::effect::{Act, Effect, Place};
use crate::analysis::shell::limit::MAX_SEARCHED;
use crate::analysis::shell::value::{
    UNKNOWN, base_name, is_known, is_wildcard, matches, search_index, search_mark, shown,
};
use crate::analysis::shell::world::Kind;

const NOT_SOURCE: [&str; 5] = [".git", "node_modules", "target", ".venv", "venv"];

#[derive(Debug, Clone)]
pub struct Search {
    /// The folder that `find` runs in.
    pub folder: String,
    /// The starting points, as the command spells them.
    pub roots: Rc<[String]>,
    pub depths: std::ops::RangeInclusive<usize>,
    pub expression: Rc<Test>,
    /// The action whose paths are wanted.
    pub action: usize,
    /// What later stages of a pipeline ask of each path.
    pub filters: Vec<Rc<Test>>,
    /// What a line of each file must pass, as in `grep -l`.
    pub content: Option<Rc<Test>>,
    /// Set if only git can list the paths: what deleting them all amounts to. `roots` are then the paths, as values.
    pub loss: Option<Vec<Effect>>,
}

impl Search {
    /// Everything that `expression` picks with action 0, at any depth.
    pub fn new(folder: &str, roots: Rc<[String]>, expression: Test) -> Self {
        let (folder, expression) = (folder.into(), Rc::new(expression));
        let (filters, content, loss) = Default::default();
        Self {
            folder,
            roots,
            depths: 0..=usize::MAX,
            expression,
            action: 0,
            filters,
            content,
            loss,
        }
    }

    fn lets_through(&self, path: &str) -> bool {
        self.filters
            .iter()
            .all(|filter| filter.on_text(path) != Some(false))
    }
}

/// A regular expression, compiled only if a path is ever put to it.
#[derive(Debug)]
pub struct Pattern(String, OnceCell<Option<Regex>>);

impl Pattern {
    /// The basic syntax has the opposite idea of which of `operators` need a backslash.
    pub fn new(source: &str, operators: &str) -> Self {
        let mut extended = String::new();
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            match (
                character,
                (character == '\\').then(|| characters.next()).flatten(),
            ) {
                (_, Some(escaped)) if operators.contains(escaped) => extended.push(escaped),
                (_, Some(escaped)) => extended.extend(['\\', escaped]),
                _ if operators.contains(character) => extended.extend(['\\', character]),
                _ => extended.push(character),
            }
        }
        Self(extended, OnceCell::new())
    }

    pub fn wrapped(self, before: &str, after: &str) -> Self {
        Self(format!("{before}(?:{}){after}", self.0), self.1)
    }

    fn is_in(&self, path: &str) -> Option<bool> {
        let compile = || {
            RegexBuilder::new(&self.0)
                .size_limit(1 << 18)
                .build()
                .ok()
                .filter(|_| is_known(&self.0))
        };
        Some(self.1.get_or_init(compile).as_ref()?.is_match(path))
    }
}

#[derive(Debug)]
pub enum Test {
    Name { glob: String, ignores_case: bool },
    Path(String),
    Regex(Pattern),
    Kind(Kind),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Action(usize),
    Prune,
    Always(bool),
    Maybe,
}

struct Visit<'a> {
    path: &'a str,
    kind: Kind,
    action: usize,
    is_selected: bool,
    is_pruned: bool,
}

impl Test {
    /// `None` if it could go either way.
    fn holds(&self, visit: &mut Visit) -> Option<bool> {
        match self {
            Self::Name {
                glob,
                ignores_case: false,
            } => Some(matches(glob, base_name(visit.path))),
            Self::Name { glob, .. } => Some(matches(
                &glob.to_lowercase(),
                &base_name(visit.path).to_lowercase(),
            )),
            Self::Path(glob) => Some(matches(glob, visit.path)),
            Self::Regex(pattern) => pattern.is_in(visit.path),
            Self::Kind(kind) => Some(*kind == visit.kind),
            Self::Not(test) => test.holds(visit).map(|holds| !holds),
            Self::All(tests) => Self::until(tests, false, visit),
            Self::Any(tests) => Self::until(tests, true, visit),
            Self::Action(action) => {
                visit.is_selected |= *action == visit.action;
                Some(true)
            }
            Self::Prune => {
                visit.is_pruned = true;
                Some(true)
            }
            Self::Always(holds) => Some(*holds),
            Self::Maybe => None,
        }
    }

    fn on_text(&self, text: &str) -> Option<bool> {
        self.holds(&mut Visit {
            path: text,
            kind: Kind::File,
            action: 0,
            is_selected: false,
            is_pruned: false,
        })
    }

    /// Selects the files that pass `self`, outside the folders that hold no source and those that `skipped` names.
    pub fn among_sources(self, skipped: impl Iterator<Item = String>) -> Self {
        let names = NOT_SOURCE.into_iter().map(String::from).chain(skipped);
        let skipped = names
            .map(|glob| Self::Name {
                glob,
                ignores_case: false,
            })
            .collect();
        Self::Any(vec![
            Self::All(vec![Self::Any(skipped), Self::Prune]),
            Self::All(vec![Self::Kind(Kind::File), self, Self::Action(0)]),
        ])
    }

    fn until(tests: &[Self], decisive: bool, visit: &mut Visit) -> Option<bool> {
        let mut outcome = Some(!decisive);
        for test in tests {
            match test.holds(visit) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    /// Whether the expression lets every file through.
    pub fn selects_everything(&self) -> bool {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().all(Self::selects_everything),
            Self::Name { glob, .. } => glob == "*",
            test => matches!(test, Self::Kind(_) | Self::Action(_) | Self::Always(true)),
        }
    }

    fn names(&self) -> Vec<&str> {
        match self {
            Self::Name { glob, .. } => vec![glob],
            Self::All(tests) if tests.iter().any(|test| matches!(test, Self::Prune)) => Vec::new(),
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().map(Self::size).sum(),
            Self::Not(test) => test.size(),
            _ => 4,
        }
    }
}

impl Shell<'_> {
    /// The value that stands for the paths of `search`.
    pub fn defer(&mut self, search: Search) -> String {
        let Some(mark) = search_mark(self.searches.len()) else {
            return UNKNOWN.into();
        };
        self.searches.push(search);
        mark.into()
    }

    /// If `text` stands for the paths of a search, the value that stands for those of them that pass `filter`.
    pub fn narrowed(&mut self, text: &str, filter: impl FnOnce() -> Test) -> Option<String> {
        let mut search = self
            .searches
            .get(search_index(text.trim_end().parse().ok()?)?)?
            .clone();
        search.filters.push(Rc::new(filter()));
        Some(self.defer(search))
    }

    /// If `value` starts with the mark of a search: that search, and the rest of `value`.
    pub(super) fn search_in<'v>(&self, value: &'v str) -> Option<(Search, &'v str)> {
        let mut rest = value.chars();
        Some((
            self.searches.get(search_index(rest.next()?)?)?.clone(),
            rest.as_str(),
        ))
    }

    /// The paths that `search` selects under `root`, each followed by `suffix`.
    pub(super) fn found(&mut self, search: &Search, root: &str, suffix: &str, act: Act) -> Place {
        let outer = std::mem::replace(&mut self.scope.folder, search.folder.clone());
        let under = self.absolute(root);
        let place = if !is_known(&under) || under.contains(is_wildcard) {
            self.place(&under)
        } else {
            // Reading is too common to pay for a walk: the names that are asked for say enough.
            let mut paths = if act == Act::Read {
                Vec::new()
            } else {
                self.walk(search, root)
            };
            if paths.is_empty() {
                paths = search
                    .expression
                    .names()
                    .iter()
                    .map(|name| format!("{root}/{name}"))
                    .collect();
            }
            paths.retain(|path| search.lets_through(path));
            if let Some(test) = search.content.as_ref().filter(|_| act != Act::Read) {
                paths.retain(|path| self.has_line(path, test));
            }
            let paths = paths
                .iter()
                .map(|path| PathBuf::from(shown(&self.absolute(&format!("{path}{suffix}")))));
            let everything = suffix.is_empty()
                && search.filters.is_empty()
                && search.content.is_none()
                && search.expression.selects_everything();
            Place::Matches {
                paths: paths.collect(),
                under: under.into(),
                everything,
            }
        };
        self.scope.folder = outer;
        place
    }

    fn has_line(&mut self, path: &str, test: &Test) -> bool {
        let text = (self.searched_bytes < MAX_SEARCHED)
            .then(|| self.world.text(Path::new(&self.absolute(path))));
        let text = text.flatten().unwrap_or_default();
        self.searched_bytes += text.len().saturating_mul(test.size() / 4);
        text.lines().any(|line| test.on_text(line) == Some(true))
    }

    /// Breadth first, so that a huge build folder cannot use up the allowance before the files near the top are seen.
    pub fn walk(&mut self, search: &Search, root: &str) -> Vec<String> {
        let mut selected = Vec::new();
        let mut queue = VecDeque::from_iter(self.kind(root).map(|kind| (root.to_owned(), kind, 0)));
        let size = search.expression.size();
        while let Some((path, kind, depth)) = queue.pop_front().filter(|_| self.spend(size)) {
            let mut visit = Visit {
                path: &path,
                kind,
                action: search.action,
                is_selected: false,
                is_pruned: false,
            };
            if search.depths.contains(&depth) {
                search.expression.holds(&mut visit);
            }
            if kind == Kind::Folder && !visit.is_pruned && depth < *search.depths.end() {
                let below = |(name, kind)| {
                    (
                        format!("{}/{name}", path.trim_end_matches('/')),
                        kind,
                        depth + 1,
                    )
                };
                queue.extend(self.entries(&path).into_iter().map(below));
            }
            if visit.is_selected {
                selected.push(path);
            }
        }
        selected
    }
}
