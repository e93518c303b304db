//! Jobs done on several threads, with their results used in order on one.
//!
//! There is one thread for each core, and each does whatever is most urgent. With a thread for each
//! stage, they would take the cores from one another, and results would wait outside the cache.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Past this many threads the consumer sets the pace, and more would only hold memory.
const MAX_THREADS: usize = 8;

/// The most results that wait for their turn, over all jobs.
const MAX_WAITING: usize = 96;

/// The most that wait between the step and the consumer.
const MAX_STEPPED: usize = 8;

/// Runs `work` on each job, and passes what it yields through `step` to `consume`, both in the
/// order of the jobs.
///
/// It uses as many threads as rayon's current pool has. One is the caller's, which alone runs
/// `consume`. Stops at the first error of `consume`.
pub(super) fn run<Jobs, Results, Step, Stepped, E>(
    jobs: Jobs,
    work: impl Fn(Jobs::Item) -> Results + Sync,
    step: Step,
    mut consume: impl FnMut(Stepped) -> Result<(), E>,
) -> Result<(), E>
where
    Jobs: Iterator + Send,
    Results: Iterator<Item: Send> + Send,
    Step: FnMut(Results::Item) -> Stepped + Send,
    Stepped: Send,
{
    keep_freed_memory();
    let threads = rayon::current_num_threads().min(MAX_THREADS);
    let board = Board {
        state: Mutex::new(State {
            jobs: Some(jobs),
            has_more_jobs: true,
            open: VecDeque::new(),
            closed: 0,
            waiting: 0,
            step: Some(step),
            stepped: VecDeque::new(),
            sleepers: 0,
            is_stopped: false,
        }),
        changed: Condvar::new(),
        threads,
    };
    let help = || {
        let _stop = Stop(&board);
        let mut state = board.lock();
        while !state.is_stopped {
            state = board.advance(state, &work);
        }
    };
    thread::scope(|scope| {
        let _stop = Stop(&board);
        let (mut consumed, mut state) = (0, board.lock());
        while !state.is_stopped && !state.is_done() {
            state = match state.stepped.pop_front() {
                Some(result) => {
                    drop(board.announce(state));
                    consumed += 1;
                    // To start a thread takes longer than all of a small table.
                    for _ in (1..threads).filter(|_| consumed == 2) {
                        // Where the system has no thread to give, the caller does the work.
                        drop(thread::Builder::new().spawn_scoped(scope, help));
                    }
                    consume(result)?;
                    board.lock()
                }
                None => board.advance(state, &work),
            };
        }
        Ok(())
    })
}

struct Board<S> {
    state: Mutex<S>,
    changed: Condvar,
    threads: usize,
}

/// A thread takes the jobs, a job's results or the step out of here while it uses them.
struct State<Jobs, Results: Iterator, Step, Stepped> {
    jobs: Option<Jobs>,
    has_more_jobs: bool,
    open: VecDeque<Open<Results>>,
    /// The number of jobs before the first open one.
    closed: usize,
    waiting: usize,
    step: Option<Step>,
    stepped: VecDeque<Stepped>,
    sleepers: usize,
    is_stopped: bool,
}

struct Open<Results: Iterator> {
    rest: Option<Results>,
    ready: VecDeque<Results::Item>,
    is_finished: bool,
}

impl<Jobs, Results: Iterator, Step, Stepped> State<Jobs, Results, Step, Stepped> {
    fn is_done(&self) -> bool {
        !self.has_more_jobs
            && self.open.is_empty()
            && self.step.is_some()
            && self.stepped.is_empty()
    }

    fn close_finished_jobs(&mut self) {
        while (self.open.front()).is_some_and(|job| job.is_finished && job.ready.is_empty()) {
            self.open.pop_front();
            self.closed += 1;
        }
    }
}

