//! Limiters on a private Redis or Valkey, under a virtual clock: a Lua script with a binding (`docs/redis.md`), or an
//! adapter whose own client connects (`docs/redis-client.md`).

mod binding;
mod client;
mod clock;
mod script;
mod server;
mod value;

pub use client::WithRedis;
#[cfg(feature = "internals")]
pub use clock::Expiry;
pub use script::Redis;
#[cfg(feature = "internals")]
pub use script::dry_run;
#[cfg(feature = "internals")]
pub use server::Server;
