//! Showing how far a run has got: a bar on a terminal, and now and then a line in a log.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use pavane::text::rounded;
use pavane::{Plan, Run};

use crate::report::{self, tell};

const TICKS: u64 = 1_000_000;
const REDRAW: Duration = Duration::from_millis(100);
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

pub struct Progress {
    bar: ProgressBar,
    from: f64,
    until: f64,
    unit: String,
    began: Instant,
    due: Duration,
}

impl Progress {
    pub fn new(plan: &Plan, run: &Run) -> Self {
        let style = ProgressStyle::with_template("  {bar:20.cyan/blue} {percent:>3}%  {wide_msg}");
        let bar = ProgressBar::new(TICKS)
            .with_style(style.map_or(ProgressStyle::default_bar(), |style| style.progress_chars("━╸─")));
        bar.tick();
        let due = if bar.is_hidden() { FIRST_LINE } else { REDRAW };
        let (from, unit) = (run.time(), report::time_unit(plan.setup()));
        Self { bar, from, until: plan.until().unwrap_or(from), unit, began: Instant::now(), due }
    }

    fn share(&self, run: &Run) -> f64 {
        if self.until == self.from { 1.0 } else { (run.time() - self.from) / (self.until - self.from) }
    }

    pub fn show(&mut self, run: &Run) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        let share = self.share(run);
        let mut news = format!("t = {}{}", rounded(run.time(), 4), self.unit);
        if let Some(drift) = run.drift() {
            news += &format!(", energy error {}", rounded(drift.energy, 1));
        }
        if let Ok(left) = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / share) {
            news += &format!(", {} to go", HumanDuration(left));
        }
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
        self.bar.set_position((self.share(run) * TICKS as f64) as u64);
        self.bar.abandon_with_message("");
    }
}
