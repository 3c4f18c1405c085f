//! The policy in force in one folder. Each part is worked out only if a rule asks for it, and only once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::models;
use super::paths::Site;
use crate::config::{Config, Problem, Project};
use crate::domain::event::Event;
use crate::domain::rule::Rule;
use crate::domain::usage::SpendingCaps;
use crate::git::Repo;
use crate::hosts::{Host, caller};
use crate::rules;
use crate::rules::commands::removal::DeletionRoots;
use crate::rules::commit::CommitPolicy;
use crate::rules::decision::Decision;
use crate::rules::facts::Facts;
use crate::rules::launch::LaunchPolicy;
use crate::rules::packs::Spec;
use crate::rules::paths::{PathPolicy, Zone};
use crate::rules::policy::Policy;
use crate::sys::paths;
use crate::sys::trace::debug;

pub struct InForce {
    pub host: Host,
    cwd: PathBuf,
    real_cwd: OnceCell<PathBuf>,
    repo: OnceCell<Option<Repo>>,
    config: OnceCell<Config>,
    launches: OnceCell<LaunchPolicy>,
    own_paths: OnceCell<Rc<PathPolicy>>,
    /// For paths that also lie in other projects, by the roots of those projects.
    wider_paths: RefCell<HashMap<Vec<PathBuf>, Rc<PathPolicy>>>,
    secrets: OnceCell<Vec<Zone>>,
    deletion_roots: OnceCell<DeletionRoots>,
    commits: CommitPolicy,
    /// Nested projects as they are committed. They bind a commit whatever is on disk.
    committed_projects: Vec<Project>,
}

impl InForce {
    pub fn new(host: Host, cwd: &Path) -> Self {
        Self {
            host,
            cwd: cwd.to_owned(),
            real_cwd: OnceCell::new(),
            repo: OnceCell::new(),
            config: OnceCell::new(),
            launches: OnceCell::new(),
            own_paths: OnceCell::new(),
            wider_paths: RefCell::default(),
            secrets: OnceCell::new(),
            deletion_roots: OnceCell::new(),
            commits: CommitPolicy::default(),
            committed_projects: Vec::new(),
        }
    }

    /// For a commit in `repo`. A fence is about where an agent writes, so it has no say here.
    pub fn for_commit(
        repo: &Repo,
        config: Config,
        commits: CommitPolicy,
        committed_projects: Vec<Project>,
    ) -> Self {
        let policy = Self {
            real_cwd: repo.root.clone().into(),
            repo: Some(repo.clone()).into(),
            config: config.into(),
            commits,
            committed_projects,
            ..Self::new(Host::DEFAULT, &repo.root)
        };
        let unfenced = policy.site().path_policy();
        policy.own_paths.get_or_init(|| Rc::new(unfenced));
        policy
    }

    /// [`rules::decide`] under this policy, with a trace. A finding's words may quote a command, so only its id shows.
    pub fn decide(&self, event: &Event, facts: &dyn Facts) -> Decision {
        debug!("event: {} in {}", event.kind.name(), event.cwd.display());
        let decision = rules::decide(event, facts, self);
        for finding in &decision.findings {
            debug!("finding: {} ({:?})", finding.rule.id, finding.severity);
        }
        for finding in &decision.lifted {
            debug!("finding: {} (lifted)", finding.rule.id);
        }
        debug!("verdict: {}", decision.verdict.name());
        decision
    }

    pub fn real_cwd(&self) -> &Path {
        self.real_cwd.get_or_init(|| paths::real(&self.cwd))
    }

    pub fn repo(&self) -> Option<&Repo> {
        let repo = self.repo.get_or_init(|| {
            let repo = Repo::around(self.real_cwd());
            debug!(
                "fact: repository {:?}",
                repo.as_ref().map(|repo| &repo.root)
            );
            repo
        });
        repo.as_ref()
    }

    pub fn config(&self) -> &Config {
        self.config.get_or_init(|| {
            let config = self.load_config();
            let file = config.project.as_ref().map(|project| &project.file);
            debug!(
                "fact: config, with project file {file:?} and {} problems",
                config.problems.len()
            );
            config
        })
    }

    /// The mistakes in the config files, if a rule had to read them.
    pub fn problems(&self) -> &[Problem] {
        match self.config.get() {
            Some(config) => &config.problems,
            None => &[],
        }
    }

