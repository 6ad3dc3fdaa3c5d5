//! `bucketproof init`: a working adapter around a sample limiter, and its entry in the config.

mod config;
mod template;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use crate::app::gate::Config;
use crate::text::{read_limited, toml_file};

pub use config::ConfigProblem;
pub use template::{Language, Starter};

const CONFIG: &str = Config::DEFAULT_PATH;

#[derive(Debug, thiserror::Error)]
pub enum InitError {
    #[error("{0} already exists, and init never overwrites: move it away to start afresh")]
    Exists(String),
    #[error("--with-redis is for client code, as in `init python --with-redis`; a script always gets a private Redis")]
    ScriptWithRedis,
    #[error("cannot add to {CONFIG}: {0}")]
    Config(ConfigProblem),
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        cause: io::Error,
    },
}

#[derive(Debug)]
pub struct Written {
    /// The new files, from the project's folder.
    pub created: Vec<String>,
    /// The config, if there was one already.
    pub added_to: Option<&'static str>,
}

/// Writes the starter into `project`: all of it, or nothing.
pub fn init(project: &Path, starter: impl Into<Starter>) -> Result<Written, InitError> {
    let starter @ Starter { language, with_redis } = starter.into();
    if with_redis && language == Language::Redis {
        return Err(InitError::ScriptWithRedis);
    }
    let (folder, config) = (project.join(language.folder()), project.join(CONFIG));
    if folder.symlink_metadata().is_ok() {
        return Err(InitError::Exists(language.folder()));
    }
    let old_config = match read_limited(&config, toml_file::MAX_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(at(&config))?),
    };
    let old_text = old_config.as_deref().unwrap_or_default();
    let addition = config::addition(old_text, language.name(), starter.implementation()).map_err(InitError::Config)?;

    fs::create_dir(&folder).map_err(at(&folder))?;
    let undo = RemoveOnDrop(&folder);
    let mut created = Vec::new();
    for (name, text) in starter.files() {
        let path = folder.join(name);
        fs::write(&path, text).map_err(at(&path))?;
        created.push(format!("{}/{name}", language.folder()));
    }
    append(&config, &addition, old_config.as_deref()).map_err(at(&config))?;
    mem::forget(undo);

    if old_config.is_none() {
        created.push(CONFIG.into());
    }
    let added_to = old_config.map(|_| CONFIG);
    Ok(Written { created, added_to })
}

/// Appending, unlike replacing, keeps the file's links and permissions. A failed write is taken back.
fn append(path: &Path, addition: &str, old: Option<&str>) -> io::Result<()> {
    let mut options = fs::File::options();
    let mut file = options.append(true).create_new(old.is_none()).open(path)?;
    file.write_all(addition.as_bytes()).inspect_err(|_| {
        let _ = match old {
            Some(old) => file.set_len(old.len() as u64),
            None => fs::remove_file(path),
        };
    })
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> InitError {
    let path = path.to_owned();
    |cause| InitError::Io { path, cause }
}

struct RemoveOnDrop<'a>(&'a Path);

impl Drop for RemoveOnDrop<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0);
    }
}
