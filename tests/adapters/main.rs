//! adapters.

fn main() {}
