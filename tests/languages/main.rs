//! languages.

fn main() {}
