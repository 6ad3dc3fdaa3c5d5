//! The kit against limiters whose verdict is known: every fault is caught and named, and no correct limiter fails.

mod correct;
mod diagnosis;
mod power;
mod profile;
mod scenarios;
mod shrinking;
