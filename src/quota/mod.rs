//! Trying and sizing a quota.
