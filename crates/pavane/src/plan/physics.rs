//! The forces and the integrator of a scenario, and whether they can work together.

use pavane_core::gravity::{
    Dynamics, GravityMethod, Kernel, Opening, OwnSoftenings, Property, Softening, Tree, TreeSettings,
};
use pavane_core::integrate::{
    Conflict, Criterion, Doubling, IntegratorKind, Method, Precision, Profile, Splitting, Stepping,
};
use pavane_core::text::{self, rounded};
use pavane_core::units::Dimension;
use pavane_core::{Bodies, analysis, vector};
use pavane_formats::{InputError, Place};

use super::bodies::LARGEST_COORDINATE;
use super::events;
use super::measures::Measures;
use super::setup::Setup;
use crate::scenario::{Entry, Key, Section, keys};

/// A first look at the step is worth its time up to this many pairs.
const PAIRS_WORTH_A_LOOK: usize = 100_000;

/// With no integrator named, more softened massive bodies than this get leapfrog, and more unsoftened ones are refused.
const MOST_FOR_GAUSS: [usize; 2] = [300, 2000];

fn sources(bodies: &Bodies) -> usize {
    bodies.masses().iter().filter(|&&mass| mass > 0.0).count()
}

/// The way to sum gravity that the user named, if it is not `auto`.
pub(crate) fn named_gravity(settings: &Section) -> Result<Option<GravityMethod>, InputError> {
    let methods: Vec<_> = [None].into_iter().chain(GravityMethod::ALL.iter().copied().map(Some)).collect();
    let name = |method: Option<GravityMethod>| method.map_or("auto", GravityMethod::name);
    Ok(settings.read(keys::GRAVITY, |entry| entry.choice(&methods, name))?.flatten())
}

/// The forces and the method, with what is not named chosen for the bodies and this `accuracy`.
pub(super) fn choose(settings: &Section, setup: &Setup, accuracy: f64) -> Result<(Dynamics, Method), InputError> {
    let (named, count) = (named_gravity(settings)?, sources(setup.bodies()));
    let (softening, own_softenings) = softenings(settings, setup)?;
    let tolerance = settings.read(keys::TOLERANCE, |entry| setup.measures.number(entry, Dimension::NUMBER))?;
    let finest_for_blocks = if count > MOST_FOR_GAUSS[1] { Stepping::FOR_BLOCKS[1] } else { 1e-6 };
    let wants_digits = tolerance.is_some_and(|tolerance| tolerance < finest_for_blocks) && own_softenings.is_empty();
    let is_crowd = count > MOST_FOR_GAUSS[0] && !wants_digits || !own_softenings.is_empty();
    let needs_tree = named.is_some_and(|method| method != GravityMethod::Direct);
    let usual =
        if softening.is_some() && (is_crowd || needs_tree) { IntegratorKind::Leapfrog } else { IntegratorKind::Gauss };
    let method = method(settings, &setup.measures, usual)?;

    let must_be_direct = method.integrator.profile().needs.contains(&Property::ExactPairs)
        || method.precision == Precision::Single
        || method.has_doubling();
    let gravity =
        named.unwrap_or(if must_be_direct { GravityMethod::Direct } else { GravityMethod::quickest(count, accuracy) });
    let dynamics = Dynamics {
        gravitational_constant: setup.gravitational_constant(),
        gravity,
        tree: tree(settings, &setup.measures, gravity, accuracy)?,
        softening,
        own_softenings,
        backgrounds: setup.surroundings.backgrounds,
        rules: events::rules(settings, setup)?,
    };
    Ok((dynamics, method))
}

