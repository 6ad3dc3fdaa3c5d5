//! Lua scripts on real servers. Every test runs on Redis and on Valkey.

mod arguments;
mod clients;
mod embedded;
mod expiry;
mod failures;
mod lua;
mod plain;
mod proxy;
mod replies;
mod rig;
mod scripts;
#[path = "../support/mod.rs"]
mod support;
mod third_party;
mod waiting;

use std::process::ExitCode;

use crate::rig::{Rig, Test};

fn main() -> ExitCode {
    let groups = [
        ("arguments", arguments::TESTS),
        ("embedded", embedded::TESTS),
        ("waiting", waiting::TESTS),
        ("expiry", expiry::TESTS),
        ("failures", failures::TESTS),
        ("lua", lua::TESTS),
        ("proxy", proxy::TESTS),
        ("replies", replies::TESTS),
        ("scripts", scripts::TESTS),
    ];
    let mut trials = Vec::new();
    for server in ["redis-server", "valkey-server"] {
        let mut add = |group: &str, needs: &[&str], (name, test): Test| {
            let needs = [&[server], needs].concat();
            trials.push(support::trial(format!("{server}::{group}::{name}"), &needs, move || test(&Rig::new(server))));
        };
        for (group, tests) in groups {
            tests.iter().for_each(|&test| add(group, &[], test));
        }
        for &(needs, test) in clients::TESTS {
            add("clients", needs, test);
        }
        for &(needs, test) in scripts::THIRD_PARTY_TESTS.iter().chain(waiting::THIRD_PARTY_TESTS) {
            add("third_party", &[needs], test);
        }
    }
    let versions = [".tools/redis-7.2/bin/redis-server", ".tools/redis-8/bin/redis-server"];
    for server in ["redis-server", "valkey-server"].into_iter().chain(versions) {
        let label = server.split('/').nth(1).unwrap_or(server);
        for &(name, test) in plain::TESTS {
            trials.push(support::trial(format!("{label}::plain::{name}"), &[server], move || test(&Rig::new(server))));
        }
    }
    support::run_trials(trials)
}
