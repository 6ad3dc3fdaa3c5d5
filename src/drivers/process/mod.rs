//! An adapter: a process that speaks the protocol on stdin and stdout.

mod launch;
mod pace;
mod session;

use std::collections::HashMap;
use std::time::Instant;

use self::launch::{GRACE, explain_silence};
use self::pace::Pace;
use self::session::{MAX_LINE_BYTES, NoLine, Session};
use super::driver::hide_in;
use super::{Driver, DriverError};
use crate::corpus::{Breakage, Broken, Case, Reply, Suite};
use crate::drivers::{Hello, write_request};
use crate::text::{Secrets, excerpt};

pub use launch::Launch;

const SEND_BYTES: usize = 1 << 14;
/// A suite is given up after this many crashes with no reply at all; a hang counts as four.
const STRIKES: u32 = 12;
/// The run is given up after this many hangs.
const HANGS: u32 = 40;

/// The driver for an adapter. After a crash, a hang or garbage it starts the adapter again, and goes on.
pub struct Process {
    launch: Launch,
    hello: Hello,
    session: Option<Session>,
    next_id: u64,
    pace: Pace,
    secrets: Secrets,
}

struct Break {
    reply: Reply,
    hung: bool,
    /// Whether the adapter may have lost replies that it had not flushed, so that a later case is to blame.
    uncertain: bool,
}

impl Process {
    pub fn start(launch: Launch) -> Result<Self, DriverError> {
        let ((session, mut hello), secrets) = (launch.start()?, launch.secrets());
        secrets.hide(&mut hello.name);
        Ok(Self { launch, hello, session: Some(session), next_id: 1, pace: Pace::default(), secrets })
    }

    /// Sends all of `cases` ahead, and reads replies up to the first break.
    fn exchange(
        &mut self,
        cases: &[&Case],
        first_id: u64,
        mut keep: impl FnMut(Reply),
    ) -> Result<Option<Break>, DriverError> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.launch.start()?.0,
        };
        let mut requests = Vec::new();
        for (id, case) in (first_id..).zip(cases) {
            write_request(id, case, &mut requests);
            if requests.len() >= SEND_BYTES {
                session.send(std::mem::replace(&mut requests, Vec::with_capacity(2 * SEND_BYTES)));
            }
        }
        session.send(requests);
        for (id, case) in (first_id..).zip(cases) {
            let (began, timeout) = (Instant::now(), self.pace.limit(case, self.launch.timeout));
            let line = session.next_line(timeout)?;
            let no_line = line.err();
            let problem = match line.map(|line| parse(line, id, case)) {
                Ok(Ok(reply)) => {
                    self.pace.record(case, began.elapsed());
                    keep(reply);
                    continue;
                }
                Ok(Err(malformed)) => malformed,
                Err(NoLine::TooLong) => format!("a line on stdout is over the limit of {} MiB", MAX_LINE_BYTES >> 20),
                Err(NoLine::Ended) => match (session.ending(), session.unfinished_line()) {
                    (ending, unfinished) if unfinished.is_empty() => format!("the adapter {ending} with no reply"),
                    (ending, unfinished) => {
                        format!("the adapter {ending} in the middle of a line: {}", excerpt(&unfinished))
                    }
                },
                Err(NoLine::Silent) => {
                    let is_slow = self.pace.is_slow(case, self.launch.timeout);
                    let or_else = if is_slow {
                        " or is slow. If it is slow, raise the timeout"
                    } else {
                        ", does not read stdin, or does not flush stdout"
                    };
                    explain_silence(&mut session, "the reply", is_slow)?
                        .unwrap_or_else(|| format!("no reply in {timeout:?}: the adapter hangs{or_else}"))
                }
            };
            let hung = no_line == Some(NoLine::Silent);
            self.pace.hangs += u32::from(hung);
            let uncertain = (hung || no_line == Some(NoLine::Ended)) && id + 1 < first_id + cases.len() as u64;
            let kind = match no_line {
                Some(NoLine::Silent) => Breakage::Hang,
                Some(NoLine::Ended) => Breakage::Crash,
                _ => Breakage::Malformed,
            };
            return Ok(Some(Break {
                reply: Reply::Broken(Broken { kind, problem, stderr: session.stderr() }),
                hung,
                uncertain,
            }));
        }
        self.session = Some(session);
        Ok(None)
    }
}

fn parse(line: &[u8], id: u64, case: &Case) -> Result<Reply, String> {
    Reply::parse(
        str::from_utf8(line).map_err(|error| format!("a line on stdout is not UTF-8: {error}"))?,
        Some(id),
        case,
    )
}

impl Driver for Process {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let first_id = self.next_id;
        self.next_id += cases.len() as u64;
        let mut replies = Vec::with_capacity(cases.len());
        let mut strikes: HashMap<Suite, Option<u32>> = HashMap::new();
        let mut given_up = None;
        // After an uncertain break, cases go one at a time. The suspect is to blame only if nothing breaks again.
        let (mut one_at_a_time, mut suspect) = (false, None);
        while let Some(case) = cases.get(replies.len()) {
            let done = replies.len();
            if given_up.is_some() || strikes.get(&case.suite) >= Some(&Some(STRIKES)) {
                replies.push(Reply::broken(
                    Breakage::NotRun,
                    given_up
                        .clone()
                        .unwrap_or("not run: the adapter broke on every case of this suite so far".to_owned()),
                ));
                answered(1);
                continue;
            }
            let batch = if one_at_a_time { &cases[done..=done] } else { &cases[done..] };
            let outcome = self.exchange(batch, first_id + done as u64, |reply| {
                replies.push(reply);
                answered(1);
            });
            for replied in cases[done..replies.len()].chunk_by(|a, b| a.suite == b.suite) {
                strikes.insert(replied[0].suite, None);
            }
            match outcome {
                Ok(None) => {}
                Ok(Some(Break { reply, uncertain: true, .. })) => {
                    (one_at_a_time, suspect) = (true, Some((replies.len(), reply)))
                }
                Ok(Some(Break { reply, hung, .. })) => {
                    if let Some(count) = strikes.entry(cases[replies.len()].suite).or_insert(Some(0)) {
                        *count += if hung { 4 } else { 1 };
                    }
                    given_up = (self.pace.hangs >= HANGS).then(|| format!("not run: the adapter hung {HANGS} times"));
                    suspect = None;
                    replies.push(reply);
                    answered(1);
                }
                Err(DriverError::Setup(problem)) => given_up = Some(format!("not run: on a restart, {problem}")),
                Err(interrupted) => return Err(interrupted),
            }
        }
        if let Some((index, reply)) = suspect {
            replies[index] = reply;
        }
        replies.iter_mut().for_each(|reply| hide_in(reply, &self.secrets));
        Ok(replies)
    }

    /// Lets the adapter exit first, since only then has all of its stderr surely been read.
    fn stderr(&mut self) -> String {
        let Some(mut session) = self.session.take() else { return String::new() };
        session.end_input();
        session.ending();
        let mut stderr = session.stderr();
        self.secrets.hide(&mut stderr);
        stderr
    }
}

/// Lets the adapter exit by itself, so that a profiler or a coverage tool can write its files.
impl Drop for Process {
    fn drop(&mut self) {
        if let Some(session) = &mut self.session {
            session.end_input();
            let _ = session.next_line(GRACE);
        }
    }
}