/// The softening of most bodies, and that of the groups whose own differs.
fn softenings(settings: &Section, setup: &Setup) -> Result<(Option<Softening>, OwnSoftenings), InputError> {
    let kernel = settings.read(keys::KERNEL, |entry| entry.choice(Kernel::ALL, Kernel::name))?.unwrap_or_default();
    let of_run = settings.read(keys::SOFTENING, |entry| match setup.measures.size(entry, Dimension::LENGTH)? {
        length if length == 0.0 || (1.0 / LARGEST_COORDINATE..LARGEST_COORDINATE).contains(&length) => Ok(length),
        _ => Err(entry.mismatch(format_args!("0, or between {:e} and {LARGEST_COORDINATE:e}", 1e-75))),
    })?;
    let (ids, groups) = (setup.bodies().ids(), setup.groups().iter().filter(|group| !group.members.is_empty()));
    let own: Vec<_> =
        groups.filter_map(|group| Some((group, group.softening.or(of_run).or(group.model_softening)?))).collect();
    let least = own.iter().map(|&(_, length)| length).reduce(f64::min);
    let covers_all = own.iter().map(|(group, _)| group.members.len()).sum::<usize>() == ids.len();
    let usual = if covers_all { least.or(of_run) } else { of_run.or(least) }.unwrap_or(0.0);

    let mut stretches = Vec::new();
    for &(group, length) in own.iter().filter(|&&(_, length)| length != usual) {
        if length == 0.0 || usual == 0.0 {
            let cause =
                format_args!("the group `{}` and other bodies cannot be softened and unsoftened together", group.name);
            return Err(InputError::new(cause).remedy("give those with a softening of 0 a short one"));
        }
        stretches.push(([ids[group.members.start], ids[group.members.end - 1]], length));
    }
    let too_many = || {
        InputError::new(format_args!("more than {} groups have a softening of their own", OwnSoftenings::MOST))
            .remedy("give all one with --softening")
    };
    Ok((
        (usual > 0.0).then_some(Softening { kernel, length: usual }),
        OwnSoftenings::new(&stretches).ok_or_else(too_many)?,
    ))
}

/// What a tree is to be asked for, if `gravity` has one.
pub(crate) fn tree(
    settings: &Section,
    measures: &Measures,
    gravity: GravityMethod,
    accuracy: f64,
) -> Result<TreeSettings, InputError> {
    let count = |key| settings.read(key, |entry| entry.count(1..=u32::MAX.into()).map(|count| count as u32));
    let opening = Opening {
        angle: settings.read(keys::OPENING_ANGLE, |entry| measures.size(entry, Dimension::NUMBER))?,
        leaf_bodies: count(keys::LEAF_BODIES)?,
        leaf_size: settings.read(keys::LEAF_SIZE, |entry| measures.positive(entry, Dimension::LENGTH))?,
        depth: count(keys::TREE_DEPTH)?,
    };
    let options = [keys::OPENING_ANGLE, keys::LEAF_BODIES, keys::LEAF_SIZE, keys::TREE_DEPTH];
    if let Some(entry) =
        options.iter().find_map(|key| settings.get(key)).filter(|_| gravity != GravityMethod::BarnesHut)
    {
        let error = entry.refuse(format_args!("`{}` is an option of barnes-hut", entry.key.name()));
        return Err(error.remedy(format_args!("use --gravity barnes-hut, or {}", entry.key.removal())));
    }
    match (gravity, settings.get(keys::ACCURACY)) {
        (GravityMethod::Direct, _) => Ok(TreeSettings::default()),
        (_, Some(entry)) if accuracy < *Tree::ACCURACIES.start() => Err(entry
            .mismatch(format_args!("{:e} or more for a tree", Tree::ACCURACIES.start()))
            .remedy("use --gravity direct")),
        _ => Ok(TreeSettings { accuracy: accuracy.min(*Tree::ACCURACIES.end()), opening }),
    }
}

