//! Charts of the structure of a stored run's groups.

use std::f64::consts::PI;
use std::ops::Range;

use pavane_core::analysis::{Centre, Crowd};
use pavane_core::forces::BackgroundField;
use pavane_core::models::Distribution;
use pavane_core::text::rounded;
use pavane_core::{Bodies, BodyId, Vector, vector};
use pavane_formats::InputError;
use pavane_picture::{Chart, Mark, Quantity, Series};

use super::frames::{Item, find};
use super::plots::{self, unit};
use super::reading::is_past;
use super::{RunFolder, Summary};
use crate::{Plan, Setup};

/// Fewer bodies than this have no structure to speak of.
const FEWEST: usize = 20;
const MOST_SUBJECTS: usize = 6;
const MOST_FRAMES: usize = 200;
/// The points of a smooth curve.
const POINTS: usize = 48;

/// Bodies that get a colour of their own.
struct Subject {
    name: String,
    /// At the start.
    members: Range<usize>,
    ids: Range<BodyId>,
    model: Option<Distribution>,
}

impl Subject {
    /// Those that are left among `bodies`.
    fn among<'a>(&self, bodies: &'a Bodies) -> Crowd<'a> {
        Crowd::new(bodies, bodies.members_of(&self.ids))
    }
}

/// The largest groups of `setup`, in their order; or all its bodies as one, if no group is still large enough in the
/// `last` state.
fn subjects(setup: &Setup, last: &Bodies) -> Vec<Subject> {
    let (ids, all) = (|members: &Range<usize>| setup.bodies().ids_of(members), 0..setup.bodies().len());
    let is_large = |group: &&crate::Group| last.members_of(&ids(&group.members)).len() >= FEWEST;
    let mut groups: Vec<_> = setup.groups().iter().filter(is_large).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups.truncate(MOST_SUBJECTS);
    groups.sort_by_key(|group| group.members.start);
    if groups.is_empty() {
        return vec![Subject { name: String::new(), ids: ids(&all), members: all, model: None }];
    }
    let subject = |group: &crate::Group| Subject {
        name: group.name.clone(),
        members: group.members.clone(),
        ids: ids(&group.members),
        model: group.model.as_ref().map(|model| model.distribution()),
    };
    groups.into_iter().map(subject).collect()
}

/// Refuses a chart of the `last` state of a run that is too small for one.
fn check(setup: &Setup, last: &Bodies) -> Result<(), InputError> {
    if last.len() < FEWEST {
        let cause = format_args!("this plot needs at least {FEWEST} bodies, and the run has {}", last.len());
        return Err(InputError::new(cause).remedy("for a few bodies, plot `orbits`"));
    }
    let foreign =
        || super::checkpoint::start_over(InputError::new("the checkpoint has other bodies than the scenario"));
    (setup.bodies().indices_of(last.ids()).len() == last.len()).then_some(()).ok_or_else(foreign)
}

fn chart(summary: &Summary, subjects: &[Subject], x: Quantity, y: Quantity) -> Chart {
    let (title, caption) = (summary.title.clone(), plots::caption(summary, summary.time));
    let subjects = subjects.iter().map(|subject| subject.name.clone()).collect();
    Chart { title, caption, x, y, subjects, ..Chart::default() }
}

pub(super) fn quantity(name: &str, unit: Option<String>, logarithmic: bool) -> Quantity {
    Quantity { name: name.to_owned(), unit, logarithmic }
}

