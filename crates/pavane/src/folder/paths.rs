//! The picture of the orbits: the paths of a sketch, in the frame of reference of a view and up to their mergers.

use std::collections::HashMap;

use pavane_core::vector::{add_scaled, is_finite, norm, scale, sub};
use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;
use pavane_picture::{Orbits, Reference, Track};

use super::plots::{caption, unit};
use super::reading::is_past;
use super::sketch::Sketch;
use super::{RunFolder, Summary};
use crate::plan::View;
use crate::scenario::keys;
use crate::series::span::{Motion, Span};
use crate::series::turning::Turning;
use crate::{Encounter, Evidence};

const NOWHERE: Motion = [[f64::NAN; 3]; 2];

/// When each body that merged did so, and into which.
type Fates = HashMap<BodyId, (f64, BodyId)>;

/// The body with this `id`, and those that it went on as.
fn line(fates: &Fates, id: BodyId) -> impl Iterator<Item = BodyId> {
    std::iter::successors(Some(id), |id| fates.get(id).map(|&(_, into)| into)).take(fates.len() + 1)
}

fn motion(track: &Track, sample: usize) -> Motion {
    [track.positions[sample], track.velocities[sample]]
}

/// Tracks under their ids, which ascend.
struct Paths {
    times: Vec<f64>,
    ids: Vec<BodyId>,
    tracks: Vec<Track>,
}

impl Paths {
    fn place(&self, id: BodyId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The place of what the body with this `id` has become by a `sample`.
    fn heir(&self, fates: &Fates, id: BodyId, sample: usize) -> Option<usize> {
        line(fates, id).filter_map(|id| self.place(id)).find(|&place| is_finite(&self.tracks[place].positions[sample]))
    }

    /// Puts the tracks into the frame of reference of one body or two, and returns that frame as it ends. Once such a
    /// body is gone and has no heir, nothing has a place in it.
    fn turn(&mut self, fates: &Fates, pair: [BodyId; 2]) -> Turning {
        let [own, other] = pair.map(|id| self.place(id).map_or(0.0, |place| self.tracks[place].mass));
        let share = if own + other > 0.0 { other / (own + other) } else { 0.5 };
        let mut frame = Turning::STILL;
        for sample in 0..self.times.len() {
            let [first, second] = pair
                .map(|id| self.heir(fates, id, sample).map_or(NOWHERE, |place| motion(&self.tracks[place], sample)));
            frame = frame.toward(first, second, share);
            for track in &mut self.tracks {
                [track.positions[sample], track.velocities[sample]] = frame.see(motion(track, sample));
            }
        }
        frame
    }

    /// Carries each track that ends in a merger on from its last sample to the body that it went into.
    fn join_heirs(&mut self, fates: &Fates) {
        let ending = |(id, track): (&BodyId, &Track)| {
            let (&(time, into), last) = fates.get(id).zip(track.positions.iter().rposition(is_finite))?;
            let (began, heir) = (self.times[last], &self.tracks[self.place(into)?]);
            let duration = self.times.get(last + 1)? - began;
            let span = Span { from: motion(heir, last), to: motion(heir, last + 1), duration };
            let ([position, velocity], share) = (motion(track, last), (time - began) / duration);
            let is_known = span.is_smooth() || span.reach() < 0.3 * norm(velocity) * duration.abs();
            let end = span.at(share)[0];
            // The velocity that makes the last piece a parabola.
            let arrival = add_scaled(scale(velocity, -1.0), 2.0 / (time - began), sub(end, position));
            (is_known && share > 0.0 && share <= 1.0).then_some((last + 1, time, [end, arrival]))
        };
        let endings: Vec<_> = self.ids.iter().zip(&self.tracks).map(ending).collect();
        for (track, ending) in self.tracks.iter_mut().zip(endings) {
            if let Some((sample, time, motion)) = ending {
                ([track.positions[sample], track.velocities[sample]], track.end_time) = (motion, Some(time));
            }
        }
    }
}

impl RunFolder {
    /// The view that these `names` give, or if there are none the run's own.
    pub(super) fn view(&self, names: &[String]) -> Result<View, InputError> {
        // A plan reads all the starting bodies.
        if names.is_empty() && self.scenario()?.settings.get(keys::VIEW).is_none() {
            return Ok(View::default());
        }
        let plan = self.plan()?.1;
        if names.is_empty() { Ok(plan.output.view) } else { View::new(names, plan.setup().bodies()) }
    }

