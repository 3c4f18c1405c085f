//! What is uncommitted.
