//! One call of the script.

use crate::core::Quota;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Take,
    /// A caller that will sleep until the time that it is given.
    Acquire,
    /// One of the callers in a race.
    Race,
    /// New settings, at no cost.
    Retune,
    /// Before a retune: the old settings at no cost, if the bucket has no key to remember them by.
    Create,
    /// Not the script, but this one of the binding's `setup` commands.
    Setup(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// Its place among the calls of its case, from 1.
    pub number: usize,
    pub step: usize,
    pub purpose: Purpose,
    pub quota: Quota,
    pub cost: f64,
    pub key: Option<&'a str>,
    /// Since the start of the case.
    pub at_ns: u64,
    /// Since 1970.
    pub now_ns: u64,
    /// The time by which keys expire.
    pub expiry_ms: u64,
}

impl Call<'_> {
    /// Whether waiting would help, were it denied.
    pub fn is_satisfiable(&self) -> bool {
        self.quota.refill_rate.tokens() > 0 && self.cost <= self.quota.capacity.get()
    }
}
