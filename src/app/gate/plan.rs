//! What to check, and checking it side by side.

use std::path::PathBuf;

use super::Source;
use crate::core::Quota;
use crate::corpus::Case;
use crate::drivers::DriverError;
use crate::grade::Strictness;
use crate::run::{Checked, KnownFailures, check_part};

/// More than this at once would starve each other into timeouts on a small CI machine.
const SIDE_BY_SIDE: usize = 8;

/// What to check, and what to hold it to.
#[derive(Debug, Default)]
pub struct Gate {
    pub implementations: Vec<Implementation>,
    pub goldens: Vec<PathBuf>,
    /// A quota from the command line, which takes the place of every other case.
    pub only_at: Option<Quota>,
    pub strictness: Strictness,
    /// Whether it fails the run when two implementations pass a case and decide it differently.
    pub fail_on_disagreement: bool,
}

#[derive(Clone, Debug)]
pub struct Implementation {
    /// Its name in a config. With none, it goes by the name that it gives itself.
    pub name: Option<String>,
    pub source: Source,
    pub known_failures: KnownFailures,
    pub quotas: Vec<Quota>,
    /// Whether it gets the built-in cases, at their own numbers.
    pub corpus: bool,
}

/// What came of one implementation, or why it could not be checked.
pub type Attempt<'a> = Result<Checked<'a>, String>;

impl Gate {
    pub fn of(source: Source) -> Self {
        let implementation = Implementation {
            name: None,
            source,
            known_failures: KnownFailures::default(),
            quotas: Vec::new(),
            corpus: true,
        };
        Self { implementations: vec![implementation], ..Self::default() }
    }

    /// The files and folders that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let of_source = |implementation: &Implementation| match &implementation.source {
            Source::Adapter(launch) | Source::WithRedis { launch, .. } => {
                let paths = launch.command.iter().map(|word| launch.folder.clone().unwrap_or_default().join(word));
                paths.filter(|path| path.is_file()).collect()
            }
            Source::Redis { binding, .. } => vec![binding.clone()],
            Source::Core | Source::Url { .. } | Source::Service { .. } => Vec::new(),
        };
        self.implementations.iter().flat_map(of_source).chain(self.goldens.iter().cloned()).collect()
    }

    /// Checks the implementations side by side, each on its own `cases`. One that cannot start does not stop the others.
    /// Failures are diagnosed among all the cases `offered`.
    pub fn run<'a>(
        &self,
        cases: &[Vec<&'a Case>],
        offered: &[Vec<&'a Case>],
        done: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Attempt<'a>>, DriverError> {
        let attempt = |&(index, implementation): &(usize, &Implementation)| match implementation
            .source
            .start()
            .and_then(|mut driver| check_part(&mut *driver, &cases[index], &offered[index], self.strictness, done))
        {
            Err(DriverError::Setup(problem)) => Ok(Err(problem)),
            checked => checked.map(Ok),
        };
        let side_by_side = |batch: &[_]| {
            std::thread::scope(|scope| {
                let others: Vec<_> = batch[1..].iter().map(|other| scope.spawn(|| attempt(other))).collect();
                let first = attempt(&batch[0]);
                let others = others.into_iter().map(|thread| thread.join().expect("a driver does not panic"));
                [first].into_iter().chain(others).collect::<Vec<_>>()
            })
        };
        let all: Vec<_> = self.implementations.iter().enumerate().collect();
        all.chunks(SIDE_BY_SIDE).flat_map(side_by_side).collect()
    }
}
