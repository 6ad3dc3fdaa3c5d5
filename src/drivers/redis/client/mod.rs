//! An adapter whose own Redis client connects to a private server, through a proxy that keeps the case's time and
//! orders simultaneous callers.

mod announcements;
mod command;
mod control;
mod explain;
mod link;
mod listener;
mod moment;
mod opening;
mod proxy;
mod race;
mod relay;
mod rewrite;

use std::error::Error;
use std::path::Path;

use self::announcements::Announcements;
use self::command::Reads;
use self::control::{Control, DATABASES};
use self::listener::Listener;
use self::proxy::Proxy;
use self::relay::{ClientActivity, Relay, Served};
use super::clock::{Expiry, lasting_key_note, stripped_flag_note};
use super::server::Server;
use crate::core::{Action, Nanos};
use crate::corpus::{Breakage, Case, Content, Graded, Reply, StepRun, Suite, Trace};
use crate::drivers::child::check_interrupt;
use crate::drivers::process::{Launch, Process};
use crate::drivers::{Driver, DriverError, Hello};
use crate::grade::Strictness;
use crate::text::Secrets;

/// The commands behind an error are shown for this many cases of a run, since each is played again.
const ERRORS_EXPLAINED: usize = 20;
/// A client that has sent nothing after this many traces, all of which broke, never will.
const MOST_SILENT_TRACES: usize = 10;

/// An adapter with a server of its own. Keep it on the thread that started it.
pub struct WithRedis {
    // In this order: the client goes first, and the server last.
    process: Process,
    listener: Listener,
    _server: Server,
    secrets: Secrets,
}

impl WithRedis {
    /// Starts `server` or the first one on PATH, and then the adapter, with `BUCKETPROOF_REDIS_URL` set.
    pub fn start(mut launch: Launch, server: Option<&Path>) -> Result<Self, DriverError> {
        let secrets = launch.secrets();
        let mut server = Server::start_with(&Server::find(server)?, &["--databases", &(DATABASES + 1).to_string()])?;
        let listener = listen(&mut server, &mut launch);
        check_interrupt()?;
        let listener =
            listener.map_err(|error| DriverError::Setup(format!("cannot set up a private Redis: {error}")))?;
        let process =
            Process::start(launch).map_err(|error| match (error, obstacle(&listener.proxy().relay.seen)) {
                (DriverError::Setup(problem), Some(obstacle)) => DriverError::Setup(format!("{obstacle}\n{problem}")),
                (error, _) => error,
            })?;
        if !process.hello().redis_events {
            return Err(DriverError::Setup(
                "the adapter does not tell Redis the time: its hello lacks \"redis_events\":true. Replace its protocol \
                 file with the one that `bucketproof init` writes now."
                    .to_owned(),
            ));
        }
        Ok(Self { process, listener, _server: server, secrets })
    }

    /// The expired key that may be behind a wrong step (from 0).
    pub fn expiry(&mut self, case: &Case, step: usize) -> Option<Expiry> {
        explain::expiry(case.trace()?, &self.watch(&up_to(case, step)?)?.1, step)
    }

    fn play(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let replies = self.process.run(cases, answered)?;
        let mut proxy = self.listener.proxy();
        proxy.catch_up();
        proxy.end_case();
        check_interrupt()?;
        proxy.relay.seen.problem.clone().map_or(Ok(replies), |problem| Err(DriverError::Setup(problem)))
    }

    /// Plays a case again, and notes its commands.
    fn watch(&mut self, case: &Case) -> Option<(Reply, Vec<Served>)> {
        self.listener.proxy().relay.log = Some(Vec::new());
        let replies = self.play(&[case], &|_| ());
        let log = self.listener.proxy().relay.log.take()?;
        Some((replies.ok()?.pop()?, log))
    }

    fn has_worked(&self) -> bool {
        self.listener.proxy().relay.seen.worked
    }

