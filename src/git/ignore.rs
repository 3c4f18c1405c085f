//! Which paths git ignores.
