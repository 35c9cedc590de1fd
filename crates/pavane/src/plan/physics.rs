//! The forces and the integrator of a scenario, and whether they can work together.

use pavane_core::gravity::{Dynamics, GravityMethod, Kernel, Softening};
use pavane_core::integrate::{Conflict, IntegratorKind, Method, Precision, Profile, Stepping};
use pavane_core::text::{self, rounded};
use pavane_core::units::Dimension;
use pavane_core::{Bodies, analysis};
use pavane_formats::{InputError, Place};

use super::bodies::LARGEST_COORDINATE;
use super::measures::Measures;
use super::setup::Setup;
use crate::scenario::{Entry, Scenario, Section, keys};

/// A first look at the step is worth its time up to this many pairs.
const PAIRS_WORTH_A_LOOK: usize = 100_000;

pub(super) fn dynamics(settings: &Section, setup: &Setup) -> Result<Dynamics, InputError> {
    let methods: Vec<_> = [None].into_iter().chain(GravityMethod::ALL.iter().copied().map(Some)).collect();
    let named = settings
        .read(keys::GRAVITY, |entry| entry.choice(&methods, |method| method.map_or("auto", GravityMethod::name)))?;
    let kernel = settings.read(keys::KERNEL, |entry| entry.choice(Kernel::ALL, Kernel::name))?;
    let length = settings.read(keys::SOFTENING, |entry| match setup.measures.size(entry, Dimension::LENGTH)? {
        length if length == 0.0 || (1.0 / LARGEST_COORDINATE..LARGEST_COORDINATE).contains(&length) => Ok(length),
        _ => Err(entry.mismatch(format_args!("0, or between {:e} and {LARGEST_COORDINATE:e}", 1e-75))),
    })?;
    let of_groups = setup.groups().iter().filter_map(|group| group.softening.or(group.model_softening));
    let length = length.or(of_groups.reduce(f64::min));
    let softening =
        length.filter(|&length| length > 0.0).map(|length| Softening { kernel: kernel.unwrap_or_default(), length });
    Ok(Dynamics {
        gravitational_constant: setup.gravitational_constant(),
        gravity: named.flatten().unwrap_or_default(),
        softening,
        backgrounds: setup.surroundings.backgrounds,
    })
}

pub(super) fn check_kernel(settings: &Section) -> Result<(), InputError> {
    let (Some(entry), None) = (settings.get(keys::KERNEL), settings.get(keys::SOFTENING)) else { return Ok(()) };
    let error = entry.refuse("a kernel is the shape of a softening, and there is none");
    Err(error.remedy(format_args!("give a length with --softening, or {}", keys::KERNEL.removal())))
}

/// Refuses point masses on one spot. `place` says where the body at an index was typed.
pub(crate) fn check_apart(
    bodies: &Bodies,
    dynamics: &Dynamics,
    place: impl Fn(usize) -> Option<Place>,
) -> Result<(), InputError> {
    let Some([first, second]) = dynamics.softening.is_none().then(|| analysis::coincident_pair(bodies)).flatten()
    else {
        return Ok(());
    };
    let cause = format_args!("{} and {} start at the same point", bodies.label(first), bodies.label(second));
    Err(InputError::new(cause)
        .at(place(second))
        .remedy("the pull between them is infinite: give one another position or an orbit, or set a --softening"))
}

const AS_POINTS: &str =
    "to let bodies pass through one another as points, use --collisions ignore (collisions.outcome = \"ignore\")";

pub(super) fn check_collision_outcome(settings: &Section) -> Result<(), InputError> {
    let outcome = settings.read(keys::COLLISIONS, |entry| entry.choice(&["ignore"], |name| name));
    outcome
        .map(drop)
        .map_err(|error| error.remedy("this version of Pavane does not detect collisions").remedy(AS_POINTS))
}

/// Refuses bodies with radii unless the user accepts that they will not collide.
pub(super) fn check_radii(scenario: &Scenario, setup: &Setup) -> Result<(), InputError> {
    let sized = setup.bodies().radii().iter().position(|&radius| radius > 0.0);
    let (None, Some(index)) = (scenario.settings.get(keys::COLLISIONS), sized) else { return Ok(()) };
    let body = setup.bodies().label(index);
    let cause = format_args!("{body} has a radius, but this version of Pavane does not detect collisions");
    Err(InputError::new(cause).at(setup.place(scenario, index)).remedy(AS_POINTS))
}

