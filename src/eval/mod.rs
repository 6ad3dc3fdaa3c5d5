//! Many decisions from a stream.
