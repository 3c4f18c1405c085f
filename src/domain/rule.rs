//! The built-in rules. An id appears in refusals, in the journal and in the user's `disable` lists, so it never changes.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    /// The group that `disable` can name instead.
    pub pack: Option<&'static str>,
}

impl Rule {
    pub fn is_budget(self) -> bool {
        self.id.starts_with("budget-")
    }

    /// Whether it objects to any change of a file, whatever the content.
    pub fn is_about_path(self) -> bool {
        [
            FORBIDDEN_PATH,
            OUTSIDE_FENCE,
            GATE_FILES,
            GIT_HOOKS,
            HOST_SETTINGS,
            SECRET_FILE,
        ]
        .contains(&self)
    }

    /// Whether a person can lift it for one exact diff.
    pub fn is_about_lines(self) -> bool {
        self == FORBIDDEN_PATTERN || self == DIFF_SIZE
    }
}

macro_rules! rules {
    ($($name:ident = $id:literal $(in $pack:literal)?,)*) => {
        $(pub const $name: Rule = Rule { id: $id, pack: [$(Some($pack),)? None][0] };)*
        pub const ALL: &[Rule] = &[$($name),*];
    };
}

rules! {
    // Launches
    HEAVY_MODEL = "heavy-model",
    WORKFLOW_MODEL = "workflow-model",
    BUDGET_HEAVY_AGENTS = "budget-heavy-agents",
    BUDGET_AGENTS = "budget-agents",
    BUDGET_WORKFLOW_AGENTS = "budget-workflow-agents",
    BUDGET_DEPTH = "budget-depth",
    BUDGET_TOKENS = "budget-tokens",

    // Spending
    BUDGET_COST = "budget-cost",
    BUDGET_DAILY_COST = "budget-daily-cost",
    BUDGET_PLAN_PERCENT = "budget-plan-percent",

    // Files
    FORBIDDEN_PATH = "forbidden-path",
    OUTSIDE_FENCE = "outside-fence",
    GATE_FILES = "gate-files",
    GIT_HOOKS = "git-hooks",
    HOST_SETTINGS = "host-settings",
    SECRET_READ = "secret-read",

    // Commands
    HUMAN_ONLY = "human-only",
    WIPE = "wipe",
    DEVICE_WRITE = "device-write",
    HOOK_BYPASS = "hook-bypass",
    AGENT_MARKER = "agent-marker",
    UNHOOKED_AGENT = "unhooked-agent",
    DISCARD_WORK = "discard-work",
    FORCE_PUSH = "force-push",
    SUDO = "sudo",
    DELETE_OUTSIDE = "delete-outside",
    DELETE_UNKNOWN = "delete-unknown",
    RUN_DOWNLOAD = "run-download",
    UNCOUNTED_LAUNCHES = "uncounted-launches",
    UNREADABLE_COMMAND = "unreadable-command",
    TEAM_RULE = "team-rule",

    // The packs' rules that are not data
    STARTUP_FILE = "startup-file" in "machine",
    AUTHORIZED_KEYS = "authorized-keys" in "machine",
    MODE_OUTSIDE = "mode-outside" in "machine",
    INLINE_DELETE = "inline-delete" in "machine",
    SECRET_VARIABLE = "secret-variable" in "secrets",

    // Commits
    FORBIDDEN_PATTERN = "forbidden-pattern",
    SECRET_FILE = "secret-file",
    DIFF_SIZE = "diff-size",
    EMPTY_COMMIT = "empty-commit",
    EMPTY_MESSAGE = "empty-message",
    UNCHECKED_CONTENT = "unchecked-content",
    FAILED_CHECK = "failed-check",

    // Loops
    LOOP_SCOPE = "loop-scope",
    LOOP_USER_WORK = "loop-user-work",
    LOOP_COMMIT = "loop-commit",
    LOOP_PUSH = "loop-push",
}
