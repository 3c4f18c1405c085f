//! How much review a change needs, from the paths and size of its diff. The goal's words have no
//! say.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::domain::change::Change;
use crate::domain::patterns::PathPatterns;
use crate::domain::role::{self, Role};

/// A folder or file with one of these words in its name is about migrations, authentication or
/// deployment.
const SENSITIVE_WORDS: &str = "migration migrations migrate alembic auth authn authz \
    authentication authorization oauth login jwt sso saml rbac password passwords credentials \
    deploy deployment deployments terraform helm ansible k8s kubernetes dockerfile jenkinsfile \
    procfile";
const SENSITIVE_FILES: &str = ".github/workflows/ .circleci/ .gitlab-ci.yml *.tf *.tfvars \
    docker-compose* compose.y*ml Dockerfile.* fly.toml serverless.y*ml";

/// Folders that hold modules, and are not one themselves.
const CONTAINERS: &str = "src lib app apps pkg packages crates internal cmd services modules";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tier {
    /// Documentation.
    S0,
    S1,
    /// Large, or across modules.
    S2,
    /// Migrations, authentication, deployment.
    S3,
}

#[derive(Debug, Clone)]
pub struct RiskPolicy {
    /// A change is S2 past any of these.
    pub lines: u64,
    pub files: usize,
    pub modules: usize,
    /// Paths that are at least S2, and S3.
    pub s2: Vec<PathPatterns>,
    pub s3: Vec<PathPatterns>,
    /// Paths that the built-in S3 names do not apply to.
    pub ordinary: PathPatterns,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Risk {
    pub tier: Tier,
    pub why: String,
}

struct ChangedFile {
    path: String,
    /// Added plus removed.
    lines: u64,
}

impl Default for RiskPolicy {
    fn default() -> Self {
        Self {
            lines: 200,
            files: 8,
            modules: 1,
            s2: Vec::new(),
            s3: Vec::new(),
            ordinary: PathPatterns::default(),
        }
    }
}

impl Risk {
    fn new(tier: Tier, why: impl Into<String>) -> Self {
        Self {
            tier,
            why: why.into(),
        }
    }
}

impl RiskPolicy {
    /// A renamed file counts under both of its names.
    pub fn assess(&self, change: &Change) -> Risk {
        let mut files = Vec::new();
        for file in &change.files {
            let mut lines = file.lines();
            for path in file.paths() {
                let path = path.to_string_lossy().into_owned();
                files.push(ChangedFile { path, lines });
                lines = 0;
            }
        }
        self.assess_files(&files)
    }

    fn assess_files(&self, files: &[ChangedFile]) -> Risk {
        for ChangedFile { path, .. } in files {
            if is_covered(&self.s3, path) || self.is_sensitive(path) {
                return Risk::new(Tier::S3, format!("{path} is a sensitive path"));
            }
        }
        for ChangedFile { path, .. } in files {
            if is_covered(&self.s2, path) {
                return Risk::new(Tier::S2, format!("{path} is listed for review"));
            }
        }
        if files.iter().all(|file| Role::of(&file.path) == Role::Docs) {
            return Risk::new(Tier::S0, "only documentation changes");
        }
        self.assess_size(files)
    }

    fn assess_size(&self, files: &[ChangedFile]) -> Risk {
        let mut lines = 0;
        let mut file_count = 0;
        let mut modules = BTreeSet::new();
        for file in files {
            let role = Role::of(&file.path);
            if !matches!(role, Role::Docs | Role::Lock) {
                lines += file.lines;
                file_count += 1;
            }
            if role == Role::Source {
                modules.insert(module(&file.path));
            }
        }
        let module_count = modules.len();
        let why = if lines > self.lines {
            format!("it changes {lines} lines, more than {}", self.lines)
        } else if file_count > self.files {
            format!("it changes {file_count} files, more than {}", self.files)
        } else if module_count > self.modules {
            format!(
                "it spans {module_count} modules, more than {}",
                self.modules
            )
        } else {
            return Risk::new(Tier::S1, "an ordinary change");
        };
        Risk::new(Tier::S2, why)
    }

    fn is_sensitive(&self, path: &str) -> bool {
        if matches!(Role::of(path), Role::Docs | Role::Test | Role::Instructions)
            || self.ordinary.covers(Path::new(path))
        {
            return false;
        }
        for word in path.split('/').flat_map(role::words) {
            let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
            if role::is_listed(SENSITIVE_WORDS, word) {
                return true;
            }
        }
        PathPatterns::new(SENSITIVE_FILES.split_whitespace()).covers(Path::new(path))
    }
}

fn is_covered(lists: &[PathPatterns], path: &str) -> bool {
    lists.iter().any(|list| list.covers(Path::new(path)))
}

/// The path down to the first folder that is not a mere container.
fn module(path: &str) -> &str {
    let (folders, _) = role::split(path);
    for (end, _) in folders.match_indices('/') {
        let (_, name) = role::split(&folders[..end]);
        if !role::is_listed(CONTAINERS, name) {
            return &folders[..end];
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tier_follows_paths_and_size() {
        for (tier, paths, lines) in [
            (
                Tier::S0,
                "README.md docs/auth.md docs/deploy/security.md",
                900,
            ),
            (Tier::S1, "src/author.rs", 200),
            (
                Tier::S1,
                "src/a/x.rs src/a/b/y.rs tests/test_auth.py docs/a.md",
                10,
            ),
            (Tier::S1, "Cargo.lock", 5000),
            (Tier::S1, "AGENTS.md", 1),
            (Tier::S2, "src/a.rs", 201),
            (Tier::S2, "src/a/x.rs src/b/x.rs", 1),
            (Tier::S2, "1.py 2.py 3.py 4.py 5.py 6.py 7.py 8.py 9.py", 1),
            (Tier::S3, "db/migrations/1.sql", 1),
            (Tier::S3, "README.md src/AuthService.java", 1),
            (Tier::S3, ".github/workflows/ci.yml", 1),
            (Tier::S3, "Dockerfile", 1),
            (Tier::S3, "web/oauth2.ts", 1),
            (Tier::S3, "app/login.py", 1),
            (Tier::S3, "compose.yaml", 1),
            (Tier::S1, "src/logging.py src/composer.py", 1),
        ] {
            let mut files = Vec::new();
            for path in paths.split(' ').map(str::to_owned) {
                files.push(ChangedFile { path, lines });
            }
            let risk = RiskPolicy::default().assess_files(&files);
            assert_eq!(risk.tier, tier, "{paths}");
        }
    }
}
