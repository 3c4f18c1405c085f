//! Linked worktrees.
