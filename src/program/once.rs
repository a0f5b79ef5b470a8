//! Results that are worked out once for each key.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::text::HashMap;

/// A second thread that asks for a key waits for the first. So the work must not use the thread
/// pool, which could hand the first thread the very job that waits for it.
pub struct Once<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Once<K, V> {
    pub fn get_or(&self, key: K, work: impl FnOnce() -> V) -> V {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(cells.entry(key).or_default());
        drop(cells);
        cell.get_or_init(work).clone()
    }
}
