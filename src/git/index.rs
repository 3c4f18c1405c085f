//! Reading and changing the index.
