//! Jobs done on several threads, with their results used in order on one.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

/// Past this many decoding threads the consumer sets the pace, and more would only hold memory.
const MOST_THREADS: usize = 8;

/// The most results that wait for the consumer, over all jobs.
const MOST_WAITING: usize = 192;

/// The most that wait between the step and the consumer.
const MOST_STEPPED: usize = 8;

/// Runs `work` on each job, and passes what it yields through `step` to `consume`, both in the
/// order of the jobs.
///
/// `work` gets as many threads as rayon's current pool has, `step` one more, and `consume` the
/// calling thread. Stops at the first error of `consume`.
pub(super) fn run<Job, Results, Stepped: Send, E>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Results + Sync,
    step: impl FnMut(Results::Item) -> Stepped + Send,
    consume: impl FnMut(Stepped) -> Result<(), E>,
) -> Result<(), E>
where
    Results: Iterator<Item: Send>,
{
    keep_freed_memory();
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    if threads == 1 {
        return jobs.flat_map(work).map(step).try_for_each(consume);
    }
    let (jobs, work) = (&Mutex::new(jobs.fuse()), &work);
    let worker = move |queue: SyncSender<Receiver<Results::Item>>| -> Option<()> {
        loop {
            let (results, receiver) = sync_channel(MOST_WAITING / (threads + 1));
            let job = {
                // Joining the queue under the lock is what keeps the order.
                let mut jobs = jobs.lock().ok()?;
                let job = jobs.next()?;
                queue.send(receiver).ok()?;
                job
            };
            work(job).try_for_each(|result| results.send(result)).ok()?;
        }
    };
    thread::scope(|scope| {
        let (queue, in_order) = sync_channel(threads);
        for _ in 0..threads {
            let queue = queue.clone();
            scope.spawn(move || worker(queue));
        }
        drop(queue);
        let (stepped, ready) = sync_channel(MOST_STEPPED);
        // Dropping a receiver on an error makes every send before it fail in turn.
        scope.spawn(move || {
            in_order
                .into_iter()
                .flatten()
                .map(step)
                .try_for_each(|result| stepped.send(result))
                .is_ok()
        });
        ready.into_iter().try_for_each(consume)
    })
}

/// glibc hands freed memory back to the system, and faults it in again for the next job, unless it
/// has seen a larger block freed. This one is never touched, so it costs nothing anywhere.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}
