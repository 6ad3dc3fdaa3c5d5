//! Limits.

fn main() {}
