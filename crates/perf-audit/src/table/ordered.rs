//! Jobs done on several threads, with their results used in order on one.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

/// Past this many decoding threads the consumer sets the pace, and more would only hold memory.
const MOST_THREADS: usize = 8;

/// The most results that wait for the consumer, over all jobs.
const MOST_WAITING: usize = 192;

/// Runs `work` on each job, and gives what it yields to `consume` in the order of the jobs.
///
/// Uses as many threads as rayon's current pool has. Stops at the first error of `consume`.
pub(super) fn run<Job, Results, E>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Results + Sync,
    mut consume: impl FnMut(Results::Item) -> Result<(), E>,
) -> Result<(), E>
where
    Results: Iterator<Item: Send>,
{
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    if threads == 1 {
        return jobs.flat_map(work).try_for_each(consume);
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
        // Dropping the receivers on an error makes every worker's next send fail.
        in_order.into_iter().flatten().try_for_each(&mut consume)
    })
}
