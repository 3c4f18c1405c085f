//! Describes which paths a `find`, or a program like it, selects.
//! A test that gate does not evaluate, such as `-mtime`, may go either way, so the answer errs towards more paths.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pattern::Pattern;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::value::{base_name, matches, shown};
use crate::analysis::shell::world::Kind;
use crate::domain::role;

#[derive(Debug, Clone)]
pub struct Search {
    /// The folder that `find` runs in.
    pub folder: String,
    /// The starting points, as the command spells them.
    pub roots: Rc<[String]>,
    pub depths: RangeInclusive<usize>,
    pub expression: Rc<Test>,
    /// The action whose paths are wanted.
    pub action: usize,
    /// What later stages of a pipeline ask of each path.
    pub filters: Vec<Rc<Test>>,
    /// Each of these must hold for some line of a file, as in `grep -l`.
    pub contents: Vec<Rc<Test>>,
    /// Set if the paths are the tracked files that these cover. The folders are walked only if git cannot list them.
    pub pathspecs: Option<Rc<[String]>>,
    /// Set for a list of changed or untracked files: what deleting them all amounts to. `roots` are then the paths.
    pub loss: Option<Vec<Effect>>,
}

/// What an expression makes of one path.
#[derive(Default)]
pub struct Visit {
    pub is_selected: bool,
    pub is_pruned: bool,
}

struct Candidate<'a> {
    path: &'a str,
    kind: Kind,
    depth: usize,
    action: usize,
}

impl Search {
    /// Everything that `expression` picks with action 0, at any depth.
    pub fn new(folder: &str, roots: Rc<[String]>, expression: Test) -> Self {
        Self {
            folder: folder.into(),
            roots,
            depths: 0..=usize::MAX,
            expression: Rc::new(expression),
            action: 0,
            filters: Vec::new(),
            contents: Vec::new(),
            pathspecs: None,
            loss: None,
        }
    }

    pub fn visit(&self, path: &str, kind: Kind, depth: usize) -> Visit {
        let mut visit = Visit::default();
        if self.depths.contains(&depth) {
            let candidate = Candidate {
                path,
                kind,
                depth,
                action: self.action,
            };
            self.expression.holds(&candidate, &mut visit);
        }
        visit
    }

    pub fn passes_filters(&self, path: &str) -> bool {
        self.filters
            .iter()
            .all(|test| test.on_text(path) != Some(false))
    }

    pub fn selects_everything(&self) -> bool {
        self.filters.is_empty() && self.contents.is_empty() && self.expression.selects_everything()
    }
}

#[derive(Debug)]
pub enum Test {
    Name {
        glob: String,
        ignores_case: bool,
    },
    Path {
        glob: String,
        ignores_case: bool,
    },
    /// Holds for the starting point.
    IsRoot,
    /// Holds for a folder whose name passes.
    FolderNamed(fn(&str) -> bool),
    /// Holds for these paths, as the search spells them.
    OneOf(HashSet<PathBuf>),
    Regex(Pattern),
    /// A regular expression for the last name of the path.
    NameRegex(Pattern),
    Kind(Kind),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Action(usize),
    Prune,
    Always(bool),
    Maybe,
}

impl Test {
    pub fn name(glob: &str) -> Self {
        Self::Name {
            glob: shown(glob),
            ignores_case: false,
        }
    }

    pub fn path(glob: &str) -> Self {
        Self::Path {
            glob: shown(glob),
            ignores_case: false,
        }
    }

    /// Holds if one of `tests` does, or if there are none.
    pub fn any_given(tests: Vec<Self>) -> Self {
        if tests.is_empty() {
            Self::Always(true)
        } else {
            Self::Any(tests)
        }
    }

    /// Selects the files that pass `self`, outside generated folders and whatever passes one of `skipped`.
    pub fn among_sources(self, skipped: Vec<Self>) -> Self {
        Self::All(vec![Self::Kind(Kind::File), self]).outside_generated(skipped)
    }

    /// As [`Self::among_sources`], but for folders too.
    pub fn outside_generated(self, mut skipped: Vec<Self>) -> Self {
        skipped.push(Self::FolderNamed(role::is_tool_folder));
        // What the command names itself is searched, whatever it is called.
        let is_below_root = Self::Not(Box::new(Self::IsRoot));
        let skip = Self::All(vec![is_below_root, Self::Any(skipped), Self::Prune]);
        let select = Self::All(vec![self, Self::Action(0)]);
        Self::Any(vec![skip, select])
    }

    /// `None` if it could go either way.
    fn holds(&self, candidate: &Candidate, visit: &mut Visit) -> Option<bool> {
        let name = base_name(candidate.path);
        match self {
            Self::Name { glob, ignores_case } => Some(matches_glob(glob, name, *ignores_case)),
            Self::Path { glob, ignores_case } => {
                Some(matches_glob(glob, candidate.path, *ignores_case))
            }
            Self::IsRoot => Some(candidate.depth == 0),
            Self::FolderNamed(is_meant) => Some(candidate.kind == Kind::Folder && is_meant(name)),
            Self::OneOf(paths) => Some(paths.contains(Path::new(candidate.path))),
            Self::Regex(pattern) => pattern.is_in(candidate.path),
            Self::NameRegex(pattern) => pattern.is_in(name),
            Self::Kind(kind) => Some(*kind == candidate.kind),
            Self::Not(test) => Some(!test.holds(candidate, visit)?),
            Self::All(tests) => Self::short_circuit(tests, false, candidate, visit),
            Self::Any(tests) => Self::short_circuit(tests, true, candidate, visit),
            Self::Action(action) => {
                visit.is_selected |= *action == candidate.action;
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

    /// Evaluates `tests` until one gives `decisive`.
    fn short_circuit(
        tests: &[Self],
        decisive: bool,
        candidate: &Candidate,
        visit: &mut Visit,
    ) -> Option<bool> {
        let mut result = Some(!decisive);
        for test in tests {
            match test.holds(candidate, visit) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    pub fn on_text(&self, text: &str) -> Option<bool> {
        let candidate = Candidate {
            path: text,
            kind: Kind::File,
            depth: 0,
            action: 0,
        };
        self.holds(&candidate, &mut Visit::default())
    }

    /// Whether the expression lets every file through.
    pub fn selects_everything(&self) -> bool {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().all(Self::selects_everything),
            Self::Name { glob, .. } => glob == "*",
            test => matches!(test, Self::Kind(_) | Self::Action(_) | Self::Always(true)),
        }
    }

    /// The globs of the names that the expression asks for.
    pub(super) fn names(&self) -> Vec<&str> {
        match self {
            Self::Name { glob, .. } => vec![glob],
            Self::All(tests) if tests.iter().any(|test| matches!(test, Self::Prune)) => Vec::new(),
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }

    /// How many single tests it is made of.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().map(Self::size).sum(),
            Self::Not(test) => test.size(),
            _ => 1,
        }
    }
}

fn matches_glob(glob: &str, text: &str, ignores_case: bool) -> bool {
    if ignores_case {
        return matches(&glob.to_lowercase(), &text.to_lowercase());
    }
    matches(glob, text)
}
