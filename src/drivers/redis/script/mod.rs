//! An unmodified Lua script, called as its binding says.

mod calls;
mod explain;
mod loaded;
mod player;
mod probe;
mod sleeps;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use self::player::{Job, Lost, Mode, Player, Transcript};
use super::clock::{Expiry, refusal, stripped_flag_note};
use super::server::Server;
use super::value;
use crate::core::Answer;
use crate::core::Nanos;
use crate::corpus::{Breakage, Case, Reply, Trace};
use crate::drivers::child::check_interrupt;
use crate::drivers::redis::binding::Binding;
use crate::drivers::redis::binding::call::{Call, Purpose};
use crate::drivers::{Driver, DriverError, Hello};

/// Enough calls to make the cost of a batch small, and few enough to fit a socket's buffer.
const CALLS_PER_BATCH: usize = 500;
/// A batch that takes longer is played again a case at a time, with the full timeout.
const BATCH_TIMEOUT: Duration = Duration::from_secs(1);
/// Once the script has run out the full timeout it has failed, and later loops are not waited for as long.
const TIMEOUT_AFTER_A_LOOP: Duration = Duration::from_millis(100);
/// A run gives up after this many lost cases, or the smaller number if no case has come back at all.
const MOST_LOST: usize = 100;
const MOST_LOST_WITH_NO_REPLY: usize = 5;

/// A script with its binding, on servers of its own. Keep it on the thread that started it.
pub struct Redis {
    binding: Binding,
    hello: Hello,
    player: Player,
    timeout: Duration,
    has_replied: bool,
    has_looped: bool,
    notes: Vec<String>,
}

/// A call that raised an error, or whose reply cannot be read.
struct BadCall {
    step: usize,
    problem: String,
    hint: Option<&'static str>,
}

impl BadCall {
    fn new(call: &Call<'_>, problem: String) -> Self {
        Self { step: call.step, problem, hint: explain::limit_to_declare(call) }
    }
}

/// A fault becomes a reply only once the server is free to show the commands that led to it.
type PendingReply = Result<Reply, BadCall>;

impl Redis {
    /// Reads a binding, starts `server` or the first one on PATH, and tries the script. `timeout` is for one case.
    pub fn start(binding: &Path, server: Option<&Path>, timeout: Duration) -> Result<Self, DriverError> {
        let binding = Binding::read(binding).map_err(DriverError::Setup)?;
        let player = Player::start(Server::find(server)?, &binding)?;
        let notes = player.script.source.stripped_flag.map(stripped_flag_note).into_iter().collect();
        let hello = Hello { sample: player.script.is_sample, ..binding.hello() };
        let mut driver = Self { hello, binding, player, timeout, has_replied: false, has_looped: false, notes };
        driver.probe()?;
        Ok(driver)
    }

    /// The script's own reply to each call in a trace, up to the first error that it raises.
    #[cfg(feature = "internals")]
    pub fn raw_replies(&mut self, trace: &Trace) -> Result<Vec<redis::Value>, DriverError> {
        let job = Job::new(trace, usize::MAX, &self.binding).map_err(DriverError::Setup)?;
        Ok(self.play(&job, Mode::Play)?.map_err(DriverError::Setup)?.replies)
    }

    /// The expired key that may be behind a wrong step (from 0).
    pub fn expiry(&mut self, case: &Case, step: usize) -> Option<Expiry> {
        let case = self.with_sleeps(case).ok()?;
        let (job, played) = self.watch(case.trace()?, step)?;
        explain::expiry(case.trace()?, &job, &played)
    }

