//! What a run remembers of its events.

use pavane_core::events::{Action, Event, EventKind, Loss, Report};
use pavane_core::{Bodies, BodyId};
use serde::{Deserialize, Serialize};

use super::{Observer, Run};
use crate::Error;

/// An event with the names of its bodies, as in a line of `events.csv`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoggedEvent {
    /// When.
    pub time: f64,
    /// What, such as `merge`.
    pub kind: String,
    /// The names of the lighter body and of the heavier, which may be empty.
    pub names: [String; 2],
    /// Their ids. If it happened to one body alone, both are its own, and the second name is empty.
    pub ids: [BodyId; 2],
    /// Their separation, or a lone body's distance from the origin.
    pub distance: f64,
    /// Their relative speed, or its own.
    pub speed: f64,
}

impl LoggedEvent {
    /// That of `event`, whose bodies are among `bodies`.
    pub(crate) fn new(&Event { time, kind, body, other, distance, speed }: &Event, bodies: &Bodies) -> Self {
        let name = |id| bodies.index_of(id).map_or("", |index| bodies.name(index)).to_owned();
        let names = [name(body), if other == body { String::new() } else { name(other) }];
        Self { time, kind: kind.name().to_owned(), names, ids: [body, other], distance, speed }
    }

    /// What to call its bodies in a message.
    fn labels(&self) -> [String; 2] {
        [0, 1].map(|side| match &self.names[side][..] {
            "" => format!("body {}", self.ids[side]),
            name => name.to_owned(),
        })
    }

    /// What happened, in words such as "a023 merged into Moon".
    pub fn story(&self) -> String {
        let [body, other] = self.labels();
        match &self.kind[..] {
            "merge" => format!("{body} merged into {other}"),
            "bounce" => format!("{body} bounced off {other}"),
            "contact" => format!("{body} touched {other}"),
            "approach" => format!("{body} made a close approach to {other}"),
            "escape" => format!("{body} escaped"),
            "crossing" => format!("{body} crossed the plane"),
            _ if body == other => format!("{body} fell into a background"),
            _ => format!("{body} fell onto {other}"),
        }
    }
}

/// How a body came to be gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fate {
    pub event: LoggedEvent,
    pub mass: f64,
}

/// What events have left in the state of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Aftermath {
    /// Since the reference of the errors.
    pub loss: Loss,
    /// The count of all that were logged.
    pub count: u64,
    /// The one that the run stands at, if that stopped it.
    pub stop: Option<LoggedEvent>,
    /// The last one at which the integrator was started afresh.
    #[serde(default)]
    restart: Option<LoggedEvent>,
}

impl Aftermath {
    pub fn begin_afresh(&mut self) {
        (self.loss, self.restart) = (Loss::default(), self.stop.take().or(self.restart.take()));
    }

    /// Whether `event` is the one that an integrator was started at, at the time `start`. The error of the state there
    /// may have put it just ahead.
    fn is_echo(&self, event: &Event, start: f64) -> bool {
        let is_same = |old: &LoggedEvent| {
            old.time == start && old.kind == event.kind.name() && old.ids == [event.body, event.other]
        };
        let share = if self.restart.as_ref().is_some_and(is_same) { 1e-2 } else { 1e-9 };
        (event.time - start).abs() * event.speed < share * event.distance
    }
}

/// All that has happened, for a run that has no files to keep it in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub events: Vec<LoggedEvent>,
    pub fates: Vec<Fate>,
    pub substeps: Vec<(f64, u64)>,
}

impl Run {
    /// Books a `report`, and shows its event to `observer`. Its bodies must not yet have been taken out.
    pub(super) fn hear(&mut self, report: &Report, observer: &mut dyn Observer) -> Result<(), Error> {
        let (Report { event, action, mass, .. }, state) = (*report, &mut self.state);
        state.aftermath.loss = state.aftermath.loss.plus(1.0, report.loss);
        if report.is_resting || action == Action::Stop && state.aftermath.is_echo(&event, state.start) {
            return Ok(());
        }
        let logged = || LoggedEvent::new(&event, &state.bodies);
        if let Some(journal) = &mut self.journal {
            journal.events.push(logged());
            journal.fates.extend(action.is_final().then(|| Fate { event: logged(), mass }));
        }
        if action == Action::Stop {
            state.aftermath.stop.get_or_insert_with(logged);
        }
        if event.kind == EventKind::Singularity && action.is_final() && state.warning.is_none() {
            let remedy =
                "let the massive bodies have radii and collide, or set a --softening; the events list any others";
            state.warning = Some(format!("{}, too closely to follow, and was taken out\n  {remedy}", logged().story()));
        }
        state.aftermath.count += 1;
        observer.event(&event, &state.bodies)
    }

    /// The event that it stands at, if one stopped it short of the time that was asked for. It can go on from there.
    pub fn stop(&self) -> Option<&LoggedEvent> {
        self.state.aftermath.stop.as_ref()
    }

    /// What events have taken from the energy and the momenta, since the start or the last change. The errors allow for
    /// it.
    pub fn loss(&self) -> Loss {
        self.state.aftermath.loss
    }
}
