//! Starter adapters.
