//! A bucket for each key, and what the keys need.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::gauge::{Gauge, Refill};
use super::log::Key;
use super::request::{Moment, Request};
use crate::core::{Exact, number};

const NEEDIEST: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeyNeeds {
    pub count: usize,
    /// The least capacity at which 99% of the keys are never denied.
    #[serde(serialize_with = "number")]
    pub capacity_p99: f64,
    /// How many keys were denied, in a simulation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied: Option<usize>,
    /// The ten that need most.
    pub neediest: Vec<KeyNeed>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeyNeed {
    pub key: String,
    pub requests: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied: Option<u64>,
    #[serde(serialize_with = "number")]
    pub capacity: f64,
    pub busiest_from: Moment,
    pub busiest_to: Moment,
}

pub(super) struct OfKey<T> {
    /// Held, so that the log keeps its id.
    key: Option<Arc<Key>>,
    latest: Exact,
    requests: u64,
    pub state: T,
}

impl<T> OfKey<T> {
    pub fn name(&self) -> Option<String> {
        self.key.as_ref().map(|key| key.name.clone())
    }
}

/// Traffic with no keys has one.
pub(super) struct PerKey<T> {
    fresh: T,
    by_id: Vec<Option<OfKey<T>>>,
}

impl<T: Clone> PerKey<T> {
    pub fn new(fresh: T) -> Self {
        Self { fresh, by_id: Vec::new() }
    }

    /// The state of the request's key, and the seconds since that key's last request.
    #[inline(always)]
    pub fn next(&mut self, request: &Request) -> (&mut T, Exact) {
        let id = request.key.as_ref().map_or(0, |key| key.id);
        if id >= self.by_id.len() {
            self.by_id.resize_with(id + 1, || None);
        }
        let of_key = self.by_id[id].get_or_insert_with(|| OfKey {
            key: request.key.clone(),
            latest: request.at.clone(),
            requests: 0,
            state: self.fresh.clone(),
        });
        let gap = request.at.saturating_sub(&of_key.latest);
        of_key.latest = request.at.clone();
        of_key.requests += 1;
        (&mut of_key.state, gap)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &OfKey<T>> {
        self.by_id.iter().flatten()
    }

    /// `read` gives a key's gauge, and its denials if those were counted.
    pub fn needs<'a>(&'a self, refill: &Refill, read: impl Fn(&'a T) -> (&'a Gauge, Option<u64>)) -> Option<KeyNeeds> {
        let mut keys: Vec<_> = self.iter().filter(|of_key| of_key.key.is_some()).collect();
        keys.sort_by_cached_key(|of_key| Reverse(read(&of_key.state).0.least_capacity(refill)));
        let need = |of_key: &&'a OfKey<T>| {
            let (gauge, denied) = read(&of_key.state);
            let (key, [busiest_from, busiest_to]) = (of_key.name().unwrap_or_default(), gauge.busiest(refill));
            KeyNeed {
                key,
                requests: of_key.requests,
                denied,
                capacity: gauge.least_capacity(refill).up(),
                busiest_from,
                busiest_to,
            }
        };
        Some(KeyNeeds {
            count: keys.len(),
            capacity_p99: need(keys.get(keys.len() / 100)?).capacity,
            denied: keys.iter().map(|of_key| read(&of_key.state).1.map(|denied| usize::from(denied > 0))).sum(),
            neediest: keys.iter().take(NEEDIEST).map(need).collect(),
        })
    }
}
