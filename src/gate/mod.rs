//! Several implementations, one verdict.
