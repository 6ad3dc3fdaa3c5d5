//! redis.

fn main() {}
