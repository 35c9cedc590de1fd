//! Threads that start only when a job is large enough to pay for them.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A request to stop, which any thread or a signal handler can make. Clones share one request.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Asks the work to stop.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Withdraws the request, so that work can go on.
    pub fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether a stop has been asked for.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

/// A long computation gave way to an [`Interrupt`], and its result is not to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

/// The threads that a calling thread keeps from one job to the next. No lock guards them, so `fork` can leave none
/// held.
struct Pool {
    process: u32,
    asked: Option<NonZeroUsize>,
    /// `None` on one core, or if the system refuses more threads: the caller then does the same work.
    threads: Option<ThreadPool>,
}

thread_local! {
    static POOL: RefCell<Option<Rc<Pool>>> = const { RefCell::new(None) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

impl Pool {
    fn of(asked: Option<NonZeroUsize>) -> Rc<Self> {
        let process = std::process::id();
        POOL.with_borrow_mut(|kept| {
            kept.take_if(|pool| (pool.process, pool.asked) != (process, asked));
            let start = || {
                let count = asked.or_else(|| std::thread::available_parallelism().ok())?.get();
                let builder = ThreadPoolBuilder::new().num_threads(count).start_handler(|_| IS_WORKER.set(true));
                (count > 1).then(|| builder.build().ok())?
            };
            kept.get_or_insert_with(|| Rc::new(Self { process, asked, threads: start() })).clone()
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // After a fork the threads are in another process, and waiting to wake them could take for ever.
        if self.process != std::process::id() {
            std::mem::forget(self.threads.take());
        }
    }
}

/// The threads that a run may use.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    /// `None` for one on each core.
    threads: Option<NonZeroUsize>,
    used: Arc<AtomicUsize>,
    interrupt: Interrupt,
}

impl Workers {
    /// At most `threads` threads, or one for each core, which give way to `interrupt`.
    pub fn new(threads: Option<NonZeroUsize>, interrupt: Interrupt) -> Self {
        Self { threads, used: Arc::default(), interrupt }
    }

    /// What stops them.
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// How many threads have shared the work so far.
    pub fn threads_used(&self) -> usize {
        self.used.load(Ordering::Relaxed).max(1)
    }

    /// Does `job` on each of `items` and its index, on all the threads.
    pub fn for_each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        self.enter(items.len() > 1, || self.each(items, &job));
    }

    /// The same, but on this thread alone unless it is within [`enter`](Self::enter).
    pub(crate) fn each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        self.divide(0, items, &job);
    }

    fn divide<T: Send>(&self, first: usize, items: &mut [T], job: &(impl Fn(usize, &mut T) + Sync)) {
        match items {
            [] => {}
            [item] => job(first, item),
            _ => {
                let (front, back) = items.split_at_mut(items.len() / 2);
                let middle = first + front.len();
                self.join(|| self.divide(first, front, job), || self.divide(middle, back, job));
            }
        }
    }

    /// How many threads [`each`](Self::each) can use here.
    pub(crate) fn width(&self) -> usize {
        if !self.is_alone() && IS_WORKER.get() { rayon::current_num_threads() } else { 1 }
    }

    fn is_alone(&self) -> bool {
        self.threads == Some(NonZeroUsize::MIN)
    }

    /// Runs `job`, on the threads if it is `large`, so that [`join`](Self::join) within it spreads the work.
    pub(crate) fn enter<T: Send>(&self, large: bool, job: impl FnOnce() -> T + Send) -> T {
        if !large || self.is_alone() || IS_WORKER.get() {
            return job();
        }
        match &Pool::of(self.threads).threads {
            Some(pool) => {
                self.used.store(pool.current_num_threads(), Ordering::Relaxed);
                pool.install(job)
            }
            None => job(),
        }
    }

    /// Runs both jobs: side by side within [`enter`](Self::enter), otherwise in turn.
    pub(crate) fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if !self.is_alone() && IS_WORKER.get() {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
    }
}
