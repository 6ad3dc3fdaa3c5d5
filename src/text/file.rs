//! Files that users give us, and files that we give them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Reads a UTF-8 file, and refuses one over `max_bytes` without reading the rest.
pub fn read_limited(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!("the file is over the limit of {} MiB", max_bytes >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| io::Error::other(format!("the file must be saved as UTF-8: {error}")))
}

/// The text without the byte order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Writes a file beside `path` and renames it over `path`, so that a reader finds the old text or the new. A link is
/// followed, and a device or pipe is written to directly.
#[cfg(feature = "cli")]
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    stage(path, contents)?()
}

/// [`write_atomically`] in two halves, for files that change together: this writes, and what it gives back renames.
#[cfg(feature = "cli")]
pub(crate) fn stage(path: &Path, contents: &[u8]) -> io::Result<Box<dyn FnOnce() -> io::Result<()>>> {
    use std::io::Write;

    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        std::fs::write(path, contents)?;
        return Ok(Box::new(|| Ok(())));
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // `create_new` gives the usual permissions, where a temporary file's would be private.
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    Ok(Box::new(move || Ok(file.persist(path).map(drop)?)))
}
