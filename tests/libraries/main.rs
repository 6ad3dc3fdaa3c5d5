//! libraries.

fn main() {}
