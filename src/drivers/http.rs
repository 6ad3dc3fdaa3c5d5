//! An implementation of the HTTP endpoint.