    /// Refuses a `view` of a body that has no path in the `sketch` and no frames.
    pub(super) fn check_view(&self, sketch: &Sketch, view: &View) -> Result<(), InputError> {
        for id in view.ids.iter().filter(|id| !sketch.followed().contains(id)) {
            let analysis = self.analysis()?;
            analysis.bodies().index_of(*id).map(|index| analysis.check_stored(index)).transpose()?;
        }
        Ok(())
    }

    /// The orbits of a run that has these `bodies` at this `time`.
    pub(super) fn orbits(
        &self,
        summary: &Summary,
        sketch: &Sketch,
        time: f64,
        bodies: &Bodies,
        view: &View,
    ) -> Result<Orbits, InputError> {
        self.check_view(sketch, view)?;
        let mut fates = Fates::new();
        if sketch.followed().iter().chain(&view.ids).any(|&id| bodies.index_of(id).is_none()) {
            self.each_encounter(|Encounter { time, evidence, ids: [body, into], .. }| {
                fates.extend((evidence == Evidence::Merge).then_some((body, (time, into))));
            })?;
        }
        let needed: Vec<BodyId> = view.ids.iter().flat_map(|&id| line(&fates, id)).collect();
        let mut paths = if needed.iter().all(|id| sketch.followed().contains(id)) {
            let (times, tracks) = sketch.paths(time, bodies);
            Paths { times, ids: sketch.followed().to_vec(), tracks }
        } else {
            self.paths_in_frames(summary, [sketch.followed(), &needed].concat(), time, bodies)?
        };

        let pair = view.ids.first().zip(view.ids.last()).map(|(&first, &second)| [first, second]);
        let frame = pair.map(|pair| paths.turn(&fates, pair));
        paths.join_heirs(&fates);
        let seen = |index: usize| {
            let motion = [bodies.positions()[index], bodies.velocities()[index]];
            frame.map_or(motion, |frame| frame.see(motion))[0]
        };
        let has_no_path = |&index: &usize| paths.place(bodies.ids()[index]).is_none();
        let others = (0..bodies.len()).filter(has_no_path).map(seen).collect();
        let newcomer = |index: usize| {
            let mut positions = vec![NOWHERE[0]; paths.times.len() - 1];
            positions.push(seen(index));
            Track { label: bodies.name(index).to_owned(), mass: bodies.masses()[index], positions, ..Track::default() }
        };
        let newcomers: Vec<Track> = sketch.grown(bodies).into_iter().filter(has_no_path).map(newcomer).collect();
        let note = match &view.labels[..] {
            [centre] => Some(format!("centred on {centre}")),
            [first, second] => Some(format!("co-rotating with {first} and {second}")),
            _ => None,
        };
        let reference =
            note.map(|note| Reference { note, anchors: needed.iter().filter_map(|&id| paths.place(id)).collect() });
        let Paths { times, mut tracks, .. } = paths;
        tracks.extend(newcomers);
        let (title, caption) = (summary.title.clone(), caption(summary, time));
        Ok(Orbits { title, caption, length_unit: unit(summary, 0), times, tracks, others, reference })
    }

