//! A folder in which to run shell lines under a memory cap.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::Trial;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, trial};

const MEMORY_KIB: u32 = 300 << 10;

/// Takes traces. With no argument it denies every request; with one, it runs that to end the reply.
const ADAPTER: &str = r#"
echo '{"protocol":1,"name":"mine","suites":["trace"]}'
while read -r request; do
  id=${request#*:}
  printf '{"id":%s,' "${id%%,*}"
  if [ $# = 0 ]; then
    printf '"steps":%s\n' "${request#*\"steps\":}" | sed 's/"at_ns"/"allowed":false,&/g'
  else
    eval "$1"
  fi
done
"#;

pub struct Project(TempDir);

/// A trial in a new folder that holds `adapter.sh`.
pub fn in_project(name: &str, needs: &[&str], test: impl FnOnce(&Project) + Send + 'static) -> Trial {
    trial(name, &[needs, &["sh"]].concat(), || {
        let project = Project(TempDir::new().unwrap());
        project.write("adapter.sh", ADAPTER);
        fs::create_dir(project.path("tmp")).unwrap();
        test(&project);
    })
}

impl Project {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Writes `mine.json`. Each case gets an id and a reason unless it has its own.
    pub fn write_goldens(&self, suite: &str, cases: impl IntoIterator<Item = Value>) {
        let named = cases.into_iter().enumerate().map(|(index, mut case)| {
            let fields = case.as_object_mut().unwrap();
            fields.entry("id").or_insert(format!("mine/case-{index}").into());
            fields.entry("why").or_insert("Why.".into());
            case
        });
        self.write("mine.json", &json!({"format": 1, "suite": suite, "cases": named.collect::<Vec<_>>()}).to_string());
    }

    /// A shell line in which `bucketproof` is the binary under test.
    pub fn shell(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_bucketproof")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", &format!("ulimit -v {MEMORY_KIB} 2>/dev/null; PATH=$0:$PATH; {line}")]).arg(binaries);
        // Otherwise glibc reserves address space for each thread, which counts against the cap.
        command.env("MALLOC_ARENA_MAX", "1").env("TMPDIR", self.path("tmp"));
        command.env_remove("CLICOLOR_FORCE").env_remove("GITHUB_STEP_SUMMARY");
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.shell(line))
    }

    /// Every file and folder, temporary ones too, with a file's text.
    pub fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        let everything = format!("{}/**/*", glob::Pattern::escape(self.0.path().to_str().unwrap()));
        let paths = glob::glob(&everything).unwrap().flatten();
        paths.map(|path| (path.clone(), fs::read_to_string(path).ok())).collect()
    }

    #[track_caller]
    pub fn assert_holds(&self, before: &BTreeMap<PathBuf, Option<String>>) {
        let now = self.contents();
        let changed = now.keys().chain(before.keys()).filter(|path| now.get(*path) != before.get(*path));
        assert_eq!(changed.collect::<Vec<_>>(), Vec::<&PathBuf>::new());
    }
}

/// A trace of one request, made `repeat` times.
pub fn polling(repeat: u32) -> Value {
    json!({"capacity": 10, "refill_rate": 1, "steps": [{"at_s": 0, "request_count": 1, "repeat": repeat}]})
}

#[track_caller]
pub fn assert_says(ran: Ran, status: i32, words: &str) {
    let transcript = ran.exits(status).transcript();
    assert!(transcript.contains(words), "no {words:?} in:\n{transcript}");
}