    /// Plays a trace up to `step` again, and notes its commands.
    fn watch<'a>(&mut self, trace: &'a Trace, step: usize) -> Option<(Job<'a>, Transcript)> {
        let job = Job::new(trace, step + 1, &self.binding).ok()?;
        let played = self.play(&job, Mode::Watch).ok()?.ok()?;
        Some((job, played))
    }

    /// Plays one job by itself, or says how it was lost.
    fn play(&mut self, job: &Job<'_>, mode: Mode) -> Result<Result<Transcript, String>, DriverError> {
        let reply_timeout = if self.has_looped { self.timeout.min(TIMEOUT_AFTER_A_LOOP) } else { self.timeout };
        let played = self.player.play(job, mode, reply_timeout)?;
        self.has_replied |= played.is_ok();
        Ok(played.map_err(|lost| match lost {
            Lost::TimedOut => {
                self.has_looped = true;
                "the script timed out: it seems to loop for ever, so its server was killed".to_owned()
            }
            Lost::Failed(why) => format!("the server gave no usable reply: {why}"),
        }))
    }

    /// An answer for each step. A command that needs the real clock ends the whole run.
    fn answers(&self, job: &Job<'_>, played: &Transcript) -> Result<Result<Vec<Answer>, BadCall>, DriverError> {
        let script = &self.player.script;
        if let Some(stop) = played.stop.as_ref().filter(|stop| stop.refused) {
            return Err(DriverError::Setup(script.located(&refusal(&stop.message), stop.line)));
        }
        let mut answers = vec![Answer::default(); job.calls.last().map_or(0, |call| call.step + 1)];
        for (call, reply) in job.calls.iter().zip(&played.replies) {
            if !matches!(call.purpose, Purpose::Take | Purpose::Acquire | Purpose::Race)
                && value::error(reply).is_none()
            {
                continue;
            }
            let answer = &mut answers[call.step];
            match self.binding.reply.read(reply, call) {
                Ok(read) if call.purpose != Purpose::Race => *answer = read,
                Ok(read) => *answer.admitted.get_or_insert(0) += u32::from(read.allowed == Some(true)),
                Err(problem) => return Ok(Err(BadCall::new(call, problem))),
            }
        }
        Ok(match &played.stop {
            Some(stop) => Err(BadCall::new(job.last_call(played), script.located(&stop.message, stop.line))),
            None => Ok(answers),
        })
    }

    fn broken(&mut self, case: &Case, BadCall { step, problem, hint }: BadCall) -> Reply {
        let lines = [Some(format!("step {}: {problem}", step + 1)), self.explain(case, step), hint.map(str::to_owned)];
        Reply::broken(Breakage::Error, lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    fn job<'a>(&self, case: &'a Case) -> Result<Job<'a>, String> {
        Job::new(case.trace().ok_or("a script takes only traces")?, usize::MAX, &self.binding)
    }

    /// Sends batches ahead, until every case is done or a batch is lost.
    fn run_in_batches(&mut self, cases: &[&Case], done: &mut dyn FnMut(PendingReply)) -> Result<(), DriverError> {
        let reply_timeout = self.timeout.min(BATCH_TIMEOUT);
        self.player.prepare_for(cases.iter().filter_map(|case| case.trace()).map(Trace::step_count).sum())?;
        let (mut cases, mut sent) = (cases.iter().peekable(), VecDeque::new());
        loop {
            while self.player.has_room() && cases.peek().is_some() {
                let (mut jobs, mut skips, mut calls) = (Vec::new(), Vec::new(), 0);
                while let Some(case) = cases.next_if(|_| calls < CALLS_PER_BATCH) {
                    let job = self.job(case).inspect(|job| calls += job.calls.len());
                    skips.push(job.map(|job| jobs.push(job)).err());
                }
                self.player.send(&jobs, Mode::Play, reply_timeout);
                sent.push_back((jobs, skips));
            }
            let Some((jobs, skips)) = sent.pop_front() else { return Ok(()) };
            let Ok(played) = self.player.receive(&jobs, reply_timeout)? else { return Ok(()) };
            let outcomes = jobs
                .iter()
                .zip(&played)
                .map(|(job, played)| self.answers(job, played).map(|answers| answers.map(Reply::Answers)));
            let mut outcomes = match outcomes.collect::<Result<Vec<_>, _>>() {
                Ok(outcomes) => outcomes.into_iter(),
                // So that the next run does not get the replies to this one.
                Err(error) => return self.player.restart().and(Err(error)),
            };
            for skip in skips {
                let outcome = skip.map(|why| Ok(Reply::Unsupported(why))).or_else(|| outcomes.next());
                done(outcome.unwrap_or_else(|| Ok(Reply::broken(Breakage::NotRun, "no reply"))));
            }
        }
    }

    /// Slower, but a case that loops takes no other with it.
    fn run_singly(&mut self, cases: &[&Case], done: &mut dyn FnMut(PendingReply)) -> Result<(), DriverError> {
        let mut lost = 0;
        for case in cases {
            done(match self.job(case) {
                Err(why) => Ok(Reply::Unsupported(why)),
                Ok(_) if lost >= if self.has_replied { MOST_LOST } else { MOST_LOST_WITH_NO_REPLY } => {
                    Ok(Reply::broken(
                        Breakage::NotRun,
                        format!("not run: the script timed out or ended its server in {lost} cases before"),
                    ))
                }
                Ok(job) => match self.play(&job, Mode::Play)? {
                    Ok(played) => self.answers(&job, &played)?.map(Reply::Answers),
                    Err(problem) => {
                        lost += 1;
                        Ok(Reply::broken(if self.has_looped { Breakage::Hang } else { Breakage::Crash }, problem))
                    }
                },
            });
        }
        Ok(())
    }
}

