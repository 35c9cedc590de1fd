//! Showing how far a run has got: a bar on a terminal, and now and then a line in a log.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pavane::{Pace, Plan, Run};

use crate::report::tell;

const TICKS: u64 = 1_000_000;
const REDRAW: Duration = Duration::from_millis(100);
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

pub struct Progress {
    bar: ProgressBar,
    pace: Pace,
    due: Duration,
}

impl Progress {
    pub fn new(plan: &Plan, run: &Run) -> Self {
        let style = ProgressStyle::with_template("  {bar:20.cyan/blue} {percent:>3}%  {wide_msg}");
        let bar = ProgressBar::new(TICKS)
            .with_style(style.map_or(ProgressStyle::default_bar(), |style| style.progress_chars("━╸─")));
        bar.tick();
        let due = if bar.is_hidden() { FIRST_LINE } else { REDRAW };
        Self { bar, pace: Pace::new(run.time(), plan.until().unwrap_or(run.time())), due }
    }

    pub fn show(&mut self, run: &Run) {
        let elapsed = self.pace.elapsed();
        if elapsed < self.due {
            return;
        }
        let (share, news) = (self.pace.share(run.time()), self.pace.news(run));
        if self.bar.is_hidden() {
            tell(format_args!("  {:3.0}%  {news}", 100.0 * share));
            self.due = elapsed + elapsed.min(LONGEST_SILENCE);
        } else {
            self.bar.set_position((share * TICKS as f64) as u64);
            self.bar.set_message(news);
            self.due = elapsed + REDRAW;
        }
    }

    /// Leaves the bar where the run ended.
    pub fn finish(self, run: &Run) {
        self.bar.set_position((self.pace.share(run.time()) * TICKS as f64) as u64);
        self.bar.abandon_with_message("");
    }
}
