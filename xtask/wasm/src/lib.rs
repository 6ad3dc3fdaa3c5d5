//! [`bucketproof::web::call`] for the static site, through one buffer that `src/app/web/page/wasm/worker.js` writes and reads.

#![expect(unsafe_code, reason = "exporting a symbol counts as unsafe; there is no unsafe block")]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Cuts or grows the buffer to `length` bytes, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces `NAME BODY` in the buffer by `STATUS REPLY`, and gives the new length.
#[unsafe(no_mangle)]
pub extern "C" fn call() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let request = String::from_utf8_lossy(buffer);
        let answered =
            request.split_once(' ').and_then(|(name, body)| bucketproof::internals::app::web::call(name, body));
        let (status, reply) = answered.unwrap_or((404, r#"{"message":"there is no such call"}"#.to_owned()));
        *buffer = format!("{status} {reply}").into_bytes();
        buffer.len()
    })
}
