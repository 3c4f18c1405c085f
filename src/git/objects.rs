//! Reading and hashing objects.
