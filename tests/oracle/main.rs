//! oracle.

fn main() {}
