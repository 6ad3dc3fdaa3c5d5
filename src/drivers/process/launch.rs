//! Starting an adapter and hearing its hello.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use super::session::{MAX_LINE_BYTES, NoLine, Session};
use crate::drivers::{DriverError, Hello};
use crate::text::{Secrets, excerpt, shell_words, words_without_secrets};

/// How long a process gets to finish once its input has ended.
pub(super) const GRACE: Duration = Duration::from_secs(1);
const LONGEST_BUILD: Duration = Duration::from_secs(120);
/// CI machines keep UTC, where time that is worked out from local dates never goes wrong.
const ZONE_WITH_SUMMER_TIME: &str = "America/New_York";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<String>,
    pub folder: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// The longest wait for the hello and for each reply.
    pub timeout: Duration,
}

impl Launch {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

    pub fn new(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let command = command.into_iter().map(Into::into).collect();
        Self { command, folder: None, env: BTreeMap::new(), timeout: Self::DEFAULT_TIMEOUT }
    }

    pub(super) fn start(&self) -> Result<(Session, Hello), DriverError> {
        let failed = |problem: String| {
            let command = excerpt(&shell_words(words_without_secrets(&self.command)));
            let mut problem = format!("the adapter `{command}` did not start: {problem}");
            self.secrets().hide(&mut problem);
            DriverError::Setup(problem)
        };
        let mut session = self
            .to_command()
            .and_then(|command| Session::start(command).map_err(|error| error.to_string()))
            .map_err(failed)?;
        match self.hear_hello(&mut session)? {
            Ok(hello) => Ok((session, hello)),
            Err(problem) => Err(failed(match session.stderr() {
                stderr if stderr.is_empty() => problem,
                stderr => format!("{problem}\nIts stderr:\n{stderr}"),
            })),
        }
    }

    /// Those in its command, in its `env`, and in the variables that it inherits.
    pub(crate) fn secrets(&self) -> Secrets {
        let inherited =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        // Among so many, a short value is more likely a plain word than a secret.
        let inherited = inherited.filter(|(_, value): &(String, String)| value.len() >= 8);
        Secrets::new(&self.command, inherited.chain(self.env.clone()))
    }

    fn to_command(&self) -> Result<Command, String> {
        let (program, arguments) = self.command.split_first().ok_or("the command is empty")?;
        let folder = self.folder.as_deref().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let folder = std::path::absolute(folder)
            .ok()
            .filter(|folder| folder.is_dir())
            .ok_or_else(|| format!("there is no folder {}", folder.display()))?;
        // Systems differ on whether a relative program is found from the new folder, and on the new PATH.
        let path = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let found = which::which_in(program, path, &folder).map_err(|_| match program {
            _ if folder.join(program).is_file() => {
                format!("`{program}` is not a program that can be run; put its interpreter or ./ before it")
            }
            _ if program.contains(' ') => {
                format!("there is no program `{program}`; give each argument as a word of its own")
            }
            _ => format!("there is no program `{program}` here or on PATH"),
        })?;
        let mut command = Command::new(found);
        if is_utc(&std::env::var("TZ").unwrap_or_default()) {
            command.env("TZ", ZONE_WITH_SUMMER_TIME);
        }
        command.args(arguments).current_dir(folder).envs(&self.env);
        Ok(command)
    }

    fn hear_hello(&self, session: &mut Session) -> Result<Result<Hello, String>, DriverError> {
        const EXAMPLE: &str =
            r#"An adapter speaks first, with a line such as {"protocol":1,"name":"mine","suites":["trace"]}."#;
        let began = Instant::now();
        loop {
            let logged = session.stderr_bytes();
            let no_line = match session.next_line(self.timeout)? {
                Ok(line) => return Ok(Hello::parse(&String::from_utf8_lossy(line))),
                Err(no_line) => no_line,
            };
            // A command such as `cargo run` may still be building, and says so.
            let building = (logged + 1..1 << 16).contains(&session.stderr_bytes()) && began.elapsed() < LONGEST_BUILD;
            return Ok(Err(match no_line {
                NoLine::Silent if building => continue,
                NoLine::TooLong => format!("its first line is over the limit of {} MiB", MAX_LINE_BYTES >> 20),
                NoLine::Ended => format!("it {} with no hello. {EXAMPLE}", session.ending()),
                NoLine::Silent => explain_silence(session, "its hello", false)?.unwrap_or_else(|| {
                    format!("no hello came in {:?}. {EXAMPLE} Flush stdout after it. If it is only slow to start, raise the timeout.", self.timeout)
                }),
            }));
        }
    }
}

/// Whether this value of `TZ` names no zone, or UTC.
fn is_utc(zone: &str) -> bool {
    let name = zone.rsplit(['/', ':']).next().unwrap_or_default().trim_end_matches(['0', '+', '-']).to_lowercase();
    ["", "utc", "uct", "gmt", "universal", "zulu", "greenwich", "localtime"].contains(&name.as_str())
}

/// Looks for a line that was written but never got out. Ends the session's input. If the adapter `is_slow`, a line
/// that comes after that shows nothing.
pub(super) fn explain_silence(session: &mut Session, what: &str, is_slow: bool) -> Result<Option<String>, DriverError> {
    let unfinished = session.unfinished_line();
    if !unfinished.is_empty() {
        return Ok(Some(format!(
            "{what} has no line end; end each line with \\n and flush stdout: {}",
            excerpt(&unfinished)
        )));
    }
    if session.next_line(GRACE)?.is_ok() {
        return Ok(Some(format!("{what} came late: the adapter is slow. Raise the timeout.")));
    }
    session.end_input();
    let came = !is_slow && session.next_line(GRACE)?.is_ok();
    Ok(came.then(|| format!("{what} came only once its input had ended: stdout is not flushed. Flush it after each line, and answer each request without waiting for more. If it is only slow, raise the timeout.")))
}
