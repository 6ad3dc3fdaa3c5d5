//! Several implementations behind one exit status.

pub mod toml_file;