/// The density of each group against radius, at the start, in the `last` state and in its model.
pub(super) fn profile(summary: &Summary, setup: &Setup, last: &Bodies) -> Result<Chart, InputError> {
    check(setup, last)?;
    // Massless bodies can only be counted, and one axis cannot show both.
    let has_mass = |subject: &Subject| last.masses()[last.members_of(&subject.ids)].iter().any(|&mass| mass > 0.0);
    let mut subjects = subjects(setup, last);
    let by_mass = subjects.iter().any(has_mass);
    subjects.retain(|subject| has_mass(subject) == by_mass);
    let is_flat = subjects.iter().all(|subject| {
        let crowd = subject.among(setup.bodies());
        let centre = crowd.centre();
        [crowd.axis(centre), [0.0, 0.0, 1.0]].into_iter().any(|axis| crowd.is_flat(centre, axis))
    });

    let mut series = Vec::new();
    for (number, subject) in subjects.iter().enumerate() {
        let mut span = (f64::INFINITY, 0f64);
        for (bodies, mark) in [(setup.bodies(), Mark::Faint), (last, Mark::Beads)] {
            let crowd = subject.among(bodies);
            let centre = crowd.centre();
            let pole =
                || Some(crowd.axis(centre)).filter(|&axis| crowd.is_flat(centre, axis)).unwrap_or([0.0, 0.0, 1.0]);
            let shells = crowd.shells(centre, is_flat.then(pole));
            let edges = shells.edges();
            span = edges.iter().fold(span, |(inner, outer), &edge| (inner.min(edge), outer.max(edge)));
            let points = densities(&edges, is_flat, |radius| shells.mass_within(radius));
            series.push(Series { subject: number, mark, points, ..Series::default() });
        }
        if let Some(model) = subject.model.as_ref().filter(|model| by_mass && (!is_flat || model.thickness().is_some()))
        {
            let edge = |step| span.0 * (span.1 / span.0).powf(step as f64 / (4 * POINTS) as f64);
            let mass = |radius| if is_flat { model.mass_within(radius) } else { mass_in_a_sphere(model, radius) };
            let points = densities(&Vec::from_iter((0..=4 * POINTS).map(edge)), is_flat, mass);
            series.push(Series { subject: number, mark: Mark::Dashed, points, ..Series::default() });
        }
    }
    let mut marks = vec![(Mark::Faint, "start".to_owned()), (Mark::Beads, "end".to_owned())];
    marks.extend(series.iter().any(|series| series.mark == Mark::Dashed).then(|| (Mark::Dashed, "model".to_owned())));
    let (name, unit_of_density) = plots::density_of(summary, by_mass, is_flat);
    let (x, y) = (quantity("radius", unit(summary, 0), true), quantity(name, unit_of_density, true));
    Ok(Chart { marks, series, ..chart(summary, &subjects, x, y) })
}

/// The middle of each shell or ring between two `edges`, and its mean density.
fn densities(edges: &[f64], is_flat: bool, mass_within: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let room = |radius: f64| if is_flat { PI * radius.powi(2) } else { 4.0 / 3.0 * PI * radius.powi(3) };
    let shell = |inner: f64, outer: f64| (mass_within(outer) - mass_within(inner)) / (room(outer) - room(inner));
    edges.windows(2).map(|pair| ((pair[0] * pair[1]).sqrt(), shell(pair[0], pair[1]))).collect()
}

/// Of a disk whose density falls as sech²(z / z₀), a sphere holds tanh(h / z₀) of the ring that it cuts at height h.
fn mass_in_a_sphere(model: &Distribution, radius: f64) -> f64 {
    let Some(thickness) = model.thickness() else { return model.mass_within(radius) };
    let angle = |step: f64| 0.5 * PI * step / POINTS as f64;
    let ring = |step: f64| {
        let [inner, outer] = [step, step + 1.0].map(|step| model.mass_within(radius * angle(step).sin()));
        (outer - inner) * (radius * angle(step + 0.5).cos() / thickness).tanh()
    };
    (0..POINTS).map(|step| ring(step as f64)).sum()
}

