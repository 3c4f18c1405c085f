//! Describes which paths a `find`, or a program like it, selects.
//! A test that gate does not evaluate, such as `-mtime`, may go either way, so the answer errs towards more paths.

use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::value::{base_name, is_known, matches, shown};
use crate::analysis::shell::world::Kind;

/// Folders that tools fill, and that are often huge.
const GENERATED: [&str; 5] = [".git", "node_modules", "target", ".venv", "venv"];

pub fn is_generated(name: &str) -> bool {
    GENERATED.contains(&name)
}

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

/// A regular expression, compiled only if some text is ever tested against it.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    compiled: OnceCell<Option<Regex>>,
}

impl Pattern {
    /// The basic syntax has the opposite idea of which of `operators` need a backslash.
    pub fn new(source: &str, operators: &str) -> Self {
        let mut extended = String::new();
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            if character == '\\'
                && let Some(escaped) = characters.next()
            {
                if !operators.contains(escaped) {
                    extended.push('\\');
                }
                extended.push(escaped);
                continue;
            }
            if operators.contains(character) {
                extended.push('\\');
            }
            extended.push(character);
        }
        Self {
            source: extended,
            compiled: OnceCell::new(),
        }
    }

    pub fn wrapped(mut self, before: &str, after: &str) -> Self {
        self.source = format!("{before}(?:{}){after}", self.source);
        self
    }

    /// `None` if the expression is not known, or is not valid here.
    pub fn is_in(&self, text: &str) -> Option<bool> {
        let regex = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        Some(regex.is_match(text))
    }

    /// `text` with the first match replaced. `None` as for [`Self::is_in`].
    pub fn replace(&self, text: &str, replacement: &str) -> Option<String> {
        let regex = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        Some(regex.replace(text, replacement).into_owned())
    }

    fn compile(&self) -> Option<Regex> {
        if !is_known(&self.source) {
            return None;
        }
        RegexBuilder::new(&self.source)
            .size_limit(1 << 18)
            .build()
            .ok()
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
        skipped.extend(GENERATED.map(Self::name));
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