    /// Why a run in which the client sent nothing proves nothing.
    fn silence(&mut self) -> DriverError {
        let seen = self.listener.proxy().relay.seen.clone();
        let problem = obstacle(&seen).unwrap_or_else(|| {
            let what = if seen.connected { "decided without a command to" } else { "never connected to" };
            format!(
                "the limiter {what} the private Redis, so it may be talking to another. Connect its client to the URL \
                 in the environment variable BUCKETPROOF_REDIS_URL."
            )
        });
        DriverError::Setup(match self.process.stderr() {
            stderr if stderr.is_empty() => problem,
            stderr => format!("{problem}\nIts stderr:\n{stderr}"),
        })
    }

    /// Whether the case passes when its callers come one after another.
    fn passes_without_races(&mut self, case: &Case, trace: &Trace) -> bool {
        let runs = trace.steps().map(|step| match step.action {
            Action::Race { cost, callers } => {
                StepRun { repeat: callers, ..StepRun::once(step.at_ns, Action::Take(cost)) }
            }
            action => StepRun::once(step.at_ns, action),
        });
        let content = Content::Trace(Trace { runs: runs.collect(), ..trace.clone() });
        let case = Case { content, ..case.clone() };
        let Some(reply) = self.play(&[&case], &|_| ()).ok().and_then(|mut replies| replies.pop()) else { return false };
        self.passes(&case, reply)
    }

    fn passes(&self, case: &Case, reply: Reply) -> bool {
        Graded::new(case, reply, &self.hello().traits, Strictness::Tolerant).failure().is_none()
    }

    /// `step` is the one that went wrong; with none, the last that sent a command.
    fn describe(&mut self, case: &Case, step: Option<usize>) -> Option<String> {
        let case = &up_to(case, step.unwrap_or(usize::MAX))?;
        let (trace, (reply, log)) = (case.trace()?, self.watch(case)?);
        let step = step.or(log.last().map(|served| served.step))?;
        let mut paragraphs = vec![explain::commands(&log, step)];
        paragraphs.extend(explain::expiry(trace, &log, step).map(|expiry| expiry.to_string()));
        let race = log.iter().rfind(|served| served.step <= step && served.turn.is_some()).map(|served| served.step);
        // A race that went otherwise this time shows no cause.
        let failed_again = !self.passes(case, reply.clone());
        if let Some(race) =
            race.filter(|_| case.suite == Suite::Race && failed_again && self.passes_without_races(case, trace))
        {
            if race < step {
                paragraphs.insert(0, explain::commands(&log, race));
            }
            let due = trace.play().nth(race)?.answer.admitted;
            let too_few = reply.answers().get(race).is_none_or(|answer| answer.admitted < due);
            paragraphs.push(match explain::lost_a_turn(&log, race) {
                true if too_few => explain::gave_up(explain::attempts(&log, race)),
                _ if reply.answers().is_empty() => return Some(paragraphs.join("\n")),
                _ => explain::NOT_ATOMIC.to_owned(),
            });
        }
        Some(paragraphs.join("\n"))
    }
}

/// The case without the steps after `last`. The waiters of a queue bear on each other, so that is left whole.
fn up_to(case: &Case, last: usize) -> Option<Case> {
    let trace = case.trace()?;
    let steps = trace.steps().enumerate().take_while(|(index, _)| *index <= last || case.suite == Suite::Queue);
    let runs =
        steps.map(|(_, step)| StepRun { key: step.key.map(str::to_owned), ..StepRun::once(step.at_ns, step.action) });
    Some(Case { content: Content::Trace(Trace { runs: runs.collect(), ..trace.clone() }), ..case.clone() })
}