    /// An agent that leaves its project with `cd` is still under that project's rules.
    fn load_config(&self) -> Config {
        let config = Config::load(self.real_cwd());
        if config.project.is_none()
            && let Some(started_in) = caller::project_dir()
            && !self.cwd.starts_with(&started_in)
        {
            return Config::load(&paths::real(&started_in));
        }
        config
    }

    fn site(&self) -> Site<'_> {
        Site {
            config: self.config(),
            root: self.root(),
            cwd: self.real_cwd(),
            repo: self.repo(),
        }
    }

    fn own_paths(&self) -> &Rc<PathPolicy> {
        self.own_paths.get_or_init(|| {
            let site = self.site();
            let mut policy = site.path_policy();
            policy.fences = site.fences();
            debug!("fact: path policy of {}", policy.root.display());
            Rc::new(policy)
        })
    }

    /// The root and the config file of each project that `path` lies in, other than the session's own.
    fn other_projects_around(&self, path: &Path) -> Vec<(PathBuf, PathBuf)> {
        let own_root = self.config().project.as_ref().map(|project| &project.root);
        let mut others = Vec::new();
        let mut next = Project::locate(path);
        while let Some((root, file)) = next {
            next = root.parent().and_then(Project::locate);
            if Some(&root) != own_root {
                others.push((root, file));
            }
        }
        others
    }

    fn widen(&self, policy: &mut PathPolicy, project: &Project) {
        debug!("fact: the project at {}", project.root.display());
        for settings in [&project.settings, &self.config().user] {
            policy
                .forbidden
                .extend(settings.forbidden_zones(&project.root));
        }
        policy.never_scratch.push(project.root.clone());
    }
}

impl Policy for InForce {
    fn is_on(&self, rule: Rule) -> bool {
        self.config().is_on(rule)
    }

    fn root(&self) -> &Path {
        if let Some(project) = &self.config().project {
            return &project.root;
        }
        match self.repo() {
            Some(repo) => &repo.root,
            None => self.real_cwd(),
        }
    }

    fn spending_caps(&self) -> SpendingCaps {
        self.config().spending_caps()
    }

    fn project(&self) -> PathBuf {
        if let Some(repo) = self.repo()
            && let Some(main) = repo.main_root()
            && let Ok(relative) = self.root().strip_prefix(&repo.root)
        {
            return main.join(relative);
        }
        self.root().to_owned()
    }

    fn takes_checkpoints(&self) -> bool {
        self.config().takes_checkpoints()
    }

    fn launches(&self) -> &LaunchPolicy {
        self.launches
            .get_or_init(|| models::launches(self.config(), self.host))
    }

    /// A file is under the rules of every project that it lies in, wherever the agent stands.
    fn paths(&self, path: &Path) -> Rc<PathPolicy> {
        let on_disk = self.other_projects_around(path);
        let mut committed: Vec<&Project> = self.committed_projects.iter().collect();
        committed.retain(|project| path.starts_with(&project.root));
        let mut roots: Vec<PathBuf> = on_disk.iter().map(|(root, _)| root.clone()).collect();
        roots.extend(committed.iter().map(|project| project.root.clone()));
        if roots.is_empty() {
            return Rc::clone(self.own_paths());
        }
        let mut known = self.wider_paths.borrow_mut();
        let policy = known.entry(roots).or_insert_with(|| {
            let mut policy = PathPolicy::clone(self.own_paths());
            for (root, file) in on_disk {
                self.widen(&mut policy, &Project::read(root, file, &mut Vec::new()));
            }
            for project in committed {
                self.widen(&mut policy, project);
            }
            Rc::new(policy)
        });
        Rc::clone(policy)
    }

    fn secrets(&self) -> &[Zone] {
        self.secrets
            .get_or_init(|| self.config().secret_zones(self.root()))
    }

    fn deletion_roots(&self) -> &DeletionRoots {
        self.deletion_roots.get_or_init(|| {
            let site = self.site();
            DeletionRoots {
                root: site.root.to_owned(),
                temp: site.temp_dirs(),
                home: site.home(),
                repositories: site.worktrees(),
                git_dir: site.repo.map(|repo| repo.common_dir.clone()),
            }
        })
    }

    fn team_rules(&self) -> Vec<&Spec> {
        let mut rules = Vec::new();
        for settings in self.config().layers() {
            rules.extend(&settings.commands.rules);
        }
        rules
    }

    fn checks_at_stop(&self) -> bool {
        self.config().checks_at_stop()
    }

    fn commits(&self) -> &CommitPolicy {
        &self.commits
    }
}
