//! Reads a workflow script and works out which agents it can start.