/// The mean rotation of each group in the `last` state, and the circular speed in the whole field there.
pub(super) fn rotation(summary: &Summary, setup: &Setup, last: &Bodies) -> Result<Chart, InputError> {
    check(setup, last)?;
    let subjects = subjects(setup, last);
    let constant = setup.gravitational_constant();
    let backgrounds = BackgroundField::new(setup.backgrounds().map(|(_, background)| background), constant);
    let other_pull = |position| backgrounds.pull_at(position);
    let mut crowds = Vec::from_iter(subjects.iter().enumerate().map(|(number, subject)| {
        let crowd = subject.among(last);
        let centre = crowd.centre();
        (number, crowd, centre, vector::norm(crowd.spin(centre)))
    }));
    // The group that turns most sets the axis and the reach for any others with its centre, as a disk does for a halo.
    crowds.sort_by(|a, b| b.3.total_cmp(&a.3));
    let (mut galaxies, mut series): (Vec<(Centre, Vector, f64)>, _) = (Vec::new(), Vec::new());
    for (number, crowd, own, _) in crowds {
        let is_here =
            |&(centre, _, reach): &(Centre, _, f64)| vector::distance(centre.position, own.position) < reach / 3.0;
        let (centre, axis, reach) = galaxies.iter().copied().find(is_here).unwrap_or_else(|| {
            let (axis, all) = (crowd.axis(own), Crowd::new(last, 0..last.len()));
            let shells = crowd.shells(own, Some(axis));
            let reach = shells.radius_holding(0.98).min(4.0 * shells.radius_holding(0.5));
            let speed = |radius| all.circular_speed(own.position, axis, radius, constant, other_pull);
            let radii = (1..=POINTS).map(|step| reach * step as f64 / POINTS as f64);
            let points = radii.map(|radius| (radius, speed(radius))).collect();
            series.push(Series { subject: number, mark: Mark::Dashed, points, ..Series::default() });
            galaxies.push((own, axis, reach));
            (own, axis, reach)
        });
        let rings = (subjects[number].members.len().isqrt() / 2).clamp(3, 30);
        let edges = Vec::from_iter((0..=rings).map(|ring| reach * ring as f64 / rings as f64));
        let points = edges.windows(2).map(|pair| pair[0].midpoint(pair[1])).zip(crowd.rotation(centre, axis, &edges));
        series.push(Series { subject: number, mark: Mark::Beads, points: points.collect(), ..Series::default() });
    }
    let (speed_unit, factor) = plots::speed_unit(setup.units());
    series.iter_mut().flat_map(|series| &mut series.points).for_each(|point| point.1 *= factor);
    let marks = vec![(Mark::Beads, "mean rotation".to_owned()), (Mark::Dashed, "circular speed".to_owned())];
    let (x, y) = (quantity("distance from the axis", unit(summary, 0), false), quantity("speed", speed_unit, false));
    Ok(Chart { marks, series, ..chart(summary, &subjects, x, y) })
}

