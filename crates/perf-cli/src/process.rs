//! What would end the process without a message of ours, turned into errors.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

/// Runs `job`, in which a panic or a file past the limit on size becomes an error.
///
/// A panic that the job catches itself prints nothing. The Parquet reader raises those on damaged
/// files, and the user is told of the damage instead.
pub fn guarded<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);
    let first_panic = || FIRST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);

    #[cfg(unix)]
    {
        use std::sync::atomic::AtomicBool;
        // With any handler for this signal, the write fails as on a full disk.
        static UNREAD: AtomicBool = AtomicBool::new(false);
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, &UNREAD)?;
    }
    panic::set_hook(Box::new(move |panic| {
        first_panic().get_or_insert_with(|| panic.to_string());
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(job));
    drop(panic::take_hook());
    let cause = first_panic().take().unwrap_or_default();
    outcome.unwrap_or_else(|_| {
        bail!("internal error, which is a bug unless memory or threads ran out: {cause}")
    })
}