/// Puts the server behind a password and a proxy, and tells `launch` where.
fn listen(server: &mut Server, launch: &mut Launch) -> Result<Listener, Box<dyn Error>> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| error.to_string())?;
    let password = format!("{:032x}", u128::from_ne_bytes(secret));
    let connection = server.connect()?;
    connection.set_read_timeout(Some(launch.timeout))?;
    let (relay, reads) = (Relay::new(Control::new(connection)?), Reads::of(&mut server.connection)?);
    // Not on its command line, which other users can read. Connections that are open stay so.
    redis::cmd("CONFIG").arg("SET").arg("requirepass").arg(&password).exec(&mut server.connection)?;
    let events = server.socket().with_file_name("events");
    let proxy = Proxy::new(relay, Announcements::create(&events)?, reads);
    let listener = Listener::start(proxy, server.socket(), launch.timeout)?;
    launch.env.insert("BUCKETPROOF_REDIS_URL".to_owned(), format!("redis://default:{password}@{}", listener.address));
    launch.env.insert("BUCKETPROOF_REDIS_EVENTS".to_owned(), events.display().to_string());
    Ok(listener)
}

/// What kept a client from working, if the proxy saw that.
fn obstacle(seen: &ClientActivity) -> Option<String> {
    let topology = seen.topology_command.as_ref().map(|name| {
        let kind = if name == "CLUSTER" { "Cluster" } else { "Sentinel" };
        format!("the client sent {name}, but the private Redis is one server, not a Redis {kind}. Give the limiter a plain client.")
    });
    let password = (seen.connected && !seen.authenticated).then(|| {
        "the client did not give the private Redis its password. Pass it the whole of BUCKETPROOF_REDIS_URL.".to_owned()
    });
    seen.problem.clone().or(topology).or(password)
}

impl Driver for WithRedis {
    fn hello(&self) -> &Hello {
        self.process.hello()
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let (mut replies, mut broken) = (Vec::with_capacity(cases.len()), 0);
        // A trace at a time until the client shows itself, so that a server of the user's gets next to nothing.
        for batch in cases.split_inclusive(|case| case.trace().is_some()) {
            if self.has_worked() || broken == MOST_SILENT_TRACES {
                break;
            }
            replies.extend(self.play(batch, answered)?);
            let Some(reply) = replies.last().filter(|_| batch.iter().any(|case| case.trace().is_some())) else { break };
            broken += usize::from(matches!(reply, Reply::Broken(_)));
            // It may deny a request for too much without asking Redis.
            if reply.answers().iter().any(|answer| answer.allowed != Some(false)) {
                broken = MOST_SILENT_TRACES;
            }
        }
        if broken > 0 && !self.has_worked() {
            return Err(self.silence());
        }
        replies.extend(self.play(&cases[replies.len()..], answered)?);
        let errors = cases.iter().zip(&mut replies).filter_map(|(case, reply)| match reply {
            Reply::Broken(broken) if broken.kind == Breakage::Error => Some((case, broken)),
            _ => None,
        });
        for (case, broken) in errors.take(ERRORS_EXPLAINED) {
            broken.problem.extend(self.describe(case, None).map(|commands| format!("\n{commands}")));
            self.secrets.hide(&mut broken.problem);
        }
        check_interrupt().map(|()| replies)
    }

    fn early_expiry(&mut self, case: &Case, step: usize) -> Option<Nanos> {
        self.expiry(case, step).filter(Expiry::is_early).map(|expiry| expiry.lifetime)
    }

    fn explain(&mut self, case: &Case, step: usize) -> Option<String> {
        let mut commands = self.describe(case, Some(step))?;
        self.secrets.hide(&mut commands);
        Some(commands)
    }

    fn notes(&mut self) -> Vec<String> {
        let seen = self.listener.proxy().relay.seen.clone();
        let lasting = seen.lasting_key.filter(|_| !seen.cleaned_up).map(|key| lasting_key_note(&key));
        self.process.notes().into_iter().chain(seen.stripped_flag.map(stripped_flag_note)).chain(lasting).collect()
    }

    fn stderr(&mut self) -> String {
        self.process.stderr()
    }
}
