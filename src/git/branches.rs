//! Local branches, and the commits that only they hold.
