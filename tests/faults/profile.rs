//! A model behind a black box that shows more or less of it.

use std::sync::LazyLock;

use bucketproof::internals::core::Output;
use bucketproof::internals::corpus::{Case, Corpus, Reply};
use bucketproof::internals::drivers::{Driver, DriverError, Hello};
use bucketproof::internals::faults::{Fault, Model};
use bucketproof::{Positive, Refill, Remaining, Starts, Suite, Traits};

pub static CORPUS: LazyLock<Corpus> = LazyLock::new(Corpus::embedded);

pub fn cases() -> Vec<&'static Case> {
    CORPUS.cases().iter().collect()
}

/// What a limiter declares and reports.
#[derive(Clone, Copy)]
pub struct Profile {
    pub name: &'static str,
    pub traits: Traits,
    pub outputs: &'static [Output],
}

const USUAL: &[Output] = &[Output::TokensRemaining, Output::WaitSeconds, Output::CanSatisfy];

pub fn profiles() -> Vec<Profile> {
    let none = Traits::default();
    let whole = Traits { whole_tokens: true, remaining: Remaining::Floor, ..none };
    let ticks = |ns| Traits { clock_resolution_ns: Some(ns), wait_resolution_ns: Some(ns), ..whole };
    let only_allowed = |name, traits| Profile { name, traits, outputs: &[] };
    let limits = Traits {
        max_rate: Positive::new(1e3),
        max_period_s: Positive::new(86_400.0),
        max_idle_s: Positive::new(86_400.0),
        ..none
    };
    vec![
        Profile { name: "all outputs", traits: none, outputs: &Output::OPTIONAL },
        Profile { name: "only allowed", traits: none, outputs: &[] },
        Profile { name: "whole tokens, only allowed", traits: whole, outputs: &[] },
        Profile { name: "ms clock", traits: ticks(1_000_000), outputs: USUAL },
        Profile { name: "ms clock, only allowed", traits: ticks(1_000_000), outputs: &[] },
        Profile { name: "1 s clock", traits: ticks(1_000_000_000), outputs: USUAL },
        Profile { name: "1 s clock, only allowed", traits: ticks(1_000_000_000), outputs: &[] },
        Profile {
            name: "interval, only allowed",
            traits: Traits { refill: Refill::Interval, ..ticks(1_000_000) },
            outputs: &[],
        },
        Profile {
            name: "cost 1, 1 s clock, only allowed",
            traits: Traits { unit_cost: true, ..ticks(1_000_000_000) },
            outputs: &[],
        },
        Profile {
            name: "cost 1, ticked, only allowed",
            traits: Traits { unit_cost: true, refill: Refill::Ticked, ..whole },
            outputs: &[],
        },
        only_allowed("cost 1, only allowed", Traits { unit_cost: true, ..whole }),
        only_allowed("starts empty, only allowed", Traits { starts: Starts::Empty, ..whole }),
        only_allowed("lends, only allowed", Traits { lends: true, ..whole }),
        Profile {
            name: "starts empty and lends",
            traits: Traits { starts: Starts::Empty, lends: true, ..none },
            outputs: USUAL,
        },
        only_allowed("float timestamp, only allowed", Traits { float_timestamp: true, ..none }),
        Profile {
            name: "millitokens",
            traits: Traits { balance_resolution: Positive::new(1e-3), ..none },
            outputs: USUAL,
        },
        only_allowed("limits on rate, period and idle time, only allowed", limits),
    ]
}

pub struct BlackBox {
    hello: Hello,
    model: Model,
    outputs: &'static [Output],
}

impl Profile {
    pub fn wrap(&self, model: Model, suites: &[Suite]) -> BlackBox {
        BlackBox { hello: Hello::new(self.name, suites, self.traits), model, outputs: self.outputs }
    }

    /// Each form of a fault, with a name.
    pub fn forms(&self, fault: &Fault, suites: &[Suite]) -> Vec<(String, BlackBox)> {
        let named = |(index, model)| (format!("{} #{}", fault.id, index + 1), self.wrap(model, suites));
        fault.models(self.traits).enumerate().map(named).collect()
    }
}

impl Driver for BlackBox {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], _: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let reply = |case: &&Case| match self.model.reply(case) {
            Reply::Answers(answers) => Reply::Answers(answers.iter().map(|answer| answer.only(self.outputs)).collect()),
            other => other,
        };
        Ok(cases.iter().map(reply).collect())
    }
}
