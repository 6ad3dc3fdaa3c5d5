//! browser.

fn main() {}
