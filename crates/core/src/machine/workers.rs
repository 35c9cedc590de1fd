//! Threads that start only when a job is large enough to pay for them.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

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

/// The threads of a run. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    /// `None` for one on each core.
    threads: Option<NonZeroUsize>,
    pool: Arc<OnceLock<Option<ThreadPool>>>,
    interrupt: Interrupt,
}

impl Workers {
    /// At most `threads` threads, or one for each core, which give way to `interrupt`.
    pub fn new(threads: Option<NonZeroUsize>, interrupt: Interrupt) -> Self {
        Self { threads, pool: Arc::default(), interrupt }
    }

    /// What stops them.
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// How many threads have shared the work so far.
    pub fn threads_used(&self) -> usize {
        self.started().map_or(1, ThreadPool::current_num_threads)
    }

    fn started(&self) -> Option<&ThreadPool> {
        self.pool.get()?.as_ref()
    }

    /// Runs `job`, on the threads if it is `large`, so that [`join`](Self::join) within it spreads the work.
    pub(crate) fn enter<T: Send>(&self, large: bool, job: impl FnOnce() -> T + Send) -> T {
        // If the system refuses more threads, this one does the same work.
        let start = || {
            let threads = self.threads.or_else(|| std::thread::available_parallelism().ok())?.get();
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
        };
        match large.then(|| self.pool.get_or_init(start).as_ref()).flatten() {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Runs both jobs: side by side within [`enter`](Self::enter), otherwise in turn.
    pub(crate) fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if self.started().is_some_and(|pool| pool.current_thread_index().is_some()) {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
    }
}
