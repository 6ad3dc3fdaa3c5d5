//! fuzz.

fn main() {}