    /// The paths of the bodies with these `ids` through the frames, carried on to the `present` ones at this `time`.
    fn paths_in_frames(
        &self,
        summary: &Summary,
        mut ids: Vec<BodyId>,
        time: f64,
        present: &Bodies,
    ) -> Result<Paths, InputError> {
        let analysis = self.analysis()?;
        let start = analysis.bodies();
        ids.sort_unstable();
        ids.dedup();
        let indices: Vec<usize> = ids.iter().filter_map(|&id| start.index_of(id)).collect();
        let blank = |&index: &usize| Track { label: start.name(index).to_owned(), ..Track::default() };
        let ids = indices.iter().map(|&index| start.ids()[index]).collect();
        let mut paths = Paths { times: Vec::new(), ids, tracks: indices.iter().map(blank).collect() };
        let mut add = |time: f64, bodies: &Bodies| {
            paths.times.push(time);
            for (track, &id) in paths.tracks.iter_mut().zip(&paths.ids) {
                let index = bodies.index_of(id);
                let [position, velocity] =
                    index.map_or(NOWHERE, |at| [bodies.positions()[at], bodies.velocities()[at]]);
                track.positions.push(position);
                track.velocities.push(velocity);
                track.mass = index.map_or(track.mass, |index| bodies.masses()[index].max(track.mass));
            }
        };
        analysis.replay(indices, |scene| {
            if is_past(summary, time, scene.time) {
                add(scene.time, &scene.bodies);
            }
        })?;
        add(time, present);
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use pavane_core::Body;
    use pavane_core::vector::distance;

    use super::*;
    use crate::{Course, Simulation};

    /// A folder that logs these `events`, and its summary.
    fn folder(out: &std::path::Path, events: &str) -> (RunFolder, Summary) {
        let mut sim = Simulation::load("lagrange-triangle").unwrap();
        let folder = sim.store(Course::until(4.0).frames(4), out, false, |_, _| {}).unwrap();
        let heading = "time,kind,body,other,distance,speed,body_id,other_id";
        std::fs::write(out.join("events.csv"), format!("{heading}\n{events}")).unwrap();
        let summary = folder.summary().unwrap();
        (folder, summary)
    }

    /// The orbits, in this `view`, of the bodies that are `present` at each of the times 0 to 4.
    fn orbits(events: &str, view: &str, present: impl Fn(f64) -> Bodies) -> Orbits {
        let out = tempfile::tempdir().unwrap();
        let (folder, summary) = folder(out.path(), events);
        let view = View::new(&[view.to_owned()], &present(0.0)).unwrap();
        let mut sketch = Sketch::new(0.0, 4.0, &present(0.0), None, &view.ids);
        (1..=4).for_each(|step| sketch.add(step, step as f64, &present(step as f64)));
        folder.orbits(&summary, &sketch, 4.0, &present(4.0), &view).unwrap()
    }

    #[test]
    fn a_rigid_triangle_stands_still_in_the_frame_of_two_corners() {
        let triangle = |time: f64| {
            let (sin, cos) = time.sin_cos();
            let corner = |(mass, x, y): (f64, f64, f64)| {
                let [x, z] = [x * cos - y * sin, x * sin + y * cos];
                Body { mass, position: [x + time, 7.0, z], velocity: [1.0 - z, 0.0, x], ..Body::default() }
            };
            Bodies::from_iter([(3.0, -1.0, 0.0), (1.0, 3.0, 0.0), (0.0, 1.0, 2.0)].map(corner))
        };
        let tracks = orbits("", "0,1", triangle).tracks;
        for (track, place) in tracks.iter().zip([[-1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [1.0, 2.0, 0.0]]) {
            assert!(track.positions.len() == 5 && track.positions.iter().all(|&at| distance(at, place) < 1e-14));
            assert!(track.velocities.iter().all(|&velocity| norm(velocity) < 1e-14));
        }
    }

    #[test]
    fn paths_and_views_go_through_a_merger() {
        let crash = |time: f64| {
            let body = |name: &str, x: f64, speed: f64| Body {
                name: name.to_owned(),
                position: [x + speed * time, 0.0, 0.0],
                velocity: [speed, 0.0, 0.0],
                ..Body::default()
            };
            let mut bodies = Bodies::from_iter([body("hit", 5.0, -1.0), body("dart", 0.0, 1.0), body("far", 9.0, 0.0)]);
            bodies.remove(if time > 2.5 { &[1] } else { &[] });
            bodies
        };
        let merger = "2.5,merge,dart,hit,0,2,1,0\n";
        let dart = orbits(merger, "none", crash).tracks.remove(1);
        assert_eq!((dart.label.as_str(), dart.end_time), ("dart", Some(2.5)));
        assert_eq!((dart.positions[3][0], dart.velocities[3][0]), (2.5, 1.0));
        assert!(dart.positions[4][0].is_nan());

        let far = orbits(merger, "dart", crash).tracks.remove(2);
        assert_eq!(Vec::from_iter(far.positions.iter().map(|at| at[0])), [9.0, 8.0, 7.0, 7.0, 8.0]);
        let removed = orbits("", "none", crash).tracks.remove(1);
        assert!(removed.end_time.is_none() && removed.positions[2][0] == 2.0 && removed.positions[3][0].is_nan());
    }
}
