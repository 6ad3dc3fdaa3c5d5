//! Checks a library as its user would: `init`, with the library's adapter in place of the sample's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use bucketproof::internals::app::init::{Language, init};
use bucketproof::internals::corpus::{Case, Corpus};
use bucketproof::internals::drivers::process::{Launch, Process};
use bucketproof::internals::drivers::{Driver, InProcess};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Checked, check};

use crate::catalogue::{Bug, GO_SOURCES, JARS, Library, Runs};
use crate::governor::Governor;
use crate::support::{Ran, program, repo};

impl Library {
    /// What must be installed, as `support::trial` takes it.
    pub fn needs(&self) -> Vec<String> {
        match &self.runs {
            Runs::Governor => Vec::new(),
            Runs::Redis(script) => vec!["redis-server".into(), script.needs.into()],
            Runs::Adapter { language: Language::Go, package, .. } => {
                vec!["go".into(), format!("{GO_SOURCES}/{package}")]
            }
            Runs::Adapter { language: Language::Node, package, .. } => {
                vec!["node".into(), format!(".tools/node_modules/{package}")]
            }
            Runs::Adapter { language: Language::Java, package, .. } => {
                vec!["javac".into(), format!("{JARS}/{package}")]
            }
            Runs::Adapter { .. } => vec![".tools/venv".into()],
        }
    }

    /// Checks the library as released, or with these bugs mended.
    pub fn check<'a>(&self, cases: &[&'a Case], mended: &[Bug]) -> Checked<'a> {
        self.check_edited(cases, &mended.iter().flat_map(|bug| bug.mend).copied().collect::<Vec<_>>())
    }

    pub fn check_edited<'a>(&self, cases: &[&'a Case], edits: &[(&str, &str)]) -> Checked<'a> {
        let edits = [self.rewiring, edits].concat();
        let project = tempfile::tempdir().unwrap();
        let mut driver: Box<dyn Driver> = match self.runs {
            Runs::Governor => Box::new(InProcess::new::<Governor>(self.name).unwrap()),
            Runs::Redis(ref script) => Box::new(script.start("redis-server", &edits)),
            Runs::Adapter { language, package, source } => {
                init(project.path(), language).unwrap();
                let folder = project.path().join(language.folder());
                copy_folder(&repo("tests/libraries").join(self.name), &folder);
                let mut packages = installed_packages(language);
                if !edits.is_empty() {
                    let copies = project.path().join("src");
                    copy_package(&packages.join(package), &copies.join(package));
                    edit(&copies.join(package).join(source), &edits);
                    packages = copies;
                }
                Box::new(Process::start(launch(language, &folder, &packages, package)).unwrap())
            }
        };
        check(&mut *driver, cases, Strictness::Tolerant, &|_| ()).unwrap()
    }
}

/// The smallest case that shows each bug.
pub fn findings() -> Corpus {
    Corpus::load(&repo("tests/libraries/findings")).unwrap()
}

fn installed_packages(language: Language) -> PathBuf {
    match language {
        Language::Go => GO_SOURCES.into(),
        Language::Java => JARS.into(),
        Language::Node => repo(".tools/node_modules"),
        _ => {
            let mut python = Command::new(program("python3").unwrap());
            Ran::of(python.args(["-c", "import site; print(site.getsitepackages()[0])"])).exits(0).stdout.trim().into()
        }
    }
}

fn launch(language: Language, folder: &Path, packages: &Path, package: &str) -> Launch {
    let (command, variable, path): (&[&str], _, _) = match language {
        Language::Go => (&["go", "run", "."], "GOPATH", packages.parent().unwrap().to_owned()),
        Language::Node => (&["node", "adapter.mjs"], "NODE_PATH", packages.to_owned()),
        Language::Java => (&["java", "Run.java"], "CLASSPATH", packages.join(package)),
        _ => (&["python3", "-B", "."], "PYTHONPATH", packages.to_owned()),
    };
    let mut launch = Launch::new(command.iter().copied());
    launch.command[0] = program(command[0]).unwrap().display().to_string();
    launch.folder = Some(folder.to_owned());
    launch.env = [(variable.into(), path.display().to_string()), ("GO111MODULE".into(), "off".into())].into();
    launch.timeout = Duration::from_secs(120);
    launch
}

/// A jar is unpacked into a folder of its name.
fn copy_package(package: &Path, copy: &Path) {
    if package.is_dir() {
        return copy_folder(package, copy);
    }
    fs::create_dir_all(copy).unwrap();
    Ran::of(Command::new("jar").arg("xf").arg(package).current_dir(copy)).exits(0);
}

fn copy_folder(package: &Path, copy: &Path) {
    let everything = format!("{}/**/*", glob::Pattern::escape(package.to_str().unwrap()));
    // botocore's thousands of data files play no part.
    let is_code = |path: &PathBuf| path.is_file() && !path.starts_with(package.join("data"));
    for file in glob::glob(&everything).unwrap().map(Result::unwrap).filter(is_code) {
        let to = copy.join(file.strip_prefix(package).unwrap());
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(&file, to).unwrap();
    }
}

/// Takes each byte for a character, since a Java class is no text.
fn edit(file: &Path, edits: &[(&str, &str)]) {
    let source: String = fs::read(file).unwrap().into_iter().map(char::from).collect();
    let edited = edits.iter().fold(source, |source, (old, new)| {
        assert!(source.contains(old), "{} has no `{old}`: is it another version?", file.display());
        source.replace(old, new)
    });
    fs::write(file, edited.chars().map(|byte| byte as u8).collect::<Vec<_>>()).unwrap();
}
