//! The corpus for use without this tool.
