//! A Lua script on a private server.