impl<S> Board<S> {
    fn lock(&self) -> MutexGuard<'_, S> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Jobs, Results, Step, Stepped> Board<State<Jobs, Results, Step, Stepped>>
where
    Jobs: Iterator,
    Results: Iterator,
    Step: FnMut(Results::Item) -> Stepped,
{
    /// Follows every change that may give another thread something to do.
    fn announce<'a>(
        &self,
        state: MutexGuard<'a, State<Jobs, Results, Step, Stepped>>,
    ) -> MutexGuard<'a, State<Jobs, Results, Step, Stepped>> {
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
        state
    }

    /// Does the most urgent thing that can be done, or waits for a change.
    fn advance<'a>(
        &'a self,
        mut state: MutexGuard<'a, State<Jobs, Results, Step, Stepped>>,
        work: &impl Fn(Jobs::Item) -> Results,
    ) -> MutexGuard<'a, State<Jobs, Results, Step, Stepped>> {
        if state.stepped.len() < MAX_STEPPED
            && state.step.is_some()
            && let Some(result) = state.open.front_mut().and_then(|job| job.ready.pop_front())
            && let Some(mut step) = state.step.take()
        {
            state.waiting -= 1;
            state.close_finished_jobs();
            drop(self.announce(state));
            let stepped = step(result);
            state = self.lock();
            state.step = Some(step);
            state.stepped.push_back(stepped);
            return self.announce(state);
        }

        // Running far ahead of a slow consumer would only hold memory. The first job goes on even when
        // there is no room, or the others could starve it.
        let is_held_up = state.stepped.len() == MAX_STEPPED;
        let has_room = state.waiting
            < if is_held_up {
                MAX_WAITING / 4
            } else {
                MAX_WAITING
            };
        let free = state.open.iter_mut().enumerate().find_map(|(index, job)| {
            let may_go_on = has_room || (index == 0 && job.ready.is_empty());
            Some((index, job.rest.take_if(|_| may_go_on)?))
        });
        let (number, mut results) = if let Some((index, results)) = free {
            let number = state.closed + index;
            drop(state);
            (number, results)
        } else if has_room
            && state.open.len() < 4 * self.threads
            && let Some(mut jobs) = state.jobs.take()
        {
            drop(state);
            let job = jobs.next();
            state = self.lock();
            let Some(job) = job else {
                state.has_more_jobs = false;
                return self.announce(state);
            };
            let number = state.closed + state.open.len();
            state.jobs = Some(jobs);
            state.open.push_back(Open {
                rest: None,
                ready: VecDeque::new(),
                is_finished: false,
            });
            drop(self.announce(state));
            (number, work(job))
        } else {
            state.sleepers += 1;
            state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
            return state;
        };

        let result = results.next();
        let is_finished = result.is_none() || results.size_hint().1 == Some(0);
        let rest = Some(results).filter(|_| !is_finished);
        state = self.lock();
        state.waiting += usize::from(result.is_some());
        let index = number - state.closed;
        let job = &mut state.open[index];
        job.ready.extend(result);
        (job.rest, job.is_finished) = (rest, is_finished);
        state.close_finished_jobs();
        self.announce(state)
    }
}

/// Stops every thread once one has left, be it by an error or a panic.
struct Stop<'a, Jobs, Results: Iterator, Step, Stepped>(
    &'a Board<State<Jobs, Results, Step, Stepped>>,
);

impl<Jobs, Results: Iterator, Step, Stepped> Drop for Stop<'_, Jobs, Results, Step, Stepped> {
    fn drop(&mut self) {
        self.0.lock().is_stopped = true;
        self.0.changed.notify_all();
    }
}

/// glibc hands freed memory back to the system, and faults it in again for the next job, unless it
/// has seen a larger block freed. This one is never touched, so it costs nothing anywhere.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on<T: Send>(threads: usize, call: impl FnOnce() -> T + Send) -> T {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(call)
    }

    /// Jobs with no result, with one, and with more than may wait.
    fn results(job: usize) -> impl Iterator<Item = (usize, usize)> + Send {
        let count = [0, 1, 3, 3 * MAX_WAITING, 0, 0, 7][job % 7];
        (0..count).map(move |result| (job, result)).filter(|_| true)
    }

    #[test]
    fn every_result_comes_once_and_in_order() {
        let expected: Vec<_> = (0..).zip((0..200).flat_map(results)).collect();
        for threads in [1, 2, 3, 8] {
            let (mut steps, mut found) = (0.., Vec::new());
            let step = |result| (steps.next().unwrap(), result);
            let keep = |stepped| {
                found.push(stepped);
                Ok::<(), ()>(())
            };
            on(threads, || run(0..200, results, step, keep)).unwrap();
            assert!(found == expected, "on {threads} threads");
        }
    }

    #[test]
    fn an_error_stops_jobs_without_end() {
        let consume = |(job, _)| if job < 50 { Ok(()) } else { Err(job) };
        assert_eq!(
            on(4, || run(0.., results, |result| result, consume)),
            Err(50)
        );
    }

    #[test]
    fn a_panic_in_a_job_reaches_the_caller() {
        let work = |job| results(job).inspect(|&(job, _)| assert!(job < 50));
        let call = || on(4, || run(0.., work, |result| result, |_| Ok::<(), ()>(())));
        assert!(std::panic::catch_unwind(call).is_err());
    }
}