/// Refuses a crowd of point masses, unless the user has chosen how to move them.
pub(super) fn check_crowd(settings: &Section, bodies: &Bodies, dynamics: &Dynamics) -> Result<(), InputError> {
    let count = sources(bodies);
    if count <= MOST_FOR_GAUSS[1] || dynamics.softening.is_some() || settings.get(keys::INTEGRATOR).is_some() {
        return Ok(());
    }
    let median = |mut values: Vec<f64>| *values.select_nth_unstable_by(bodies.len() / 2, f64::total_cmp).1;
    let middle = [0, 1, 2].map(|axis| median(bodies.positions().iter().map(|position| position[axis]).collect()));
    let radius = median(bodies.positions().iter().map(|&position| vector::distance(position, middle)).collect());
    let length = rounded(0.5 * radius / (count as f64).cbrt(), 1);
    Err(InputError::new(format_args!("there are {count} point masses, whose closest pairs would set the step for all"))
        .remedy(format_args!("if they sample a smooth system, as a galaxy's stars do, use --softening {length}"))
        .remedy("to follow every encounter all the same, use --integrator gauss"))
}

pub(super) fn check_kernel(settings: &Section, dynamics: &Dynamics) -> Result<(), InputError> {
    let (Some(entry), None, None) = (settings.get(keys::KERNEL), settings.get(keys::SOFTENING), dynamics.softening)
    else {
        return Ok(());
    };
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

/// The method, whose integrator is the `usual` one unless another is named.
pub(super) fn method(settings: &Section, measures: &Measures, usual: IntegratorKind) -> Result<Method, InputError> {
    let integrator = settings
        .read(keys::INTEGRATOR, |entry| entry.choice(IntegratorKind::ALL, IntegratorKind::name))?
        .unwrap_or(usual);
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
    let doubling_entry = DOUBLING_KEYS.iter().find_map(|key| settings.get(key));
    if let Some(entry) = doubling_entry.filter(|_| integrator != IntegratorKind::Rk4) {
        let error = entry.refuse(format_args!("`{}` is an option of rk4 with step doubling", entry.key.name()));
        return Err(error.remedy(format_args!("use --integrator rk4, or {}", entry.key.removal())));
    }
    let stepping = match (step, tolerance) {
        (Some(step), None) if doubling_entry.is_none() => Stepping::Fixed(step),
        (longest, tolerance) => {
            Stepping::Adaptive { tolerance: tolerance.unwrap_or(usual_tolerance(integrator)), longest }
        }
    };
    let mut method = Method { doubling: doubling(settings, measures)?, ..Method::new(integrator, stepping) };
    if let Some(order) = settings.read(keys::ORDER, |entry| entry.count(1..=100))? {
        method.order = order as u32;
    }
    if let Some(precision) = settings.read(keys::PRECISION, |entry| entry.choice(Precision::ALL, Precision::name))? {
        method.precision = precision;
    }
    Ok(method)
}

pub(super) fn usual_tolerance(integrator: IntegratorKind) -> f64 {
    match integrator {
        IntegratorKind::Leapfrog => Stepping::FOR_BLOCKS[0],
        IntegratorKind::Rk4 => Doubling::TOLERANCES[0],
        _ => Stepping::MACHINE_PRECISION,
    }
}

const DOUBLING_KEYS: [&Key; 4] = [keys::SPLITTING, keys::CRITERION, keys::VELOCITY_TOLERANCE, keys::FLOOR];

fn doubling(settings: &Section, measures: &Measures) -> Result<Doubling, InputError> {
    let (usual, range) = (Doubling::default(), Doubling::TOLERANCES[1]..=*Stepping::TOLERANCES.end());
    let tolerance = |entry: &Entry| {
        let tolerance = Some(measures.number(entry, Dimension::NUMBER)?).filter(|tolerance| range.contains(tolerance));
        tolerance.ok_or_else(|| entry.mismatch(format_args!("between {:e} and {:e}", range.start(), range.end())))
    };
    let criterion = settings.read(keys::CRITERION, |entry| entry.choice(Criterion::ALL, Criterion::name))?;
    if let (Some(Criterion::Energy), Some(entry)) = (criterion, settings.get(keys::VELOCITY_TOLERANCE)) {
        return Err(entry.refuse("the energy criterion looks at no velocity").remedy(entry.key.removal()));
    }
    Ok(Doubling {
        splitting: settings.read(keys::SPLITTING, |it| it.choice(Splitting::ALL, Splitting::name))?.unwrap_or_default(),
        criterion: criterion.unwrap_or_default(),
        velocity_tolerance: settings.read(keys::VELOCITY_TOLERANCE, tolerance)?,
        floor: settings.read(keys::FLOOR, tolerance)?.unwrap_or(usual.floor),
    })
}

pub(super) fn check_method(
    method: &Method,
    settings: &Section,
    setup: &Setup,
    dynamics: &Dynamics,
) -> Result<(), InputError> {
    let massless = || setup.bodies().masses().iter().position(|&mass| mass == 0.0);
    if let Some(entry) = settings.get(keys::CRITERION).filter(|_| method.doubling.criterion == Criterion::Energy)
        && let Some(index) = massless()
    {
        let cause = format_args!("{} has no mass, so the energy cannot show its error", setup.bodies().label(index));
        return Err(entry.refuse(cause).remedy("use the criterion `motion`"));
    }
    let explain = |conflict| explain(conflict, method.integrator, settings, setup, dynamics);
    method.check(&dynamics.offers()).map_err(explain)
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
            (keys::INTEGRATOR, format!("give it a fixed step, such as --dt {step}, or use --integrator {adaptive}"))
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
        Conflict::Unmet(Property::OneSoftening) => {
            (keys::INTEGRATOR, "give them one with --softening, or use --integrator leapfrog".to_owned())
        }
        Conflict::Unmet(need) => {
            let fitting = GravityMethod::ALL.iter().filter(|method| method.offers().contains(&need));
            (keys::GRAVITY, format!("use --gravity {}", text::list(fitting.map(|method| method.name()), "or")))
        }
        Conflict::ForeignCheckpoint => (keys::INTEGRATOR, "start a new run".to_owned()),
    };
    let origin = settings.get(key).map_or(&settings.origin, |entry: &Entry| &entry.origin);
    let error = origin.refuse(format_args!("{} {conflict}", integrator.name()));
    let blocks = "it has block steps only for softened bodies, at order 2, in f64 and at a tolerance of 1e-12 or more";
    let has_blocks = conflict == Conflict::NotAdaptive && integrator == IntegratorKind::Leapfrog;
    let has_doubling = conflict == Conflict::NotAdaptive && integrator == IntegratorKind::Rk4;
    let error = if has_doubling {
        error.remedy("it doubles its steps only in f64, at a tolerance of 1e-15 or more")
    } else {
        error
    };
    (if has_blocks { error.remedy(blocks) } else { error }).remedy(remedy)
}