impl Driver for Redis {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let cases = cases.iter().map(|case| self.with_sleeps(case)).collect::<Result<Vec<_>, _>>()?;
        let cases = &cases.iter().map(Cow::as_ref).collect::<Vec<_>>()[..];
        let mut outcomes = Vec::with_capacity(cases.len());
        let add = |outcomes: &mut Vec<PendingReply>, outcome| {
            outcomes.push(outcome);
            answered(1);
        };
        if !self.has_looped {
            self.run_in_batches(cases, &mut |outcome| add(&mut outcomes, outcome))?;
        }
        self.run_singly(&cases[outcomes.len()..], &mut |outcome| add(&mut outcomes, outcome))?;
        let reply = |(case, outcome): (&&Case, PendingReply)| outcome.unwrap_or_else(|fault| self.broken(case, fault));
        let replies = cases.iter().zip(outcomes).map(reply).collect();
        check_interrupt().map(|()| replies)
    }

    fn notes(&mut self) -> Vec<String> {
        self.notes.clone()
    }

    fn early_expiry(&mut self, case: &Case, step: usize) -> Option<Nanos> {
        self.expiry(case, step).filter(Expiry::is_early).map(|expiry| expiry.lifetime)
    }

    fn explain(&mut self, case: &Case, step: usize) -> Option<String> {
        let case = self.with_sleeps(case).ok()?;
        let trace = case.trace()?;
        let (job, played) = self.watch(trace, step)?;
        let paragraphs = [
            Some(explain::last_call(&job, &played, &self.binding)),
            explain::expiry(trace, &job, &played).map(|expiry| expiry.to_string()),
            explain::reading_hint(&job, &played, &self.binding).map(str::to_owned),
        ];
        Some(paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }
}

/// For fuzzing, with no server: the calls that a binding makes for a trace, and its reading of `reply` to each.
#[cfg(feature = "internals")]
pub fn dry_run(binding: &str, trace: &Trace, reply: serde_json::Value) -> Result<(Vec<u8>, Vec<Answer>), String> {
    let file = crate::text::toml_file::TomlFile { path: "binding.toml".into(), text: binding.to_owned() };
    let binding = Binding::parse(&file)?;
    let (calls, reply) = (calls::plan(trace, &binding), value::from_json(reply));
    let answers = calls.iter().filter_map(|call| binding.reply.read(&reply, call).ok()).collect();
    Ok((calls::encode(&calls, &binding)?, answers))
}
