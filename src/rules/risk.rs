//! How much scrutiny a change needs, from the paths and size of its diff and never from words in the goal.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::domain::patterns::PathPatterns;
use crate::domain::role::{self, Role};

/// A folder or file with one of these words in its name is about migrations, authentication or deployment.
const SENSITIVE_WORDS: &str = "migration migrations migrate alembic auth authn authz authentication authorization oauth \
                               login jwt sso saml rbac password passwords credentials deploy deployment deployments \
                               terraform helm ansible k8s kubernetes dockerfile jenkinsfile procfile";
const SENSITIVE_FILES: &str = ".github/workflows/ .circleci/ .gitlab-ci.yml *.tf *.tfvars docker-compose* compose.y*ml \
                               Dockerfile.* fly.toml serverless.y*ml";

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

impl RiskPolicy {
    /// `changes` has each file with its lines added plus removed.
    pub fn assess(&self, changes: &[(&str, u64)]) -> Risk {
        let risk = |tier, why: String| Risk { tier, why };
        let listed = |lists: &[PathPatterns], path: &str| {
            lists.iter().any(|list| list.covers(Path::new(path)))
        };
        let paths = || changes.iter().map(|(path, _)| *path);
        if let Some(path) = paths().find(|path| listed(&self.s3, path) || self.is_sensitive(path)) {
            return risk(Tier::S3, format!("{path} is a sensitive path"));
        } else if let Some(path) = paths().find(|path| listed(&self.s2, path)) {
            return risk(Tier::S2, format!("{path} is listed for review"));
        } else if paths().all(|path| Role::of(path) == Role::Docs) {
            return risk(Tier::S0, "only documentation changes".into());
        }
        let counted = || {
            changes
                .iter()
                .filter(|(path, _)| !matches!(Role::of(path), Role::Docs | Role::Lock))
        };
        let (lines, files) = (
            counted().map(|(_, lines)| lines).sum::<u64>(),
            counted().count(),
        );
        let modules: BTreeSet<&str> = paths()
            .filter(|path| Role::of(path) == Role::Source)
            .map(module)
            .collect();
        if lines > self.lines {
            risk(
                Tier::S2,
                format!("it changes {lines} lines, more than {}", self.lines),
            )
        } else if files > self.files {
            risk(
                Tier::S2,
                format!("it changes {files} files, more than {}", self.files),
            )
        } else if modules.len() > self.modules {
            risk(
                Tier::S2,
                format!(
                    "it spans {} modules, more than {}",
                    modules.len(),
                    self.modules
                ),
            )
        } else {
            risk(Tier::S1, "an ordinary change".into())
        }
    }

    fn is_sensitive(&self, path: &str) -> bool {
        let is_listed = |word: String| {
            SENSITIVE_WORDS
                .split_whitespace()
                .any(|known| known == word.trim_end_matches(|c: char| c.is_ascii_digit()))
        };
        !matches!(Role::of(path), Role::Docs | Role::Test | Role::Instructions)
            && !self.ordinary.covers(Path::new(path))
            && (path.split('/').flat_map(role::words).any(is_listed)
                || PathPatterns::new(SENSITIVE_FILES.split_whitespace()).covers(Path::new(path)))
    }
}

/// The path down to the first folder that is not a mere container.
fn module(path: &str) -> &str {
    let folders = role::split(path).0;
    let mut ends = folders.match_indices('/').map(|(end, _)| &folders[..end]);
    let is_module = |prefix: &&str| {
        !CONTAINERS
            .split(' ')
            .any(|container| container == role::split(prefix).1)
    };
    ends.find(is_module).unwrap_or(folders)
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
            let changes: Vec<(&str, u64)> = paths.split(' ').map(|path| (path, lines)).collect();
            assert_eq!(RiskPolicy::default().assess(&changes).tier, tier, "{paths}");
        }
    }
}
