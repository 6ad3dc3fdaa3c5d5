//! gate.

fn main() {}
