//! Waiting for work without the GIL, while Python still hears Ctrl-C.
//!
//! Only the calling thread can run Python's signal handlers, and one step may take minutes. So long work is done on
//! another thread, and the caller wakes now and then to listen and to show progress.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pavane::{Error, InputError, Interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::Outcome;

const NAP: Duration = Duration::from_millis(50);

/// Where work posts how far it has got: the share that is done, and a line of text.
#[derive(Default)]
pub struct Board(Mutex<Option<(f64, String)>>);

impl Board {
    /// Posts news, unless the last is still unread.
    pub fn post(&self, news: impl FnOnce() -> (f64, String)) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(news);
    }

    fn take(&self) -> Option<(f64, String)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Does `job`, and hands its news to `report`. If a signal handler or `report` raises, `interrupt` stops the job first.
pub fn wait_for<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    report: Option<&Bound<PyAny>>,
    job: impl FnOnce(&Board) -> Result<T, Error> + Send,
) -> Outcome<T> {
    let (board, (sender, mut receiver)) = (&Board::default(), mpsc::channel());
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || drop(sender.send(job(board))));
        let worker = worker.map_err(PyErr::from)?;
        let outcome = listen(py, &mut receiver, || match report.zip(board.take()) {
            Some((report, news)) => report.call1(news).map(drop),
            None => Ok(()),
        });
        if outcome.is_err() {
            interrupt.request();
        }
        let ended = py.detach(|| worker.join());
        interrupt.clear();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(outcome??)
    })
}

/// Like [`wait_for`] with no news, but on this thread if the job is `brief`, since starting another would take longer.
pub fn compute<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    brief: bool,
    job: impl FnOnce() -> Result<T, Error> + Send,
) -> Outcome<T> {
    if brief { Ok(py.detach(job)?) } else { wait_for(py, interrupt, None, |_| job()) }
}

/// Does a `job` that only reads and cannot be stopped. After Ctrl-C it is left to end unheeded.
pub fn read<T: Send + 'static>(py: Python, job: impl FnOnce() -> Result<T, InputError> + Send + 'static) -> Outcome<T> {
    let (sender, mut receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(job()))).map_err(PyErr::from)?;
    Ok(listen(py, &mut receiver, || Ok(()))??)
}

fn listen<T: Send>(py: Python, receiver: &mut Receiver<T>, mut on_waking: impl FnMut() -> PyResult<()>) -> PyResult<T> {
    loop {
        let receiver = &mut *receiver;
        match py.detach(move || receiver.recv_timeout(NAP)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => py.check_signals().and_then(|()| on_waking())?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the work ended with no result"));
            }
        }
    }
}
