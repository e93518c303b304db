//! Runs a job on other threads, while the caller waits without the GIL and listens for Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process};

use perf_audit::table::{Input, Progress};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How long Ctrl-C can go unnoticed.
const PATIENCE: Duration = Duration::from_millis(50);

/// The threads, and the process that started them. A fork inherits no threads, so with rayon's
/// global pool the workers of `multiprocessing` would wait for ever.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// Runs a job that owns its data. Ctrl-C returns at once, and the job ends at its next check.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let pool = shared_pool(py)?;
    // An abandoned job may keep its threads busy for a while, so later jobs get new ones.
    run_in(py, &pool, job, || drop(lock_pool(py).take()))
}

/// Like [`run`], for a job that calls Python. That code may start jobs too, and needs free threads.
pub fn run_with_callbacks<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    run_in(py, &new_pool()?, job, || ())
}

/// Runs a job that borrows, or that must not be left behind. Ctrl-C waits for its next check.
pub fn run_to_a_stop<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Caller) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (pool, (caller, waiter)) = (shared_pool(py)?, connect());
    let mut result = None;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let result = &mut result;
            scope.spawn(move |_| {
                *result = Some(without_panic(|| job(&caller)));
                caller.say(Message::Done);
            });
            waiter.wait()
        })
    })?;
    result.unwrap_or_else(|| Err(lost()))
}

/// Runs a job on this thread, with a panic as an ordinary exception.
pub fn without_panic<T>(job: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        let cause = text.unwrap_or("no cause given");
        Err(PyRuntimeError::new_err(format!(
            "a bug in performative: {cause}"
        )))
    })
}

/// A job's line to the Python thread that waits for it.
#[derive(Clone)]
pub struct Caller {
    interrupted: Arc<AtomicBool>,
    messages: Sender<Message>,
}

impl Caller {
    /// Set once the caller has been interrupted.
    pub fn interrupted(&self) -> &AtomicBool {
        &self.interrupted
    }

    /// Fails once the caller has been interrupted.
    pub fn check(&self) -> PyResult<()> {
        match self.interrupted.load(Ordering::Relaxed) {
            true => Err(PyKeyboardInterrupt::new_err(())),
            false => Ok(()),
        }
    }

    /// `input`, with reads that stop once the caller has been interrupted.
    pub fn watch(&self, input: Input) -> Input {
        let caller = self.clone();
        let progress = Progress::new(move |_| match caller.check() {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        });
        Input {
            progress: Some(progress),
            ..input
        }
    }

    /// Runs Python code on the caller's thread, where its settings and signal handlers are.
    pub fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, result) = channel();
        self.say(Message::Call(Box::new(move |py| {
            drop(sender.send(code(py)))
        })));
        result.recv().unwrap_or_else(|_| Err(lost()))
    }

    fn say(&self, message: Message) {
        // A caller that was interrupted no longer listens.
        let _ = self.messages.send(message);
    }
}

enum Message {
    Call(Box<dyn FnOnce(Python<'_>) + Send>),
    Done,
}

struct Waiter {
    interrupted: Arc<AtomicBool>,
    messages: Receiver<Message>,
}

impl Waiter {
    /// Must be called without the GIL, which the job may need in order to free an Arrow buffer.
    fn wait(self) -> PyResult<()> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(Message::Call(code)) => Python::attach(code),
                Ok(Message::Done) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
                // A daemon thread can still be here while the interpreter shuts down.
                Err(RecvTimeoutError::Timeout) => Python::try_attach(|py| py.check_signals())
                    .unwrap_or(Ok(()))
                    .inspect_err(|_| self.interrupted.store(true, Ordering::Relaxed))?,
            }
        }
    }
}

fn connect() -> (Caller, Waiter) {
    let ((sender, receiver), interrupted) = (channel(), Arc::<AtomicBool>::default());
    (
        Caller {
            interrupted: interrupted.clone(),
            messages: sender,
        },
        Waiter {
            interrupted,
            messages: receiver,
        },
    )
}

fn run_in<T: Send + 'static>(
    py: Python<'_>,
    pool: &ThreadPool,
    job: impl FnOnce(&Caller) -> PyResult<T> + Send + 'static,
    on_interrupt: impl FnOnce(),
) -> PyResult<T> {
    let ((caller, waiter), (sender, result)) = (connect(), channel());
    pool.spawn(move || {
        drop(sender.send(without_panic(|| job(&caller))));
        caller.say(Message::Done);
    });
    py.detach(|| waiter.wait())
        .inspect_err(|_| on_interrupt())?;
    result.try_recv().unwrap_or_else(|_| Err(lost()))
}

fn shared_pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut shared = lock_pool(py);
    match &*shared {
        Some((owner, pool)) if *owner == process::id() => Ok(pool.clone()),
        _ => {
            let pool = Arc::new(new_pool()?);
            // To drop a parent's pool would be to signal threads that are not here.
            mem::forget(shared.replace((process::id(), pool.clone())));
            Ok(pool)
        }
    }
}

/// The GIL keeps another thread from forking while the lock is held.
fn lock_pool(_: Python<'_>) -> std::sync::MutexGuard<'static, Option<(u32, Arc<ThreadPool>)>> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_pool() -> PyResult<ThreadPool> {
    // As much stack as the command has on its main thread.
    let pool = ThreadPoolBuilder::new().stack_size(8 << 20).build();
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}

fn lost() -> PyErr {
    PyRuntimeError::new_err("the job ended without a result")
}
