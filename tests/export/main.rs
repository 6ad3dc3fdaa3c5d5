//! export.

fn main() {}
