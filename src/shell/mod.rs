//! Reads shell text and works out what it would do.
