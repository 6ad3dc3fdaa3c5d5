//! Looking a host up once, so that no look-up widens the time in which a decision may lie.

use std::collections::HashMap;
use std::sync::Mutex;

use ureq::Agent;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::http::uri::Authority;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use crate::drivers::child::lock;

#[derive(Debug, Default)]
struct Remembering(Mutex<HashMap<Option<Authority>, ResolvedSocketAddrs>>);

pub(super) fn resolving_once(agent: &Agent) -> Agent {
    Agent::with_parts(agent.config().clone(), DefaultConnector::default(), Remembering::default())
}

impl Resolver for Remembering {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let (mut known, host) = (lock(&self.0), uri.authority().cloned());
        if let Some(addresses) = known.get(&host) {
            return Ok(addresses.clone());
        }
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        Ok(known.entry(host).or_insert(addresses).clone())
    }
}
