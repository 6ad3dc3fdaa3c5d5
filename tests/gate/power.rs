//! A pass is judged by the faults that it would have caught.

use std::sync::LazyLock;

use bucketproof::internals::corpus::{Case, Corpus, Graded, Reply};
use bucketproof::internals::drivers::Hello;
use bucketproof::internals::faults::{self, Model};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{COMMON_FAULTS, COMMON_WAITING_FAULTS, Power};
use bucketproof::{Suite, Traits};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::project::{Project, implementation};

static CORPUS: LazyLock<Corpus> = LazyLock::new(Corpus::embedded);

pub fn trials() -> Vec<Trial> {
    crate::trials![
        every_common_fault_is_in_the_catalogue,
        sensible_limits_pass_and_absurd_ones_do_not,
        waiting_alone_and_own_quotas_are_judged_too,
        skipping_most_is_no_pass_for_check_or_fuzz,
        a_bug_can_be_accepted_unless_it_hides_too_much,
    ]
}

/// For a model that gives verdicts alone, with all of its failures known.
fn power(model: &Model, traits: Traits) -> Power {
    power_in(&CORPUS, &[Suite::Trace], model, traits)
}

fn power_in(corpus: &Corpus, suites: &[Suite], model: &Model, traits: Traits) -> Power {
    let hello = Hello::new("model", suites, traits);
    let reply = |case: &Case| match (hello.skip_reason(case, Strictness::Tolerant), model.reply(case)) {
        (Some(reason), _) => Reply::Unsupported(reason),
        (None, reply) => Reply::Answers(reply.answers().iter().map(|answer| answer.only(&[])).collect()),
    };
    let results: Vec<_> =
        corpus.cases().iter().map(|case| Graded::new(case, reply(case), &traits, Strictness::Tolerant)).collect();
    Power::of(&hello, &results, &|graded| graded.failure().is_some())
}

fn every_common_fault_is_in_the_catalogue() {
    COMMON_FAULTS
        .iter()
        .chain(&COMMON_WAITING_FAULTS)
        .for_each(|id| assert!(faults::all().any(|fault| fault.id == *id), "{id}"));
}

fn sensible_limits_pass_and_absurd_ones_do_not() {
    let gaps = |kind: &Value, limit: &Value| {
        let fields = [kind, limit].into_iter().flat_map(|fields| fields.as_object().unwrap().clone());
        let traits = serde_json::from_value(Value::Object(fields.collect())).unwrap();
        power(&Model::correct(traits), traits).gaps
    };
    let kinds = [
        json!({}),
        json!({"unit_cost": true}),
        json!({"whole_tokens": true, "zero_rate": false, "clock_resolution_ns": 1_000_000}),
        json!({"unit_cost": true, "whole_tokens": true, "clock_resolution_ns": 1_000_000_000}),
    ];
    for kind in &kinds {
        for limit in
            [json!({}), json!({"max_tokens": 255}), json!({"max_rate": 1000, "max_period_s": 3600, "max_idle_s": 600})]
        {
            assert_eq!(gaps(kind, &limit), [""; 0], "{kind} {limit}");
        }
        for limit in [json!({"max_tokens": 1}), json!({"max_idle_s": 1}), json!({"max_rate": 0.001})] {
            assert_ne!(gaps(kind, &limit), [""; 0], "{kind} {limit}");
        }
    }
}

fn waiting_alone_and_own_quotas_are_judged_too() {
    let quotas = json!([{"capacity": 20, "refill_rate": "100/min"}, {"capacity": 500, "refill_rate": "5000/h"}]);
    let at_quotas = CORPUS.at_quotas(&serde_json::from_value::<Vec<_>>(quotas).unwrap()).unwrap();
    let sensible = json!({"max_tokens": 1000, "max_rate": 1000, "max_period_s": 3600, "max_idle_s": 86_400});
    for corpus in [&CORPUS, &at_quotas] {
        for suites in [&[Suite::Acquire][..], &[Suite::Trace, Suite::Acquire]] {
            let gaps = |declared: &Value| {
                let traits = serde_json::from_value(declared.clone()).unwrap();
                power_in(corpus, suites, &Model::correct(traits), traits).gaps
            };
            assert_eq!([gaps(&json!({"unit_cost": true})), gaps(&sensible)], [[""; 0]; 2], "{suites:?}");
            assert_ne!(gaps(&json!({"max_idle_s": 1})), [""; 0], "{suites:?}");
        }
    }
}

fn skipping_most_is_no_pass_for_check_or_fuzz() {
    let project = Project::new();
    for habits in ["one-quota truncate", "one-quota", "step no-trace", "tiny"] {
        for command in ["check", "fuzz --seed 1 --cases 3000"] {
            let report = project.run(&format!("{command} -- ADAPTER {habits}")).exits(1).stdout;
            assert!(habits.contains("truncate") || report.contains("the cases that ran would miss"), "{report}");
        }
    }
    project.check_alone("-- ADAPTER tiny").exits(0);
}

fn a_bug_can_be_accepted_unless_it_hides_too_much() {
    let can_be_accepted = |fault: &&faults::Fault| {
        fault.models(Traits::default()).all(|model| power(&model, Traits::default()).gaps.is_empty())
    };
    let common = faults::all().filter(|fault| COMMON_FAULTS.contains(&fault.id));
    let refused: Vec<_> = common.filter(|fault| !can_be_accepted(fault)).map(|fault| fault.id).collect();
    for id in ["allows-everything", "denies-everything", "never-refills", "nothing-stored", "units-too-fast"] {
        assert!(refused.contains(&id), "{id} is not in {refused:?}");
    }
    for id in ["part-tokens-dropped", "timestamp-stalls-when-full", "denial-charged", "no-cap", "rate-too-fast"] {
        assert!(!refused.contains(&id), "{id} is in {refused:?}");
    }
    let project = Project::with_config(&implementation("go", "generous"));
    assert!(project.check_all("--accept").exits(1).stdout.contains("the known failures hide"));
    project.run("fuzz --seed 1 --cases 500").exits(1);
}
