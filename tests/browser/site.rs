//! The two ways to get the page, and a browser to point at them.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Ran, bucketproof, program, repo};

/// The page, for as long as this lives.
pub enum Site {
    Served(Child, String),
    Static(PathBuf),
}

impl Site {
    pub fn served() -> Self {
        let mut server = bucketproof(&repo(".")).args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line[line.find("http://")?..].split_whitespace().next()?.to_owned()));
        Self::Served(server, format!("{}/", url.expect("serve prints its URL").trim_end_matches('/')))
    }

    pub fn built() -> Self {
        static FOLDER: LazyLock<(PathBuf, Ran)> = LazyLock::new(|| {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site");
            let ran = xtask_site(&folder);
            (folder, ran)
        });
        let (folder, ran) = &*FOLDER;
        assert_eq!(ran.status, 0, "{}", ran.transcript());
        Self::Static(folder.clone())
    }

    /// Its URL or its folder.
    pub fn place(&self) -> OsString {
        match self {
            Self::Served(_, url) => url.into(),
            Self::Static(folder) => folder.into(),
        }
    }

    /// Runs an export of `flows/` in the browser of that program name, and gives what it returns.
    pub fn flow(&self, browser: &str, name: &str, argument: &Value) -> Value {
        let mut stdin = tempfile::tempfile().unwrap();
        serde_json::to_writer(&stdin, argument).unwrap();
        stdin.rewind().unwrap();
        let mut node = Command::new(program("node").unwrap());
        node.arg(repo("tests/browser/run.mjs")).arg(program(browser).unwrap()).arg(self.place()).arg(name);
        Ran::of(node.stdin(stdin)).exits(0).json()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if let Self::Served(server, _) = self {
            _ = server.kill().and_then(|()| server.wait());
        }
    }
}

pub fn xtask_site(out: &Path) -> Ran {
    Ran::of(Command::new(env!("CARGO")).current_dir(repo(".")).args(["xtask", "site", "--out"]).arg(out))
}