/// The energy error above which a run of `method` should not be trusted.
pub(super) fn energy_limit(method: &Method) -> f64 {
    match method.stepping {
        Stepping::Fixed(_) => 1e-3,
        Stepping::Adaptive { tolerance, .. } if method.has_block_steps() => (10.0 * tolerance).max(1e-4),
        Stepping::Adaptive { tolerance, .. } if method.has_doubling() => (1e6 * tolerance).clamp(1e-9, 1e-3),
        Stepping::Adaptive { tolerance, .. } => (1e4 * tolerance).clamp(1e-9, 1e-3),
    }
}

/// A warning if a fixed step cannot follow the starting state. The energy error would not show it for a light body.
pub(super) fn step_warning(method: &Method, setup: &Setup, dynamics: &Dynamics) -> Option<String> {
    let (Stepping::Fixed(step), bodies) = (method.stepping, setup.bodies()) else { return None };
    let pair =
        (sources(bodies) * bodies.len() <= PAIRS_WORTH_A_LOOK).then(|| analysis::tightest_pair(bodies, dynamics))??;
    (step > pair.time).then(|| {
        let [first, second] = pair.indices.map(|index| bodies.label(index));
        let better = rounded(method.integrator.profile().usual_step * pair.time, 1);
        format!("steps of {} are too long to follow {first} and {second}: try --dt {better}", text::brief(step))
    })
}
