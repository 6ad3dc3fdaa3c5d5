//! The binary, and the page. Nothing here is for other crates.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod eval;
#[cfg(feature = "cli")]
pub mod export;
#[cfg(feature = "cli")]
pub mod gate;
#[cfg(feature = "cli")]
pub mod init;
#[cfg(feature = "cli")]
pub mod report;
#[cfg(feature = "cli")]
pub mod serve;
pub mod web;