/// The radii that hold some shares of each group's mass, at the frames of the run in `folder`.
pub(super) fn lagrangian(summary: &Summary, plan: &Plan, folder: &RunFolder) -> Result<Chart, InputError> {
    let (setup, kept) = (plan.setup(), plan.output.kept.as_deref());
    check(setup, setup.bodies())?;
    let is_kept = |subject: &Subject| {
        kept.is_none_or(|kept| {
            kept.iter().filter(|index| subject.members.contains(index)).count() == subject.members.len()
        })
    };
    let subjects = Vec::from_iter(subjects(setup, setup.bodies()).into_iter().filter(is_kept));
    let shares: &[f64] = match subjects.len() {
        0 => {
            let error = InputError::new("the run kept the trajectory of no whole group");
            return Err(error.remedy("run it again without --only, or name a group there"));
        }
        1 if subjects[0].members.len() >= 5000 => &[0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9],
        1 => &[0.1, 0.25, 0.5, 0.75, 0.9],
        _ => &[0.1, 0.5, 0.9],
    };
    let curve =
        |subject, share: f64| Series { subject, tag: format!("{}%", rounded(100.0 * share, 2)), ..Series::default() };
    let mut series =
        Vec::from_iter((0..subjects.len()).flat_map(|subject| shares.iter().map(move |&share| curve(subject, share))));
    let mut mergers = folder.mergers(setup.bodies())?.into_iter().peekable();
    let mut measure = |time: f64, bodies: &mut Bodies, seen: &mut Vec<bool>| {
        while let Some(merger) = mergers.next_if(|merger| !is_past(summary, merger.time, time)) {
            bodies.index_of(merger.into).into_iter().for_each(|index| bodies.sizes_mut().0[index] += merger.mass);
        }
        bodies.remove(&Vec::from_iter((0..bodies.len()).filter(|&index| !seen[index])));
        *seen = vec![false; bodies.len()];
        let is_left = |(subject, _): &(&Subject, _)| !bodies.members_of(&subject.ids).is_empty();
        for (subject, curves) in subjects.iter().zip(series.chunks_mut(shares.len())).filter(is_left) {
            let crowd = subject.among(bodies);
            let shells = crowd.shells(crowd.centre(), None);
            curves
                .iter_mut()
                .zip(shares)
                .for_each(|(curve, &share)| curve.points.push((time, shells.radius_holding(share))));
        }
    };

    let mut moments = folder.moments()?;
    let (stride, count) = (moments.len().div_ceil(MOST_FRAMES), moments.len());
    moments.retain(|moment| moment.number % stride == 0 || moment.number + 1 == count);
    let (mut bodies, mut now, mut next) = (setup.bodies().clone(), None, 0);
    let mut seen = vec![false; bodies.len()];
    folder.read_frames(moments, |item| match item {
        Item::Frame(moment) => {
            now.replace(moment.time).into_iter().for_each(|time| measure(time, &mut bodies, &mut seen))
        }
        Item::Body(id, position, _) => find(&bodies, id, &mut next)
            .into_iter()
            .for_each(|index| (bodies.motion_mut().0[index], seen[index]) = (position, true)),
    })?;
    now.into_iter().for_each(|time| measure(time, &mut bodies, &mut seen));
    let x = quantity("time", unit(summary, 1), false);
    let y = quantity("radius holding a share of the mass", unit(summary, 0), true);
    Ok(Chart { series, ..chart(summary, &subjects, x, y) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Course, Scenario, Simulation};

    #[test]
    fn the_charts_of_a_model_agree_with_its_formulas() {
        let text = "G = 1\n[[group]]\ncount = 3000\nmodel.plummer = { mass = 1, scale_radius = 1 }";
        let mut sim = Simulation::new(&Scenario::parse("ball", text).unwrap()).unwrap();
        sim.set("integrator", "leapfrog").and_then(|()| sim.set("dt", 0.01)).unwrap();
        let out = tempfile::tempdir().unwrap();
        let course = Course::until(0.02).frames(2).with("format", "hdf5");
        let folder = sim.store(course, &out, false, |_, _| {}).unwrap();
        assert!(out.path().join("density.svg").exists() && !out.path().join("orbits.svg").exists());
        let (summary, (_, plan)) = (folder.summary().unwrap(), folder.plan().unwrap());
        let assert_follows = |series: &Series, formula: fn(f64) -> f64, tolerance: f64| {
            let middle = Vec::from_iter(series.points.iter().filter(|point| (0.7..3.0).contains(&point.0)));
            assert!(middle.len() > 3, "{series:?}");
            assert!(
                middle.iter().all(|(radius, found)| (found / formula(*radius) - 1.0).abs() < tolerance),
                "{middle:?}"
            );
        };

        let series = profile(&summary, plan.setup(), sim.bodies()).unwrap().series;
        assert_eq!(Vec::from_iter(series.iter().map(|series| series.mark)), [Mark::Faint, Mark::Beads, Mark::Dashed]);
        for (series, tolerance) in series.iter().zip([0.25, 0.25, 0.03]) {
            assert_follows(series, |radius| 0.75 / PI * (1.0 + radius * radius).powf(-2.5), tolerance);
        }
        let series = rotation(&summary, plan.setup(), sim.bodies()).unwrap().series;
        assert_follows(&series[0], |radius| radius * (1.0 + radius * radius).powf(-0.75), 0.1);

        let half = &lagrangian(&summary, &plan, &folder).unwrap().series[2];
        assert_eq!((half.tag.as_str(), half.points.len(), half.points[2].0), ("50%", 3, 0.02));
        assert!(half.points[0].1 != half.points[2].1 && (half.points[2].1 / 1.305 - 1.0).abs() < 0.06, "{half:?}");
    }
}
