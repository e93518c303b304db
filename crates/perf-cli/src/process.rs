//! What would end the process without a message of ours, turned into errors.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

/// Runs `job`, in which a panic, a file past the limit on size or a lack of memory becomes an error.
///
/// A panic that the job catches itself prints nothing. The Parquet reader raises those on damaged
/// files, and the user is told of the damage instead.
pub fn guarded<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);
    let first_panic = || FIRST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);

    #[cfg(unix)]
    {
        use std::sync::atomic::AtomicBool;

        use signal_hook::{consts, flag};
        // With any handler for this signal, the write fails as on a full disk.
        static UNREAD: AtomicBool = AtomicBool::new(false);
        flag::register(consts::SIGXFSZ, &UNREAD)?;
        // When memory runs out, Rust says so and aborts, which would dump core.
        static ALWAYS: AtomicBool = AtomicBool::new(true);
        flag::register_conditional_shutdown(
            consts::SIGABRT,
            crate::Exit::BadInput as i32,
            &ALWAYS,
        )?;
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
