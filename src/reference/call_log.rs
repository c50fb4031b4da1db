//! A listener to the calls that a simulation makes.

use std::fmt;
use std::sync::Arc;

use super::Record;

/// Is told of every call that a simulation makes on its scheduler, in order, with its events.
///
/// [Making](super::Call::make) the same calls on a fresh scheduler gives the same records. Clones of a
/// simulation share its log.
#[derive(Clone)]
pub struct CallLog(Arc<dyn Fn(&Record) + Send + Sync>);

impl CallLog {
    /// Calls `write` after each call.
    pub fn new(write: impl Fn(&Record) + Send + Sync + 'static) -> Self {
        Self(Arc::new(write))
    }

    pub(super) fn write(&self, record: &Record) {
        (self.0)(record);
    }
}

impl fmt::Debug for CallLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("CallLog").finish_non_exhaustive()
    }
}
