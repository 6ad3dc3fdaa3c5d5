//! The names of a log's clients, each kept once, and only while something holds it.

use std::sync::Arc;

use foldhash::HashMap;

/// Fewer keys than this are not worth a sweep.
pub const SWEEP_FLOOR: usize = 4096;

#[derive(Debug)]
pub struct Key {
    /// Counts up from 0. A name that was forgotten comes back with a new one.
    pub id: usize,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Keys {
    known: HashMap<Box<[u8]>, Arc<Key>>,
    next_id: usize,
    after_sweep: usize,
}

impl Keys {
    #[inline]
    pub fn get(&mut self, name: &[u8]) -> Arc<Key> {
        if let Some(key) = self.known.get(name) {
            return key.clone();
        }
        if self.known.len() > 2 * self.after_sweep + SWEEP_FLOOR {
            self.known.retain(|_, key| Arc::strong_count(key) > 1);
            self.after_sweep = self.known.len();
        }
        let key = Arc::new(Key { id: self.next_id, name: String::from_utf8_lossy(name).into_owned() });
        self.next_id += 1;
        self.known.insert(name.into(), key.clone());
        key
    }
}
