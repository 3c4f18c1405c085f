//! Config files with mistakes in them.