pub(super) fn method(settings: &Section, measures: &Measures) -> Result<Method, InputError> {
    let integrator =
        settings.read(keys::INTEGRATOR, |entry| entry.choice(IntegratorKind::ALL, IntegratorKind::name))?;
    let step = settings.read(keys::DT, |entry| {
        let backward =
            |error: InputError| error.remedy("`dt` is a length of time; to run backward, put `until` before `start`");
        let step = measures.number(entry, Dimension::TIME)?;
        if step > 0.0 { Ok(step) } else { Err(backward(entry.mismatch("above zero"))) }
    })?;
    let tolerance = settings.read(keys::TOLERANCE, |entry| {
        let range = Stepping::TOLERANCES;
        let tolerance = Some(measures.number(entry, Dimension::NUMBER)?).filter(|tolerance| range.contains(tolerance));
        tolerance.ok_or_else(|| entry.mismatch(format_args!("between {:e} and {:e}", range.start(), range.end())))
    })?;
    let stepping = match (step, tolerance) {
        (Some(step), None) => Stepping::Fixed(step),
        (longest, tolerance) => {
            Stepping::Adaptive { tolerance: tolerance.unwrap_or(Stepping::MACHINE_PRECISION), longest }
        }
    };
    let mut method = Method::new(integrator.unwrap_or_default(), stepping);
    if let Some(order) = settings.read(keys::ORDER, |entry| entry.count(1..=100))? {
        method.order = order as u32;
    }
    if let Some(precision) = settings.read(keys::PRECISION, |entry| entry.choice(Precision::ALL, Precision::name))? {
        method.precision = precision;
    }
    Ok(method)
}

pub(super) fn check_method(
    method: &Method,
    settings: &Section,
    setup: &Setup,
    dynamics: &Dynamics,
) -> Result<(), InputError> {
    let explain = |conflict| explain(conflict, method.integrator, settings, setup, dynamics);
    method.check(dynamics.gravity.offers()).map_err(explain)
}

/// Turns a conflict into a refusal that names something that would work.
fn explain(
    conflict: Conflict,
    integrator: IntegratorKind,
    settings: &Section,
    setup: &Setup,
    dynamics: &Dynamics,
) -> InputError {
    let those = |able: &dyn Fn(&Profile) -> bool| {
        let able = IntegratorKind::ALL.iter().map(|kind| kind.profile()).filter(|profile| able(profile));
        text::list(able.map(|profile| profile.name), "or")
    };
    let (key, remedy) = match conflict {
        Conflict::NotAdaptive if settings.get(keys::TOLERANCE).is_some() => {
            let adaptive = those(&|profile| profile.adaptive);
            (keys::TOLERANCE, format!("give --dt and {}, or use --integrator {adaptive}", keys::TOLERANCE.removal()))
        }
        Conflict::NotAdaptive => {
            let time = analysis::tightest_pair(setup.bodies(), dynamics).map_or(1.0, |pair| pair.time);
            let (step, adaptive) =
                (rounded(integrator.profile().usual_step * time, 1), those(&|profile| profile.adaptive));
            (keys::INTEGRATOR, format!("give it one, such as --dt {step}, or use --integrator {adaptive}"))
        }
        Conflict::NoSuchOrder(order) => {
            let own = text::list(integrator.profile().orders.iter().map(u32::to_string), "or");
            let others = those(&|profile| profile.orders.contains(&order));
            let others = if others.is_empty() { others } else { format!(", or --integrator {others}") };
            (keys::ORDER, format!("use --order {own}{others}"))
        }
        Conflict::NoSinglePrecision => (
            keys::PRECISION,
            format!("use --precision f64, or --integrator {} with a --dt", those(&|profile| profile.single_precision)),
        ),
        Conflict::Unmet(need) => {
            let fitting = GravityMethod::ALL.iter().filter(|method| method.offers().contains(&need));
            (keys::GRAVITY, format!("use --gravity {}", text::list(fitting.map(|method| method.name()), "or")))
        }
        Conflict::ForeignCheckpoint => (keys::INTEGRATOR, "start a new run".to_owned()),
    };
    let origin = settings.get(key).map_or(&settings.origin, |entry: &Entry| &entry.origin);
    origin.refuse(format_args!("{} {conflict}", integrator.name())).remedy(remedy)
}

/// The energy error above which a run of `method` should not be trusted.
pub(super) fn energy_limit(method: &Method) -> f64 {
    match method.stepping {
        Stepping::Fixed(_) => 1e-3,
        Stepping::Adaptive { tolerance, .. } => (1e4 * tolerance).clamp(1e-9, 1e-3),
    }
}

/// A warning if a fixed step cannot follow the starting state. The energy error would not show it for a light body.
pub(super) fn step_warning(method: &Method, setup: &Setup, dynamics: &Dynamics) -> Option<String> {
    let (Stepping::Fixed(step), bodies) = (method.stepping, setup.bodies()) else { return None };
    let sources = bodies.masses().iter().filter(|&&mass| mass > 0.0).count();
    let pair = (sources * bodies.len() <= PAIRS_WORTH_A_LOOK).then(|| analysis::tightest_pair(bodies, dynamics))??;
    (step > pair.time).then(|| {
        let [first, second] = pair.indices.map(|index| bodies.label(index));
        let better = rounded(method.integrator.profile().usual_step * pair.time, 1);
        format!("steps of {} are too long to follow {first} and {second}: try --dt {better}", text::brief(step))
    })
}
