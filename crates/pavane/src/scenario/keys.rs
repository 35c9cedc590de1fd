//! Every key of a scenario. The parser, `--set`, the flags and the manual's reference all read this one list.
//! The parameters of models, and the elements of a group's orbit, are [`derived`] from other lists.

use super::derived;

/// A setting.
#[derive(Debug, PartialEq, Eq)]
pub struct Key {
    /// Its dotted name, such as `run.until`.
    pub path: &'static str,
    /// Its flag without the dashes, if it has one.
    pub flag: Option<&'static str>,
    /// A word for its value, such as `TIME`.
    pub value: &'static str,
    /// What it means.
    pub help: &'static str,
}

impl Key {
    /// What a program calls it, if it is a setting: its flag with `_` for `-`, or else the last part of its path.
    pub fn keyword(&self) -> Option<String> {
        self.word().map(|word| word.replace('-', "_"))
    }

    fn word(&self) -> Option<&'static str> {
        let is_setting = || !self.describes_bodies() && self != VERSION;
        self.flag.or_else(|| is_setting().then(|| self.name()))
    }

    /// Whether it can be changed in a run that is under way, since the motion and the stored columns do not depend on
    /// it.
    pub fn is_resumable(&self) -> bool {
        [UNTIL, FRAMES, EVERY, THREADS, PICTURE, VIEW, CHECKPOINT_EVERY, VERIFY, VERIFY_LIMIT].contains(&self)
    }

    /// Whether it belongs to a body, a group or a background.
    pub(crate) fn describes_bodies(&self) -> bool {
        ["body", "group", "background"].iter().any(|section| self.lies_below(section))
    }

    /// The last part of its path.
    pub(crate) fn name(&self) -> &'static str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The path of the table that holds it: empty at the top of the file.
    pub(crate) fn table(&self) -> &'static str {
        self.path.rsplit_once('.').map_or("", |(table, _)| table)
    }

    /// Whether it is within the table at `path`, however deeply.
    pub(crate) fn lies_below(&self, path: &str) -> bool {
        self.path.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'))
    }

    /// How to take it out of a scenario, for a message.
    pub(crate) fn removal(&self) -> String {
        format!("leave `{}` out (`--set {}=` removes it from a scenario)", self.name(), self.path)
    }
}

macro_rules! keys {
    (@flag) => { None };
    (@flag $flag:literal) => { Some($flag) };
    ($($name:ident = $path:literal $(or $flag:literal)?, $value:literal, $help:literal;)*) => {
        $(pub(crate) const $name: &Key =
            &Key { path: $path, flag: keys!(@flag $($flag)?), value: $value, help: $help };)*

        /// Every key of a scenario, in the order of a file.
        pub const KEYS: &[&Key] = &[$($name),*];
    };
}

keys! {
    VERSION = "version", "N", "The version of the scenario format. Default 1";
    TITLE = "title", "TEXT", "The heading of pictures. Default: the name of the input";
    SEED = "seed" or "seed", "N", "The seed of any random numbers. Default 0";
    G = "G" or "G", "NUMBER", "The gravitational constant, for a run without units";
    UNITS = "units" or "units", "LENGTH,TIME,MASS", "The run's units, such as km,s,kg or au,yr,Msun, from which G follows";
    BARYCENTRIC = "barycentric", "BOOL", "Shift the starting state so that the centre of mass rests at the origin. Default false";

    NAME = "body.name", "TEXT", "What to call it";
    MASS = "body.mass", "MASS", "Required; 0 for a test particle, which is pulled but does not pull";
    RADIUS = "body.radius", "LENGTH", "Default 0, a point";
    POSITION = "body.position", "VECTOR", "[x, y] or [x, y, z]. Default: the origin";
    VELOCITY = "body.velocity", "VECTOR", "[vx, vy] or [vx, vy, vz]. Default: at rest";
    PINNED = "body.pinned", "BOOL", "It pulls but never moves. Default false";
    AROUND = "body.orbit.around", "NAMES", "The body that it orbits, or a list of bodies for their centre of mass";
    AXIS = "body.orbit.a", "LENGTH", "The semi-major axis; negative for a hyperbola";
    PERIAPSIS_DISTANCE = "body.orbit.q", "LENGTH", "The least distance, in place of a; it suits every conic";
    PERIOD = "body.orbit.period", "TIME", "The period, in place of a";
    ECCENTRICITY = "body.orbit.e", "NUMBER", "The eccentricity: 0 is a circle and 1 a parabola. Default 0";
    INCLINATION = "body.orbit.i", "ANGLE", "The inclination to the x-y plane; 180 is retrograde. Default 0";
    NODE = "body.orbit.node", "ANGLE", "The longitude of the ascending node. Default 0";
    PERIAPSIS = "body.orbit.periapsis", "ANGLE", "The argument of periapsis. Default 0";
    TRUE_ANOMALY = "body.orbit.true_anomaly", "ANGLE", "The angle from periapsis. Default 0";
    MEAN_ANOMALY = "body.orbit.mean_anomaly", "ANGLE", "In place of true_anomaly; not for a parabola";

    GROUP_NAME = "group.name", "TEXT", "What to call the group. Default: the name of its file or its model";
    FILE = "group.file" or "add", "FILE", "A table or a snapshot of more bodies";
    PART = "group.part", "NAME", "The one group or particle type to take from a snapshot, or its number from 0. Default: all";
    COLUMNS = "group.columns" or "columns", "NAMES", "The columns of a table with no heading, such as mass,x,y,z,vx,vy,vz";
    GROUP_MASS = "group.mass", "MASS", "The mass of each body, for a table with no mass column";
    GROUP_RADIUS = "group.radius", "LENGTH", "The radius of each body, for a model or a table with no radii. Default 0";
    KEEP_IDS = "group.keep_ids", "BOOL", "Take the ids from the id column of a table that Pavane wrote. Default false";
    GROUP_SOFTENING = "group.softening", "LENGTH", "Its own softening length. Default: that of the run, or else its model's";
    MODEL = "group.model", "MODEL", "In place of a file, a model to draw from, as in model.plummer = { mass = 1, scale_radius = 1 }";
    COUNT = "group.count", "N", "How many bodies to draw. With unequal masses, by default as many as make up the model's";
    PLANAR = "group.planar", "BOOL", "Lay the model in its plane. Default false";
    VELOCITIES = "group.velocities", "NAME", "equilibrium (default), circular or bound";
    SPIN_AXIS = "group.axis", "NAME", "common or random: what the bodies go round. Default: random for a sphere in equilibrium";
    SPEED_FACTOR = "group.speed_factor", "NUMBER", "What multiplies the velocities within the model. Default 1";
    TOOMRE_Q = "group.toomre_q", "NUMBER", "Toomre's Q at every radius of a disk or a planar model. Default 1.5";
    MASSES = "group.masses", "NAME", "equal (default), random, salpeter or kroupa";
    MASS_RANGE = "group.mass_range", "MASSES", "The lightest and the heaviest. Default for the two laws: 0.08 to 100 Msun";
    GALAXY = "group.galaxy", "TEXT", "The galaxy that it is a part of. Its parts share their place, tilt and equilibrium";
    CENTRE = "group.position", "VECTOR", "The centre of its galaxy, in place of an orbit as for a body; or a cloud's offset. Default: the origin";
    DRIFT = "group.velocity", "VECTOR", "The velocity of its galaxy, or a cloud's relative to what it is at. Default: at rest";
    TILT = "group.tilt", "ANGLE", "The inclination of its galaxy or its belt to the x-y plane; 180 turns it over. Default 0";
    TILT_NODE = "group.tilt_node", "ANGLE", "The longitude of the line that it is tilted about. Default 0, the x axis";
    DRAWN = "group.drawn", "BOOL", "In a stored run: the file holds the bodies of the model, which is only a record";
    MODEL_SOFTENING = "group.model_softening", "LENGTH", "In a stored run: the softening that the model brought";

    CLOUD_AT = "group.model.cloud.at", "NAMES", "Its centre: a body, a list of bodies, or with `of` one of L1 to L5. Default: the origin";
    CLOUD_OF = "group.model.cloud.of", "NAMES", "The two bodies whose Lagrange point it is at";
    SPREAD = "group.model.cloud.spread", "LENGTH", "Required: the standard deviation of each coordinate";
    SPEED_SPREAD = "group.model.cloud.speed_spread", "SPEED", "That of each component of the velocity. Default 0";
    CLOUD_MASS = "group.model.cloud.mass", "MASS", "The total mass. Default 0";
    BELT_AROUND = "group.model.belt.around", "NAMES", "The body that it orbits, or a list of bodies for their centre of mass";
    BELT_AXIS = "group.model.belt.a", "RANGE", "The semi-major axis. Each element is one number, or uniform in [from, to]";
    BELT_PERIAPSIS_DISTANCE = "group.model.belt.q", "RANGE", "The least distance, in place of a";
    BELT_ECCENTRICITY = "group.model.belt.e", "RANGE", "The eccentricity, below 1. Default 0";
    BELT_INCLINATION = "group.model.belt.i", "RANGE", "The inclination, up to 180. Default 0";
    BELT_NODE = "group.model.belt.node", "RANGE", "The longitude of the ascending node. Default: any, or 0 for a flat belt";
    BELT_PERIAPSIS = "group.model.belt.periapsis", "RANGE", "The argument of periapsis. Default: any";
    BELT_MEAN_ANOMALY = "group.model.belt.mean_anomaly", "RANGE", "The mean anomaly. Default: any";
    BELT_MASS = "group.model.belt.mass", "MASS", "The total mass. Default 0";

    BACKGROUND_NAME = "background.name", "TEXT", "What an orbit can be around. Default: the name of its model";
    BACKGROUND_MODEL = "background.model", "MODEL", "A fixed potential, as in model.plummer = { mass = 1, scale_radius = 1 }";
    BACKGROUND_CENTRE = "background.position", "VECTOR", "Its centre. Default: the origin";

    START = "run.start" or "start", "TIME", "The time of the starting state. Default 0";
    UNTIL = "run.until" or "until", "TIME", "When to stop; it may lie before the start";
    INTEGRATOR = "run.integrator" or "integrator", "NAME", "gauss, leapfrog, rk4 or euler. Default: gauss, or leapfrog for over 300 softened bodies";
    ORDER = "run.order" or "order", "N", "The order of leapfrog: 2 (default), 4, 6 or 8";
    DT = "run.dt" or "dt", "TIME", "A fixed step; with a tolerance, the longest step, which rk4 takes for its base step";
    TOLERANCE = "run.tolerance" or "tolerance", "NUMBER", "The relative error aimed at in each step. Default: machine precision; 1e-3 for leapfrog, 1e-13 for rk4";
    SPLITTING = "run.splitting", "NAME", "How rk4 splits a base step: recursive (default) or uniform";
    CRITERION = "run.criterion", "NAME", "What rk4 judges a step by: motion (default) or energy";
    VELOCITY_TOLERANCE = "run.velocity_tolerance", "NUMBER", "For rk4: the tolerance for velocities. Default: that for positions";
    FLOOR = "run.floor", "NUMBER", "For rk4: no tolerance is halved below this. Default 1e-15";
    PRECISION = "run.precision" or "precision", "NAME", "f64 (default), or f32 to see what rounding does";
    ENERGY_LIMIT = "run.energy_limit", "NUMBER", "Warn if the energy error passes this. Default: from the method";
    THREADS = "run.threads" or "threads", "N", "The most threads to use. Default: one for each core";
    DEVICE = "run.device" or "device", "NAME", "cpu (default)";
    SIMD = "run.simd", "NAME", "auto (default), avx512, avx2, sse4.2, neon or portable";

    GRAVITY = "gravity.method" or "gravity", "NAME", "auto (default), direct, fmm or barnes-hut";
    ACCURACY = "gravity.accuracy" or "accuracy", "NUMBER", "The relative force error that 99% of bodies stay within, down to 1e-9 for a tree. Default 1e-3";
    SOFTENING = "gravity.softening" or "softening", "LENGTH", "The softening length. Default: none";
    KERNEL = "gravity.kernel" or "kernel", "NAME", "The shape of the softening: spline (default) or plummer";
    OPENING_ANGLE = "gravity.opening_angle", "NUMBER", "For barnes-hut: a cell stands for its bodies below this width over distance, whatever the accuracy";
    LEAF_BODIES = "gravity.leaf_bodies", "N", "For barnes-hut: a cell with no more bodies than this is not split";
    LEAF_SIZE = "gravity.leaf_size", "LENGTH", "For barnes-hut: nor is one that is no wider than this";
    TREE_DEPTH = "gravity.tree_depth", "N", "For barnes-hut: nor is one whose sides have been halved so many times";

    COLLISIONS = "collisions.outcome" or "collisions", "NAME", "What bodies with radii do when they touch: merge (default), bounce, stop, remove, log or ignore";
    RESTITUTION = "collisions.restitution" or "restitution", "NUMBER", "The share of the closing speed that is left after a bounce. Default 1";

    APPROACHES = "events.approaches" or "approaches", "LENGTH", "Find every closest approach of two bodies below this distance";
    ON_APPROACH = "events.on_approach", "NAME", "What to do there: log (default), stop, or remove the lighter";
    ESCAPE = "events.escape" or "escape", "LENGTH", "Find each body that goes beyond this distance from the origin";
    ON_ESCAPE = "events.on_escape", "NAME", "What to do there: remove (default), log or stop";
    PLANE = "events.plane", "VECTOR", "Find each crossing of the plane with this normal, such as [0, 0, 1]";
    PLANE_OFFSET = "events.plane_offset", "LENGTH", "The distance of that plane from the origin, along its normal. Default 0";
    ON_CROSSING = "events.on_crossing", "NAME", "What to do there: log (default), stop or remove";

    FRAMES = "output.frames" or "frames", "N", "Store N equal intervals, which is N + 1 states. Default: 1000, or fewer for many bodies";
    EVERY = "output.every" or "every", "TIME", "Store one state in each such interval, in place of frames";
    ONLY = "output.only" or "only", "NAMES", "Keep the trajectory of these bodies or groups alone";
    FORMAT = "output.format" or "format", "NAME", "csv or hdf5. Default: hdf5 for large runs";
    PICTURE = "output.picture" or "picture", "NAME", "The picture of the run: svg (default), png or none";
    VIEW = "output.view" or "view", "NAMES", "A body to centre the picture of the orbits on, or a pair to co-rotate with. Default: none";
    VERIFY = "output.verify" or "verify", "BOOL", "Repeat the run at a tighter setting, and write how far each body can be trusted. Default false";
    VERIFY_LIMIT = "output.verify_limit", "LENGTH", "The difference that is trusted. Default: a thousandth of the size of the system";
    CHECKPOINT_EVERY = "output.checkpoint_every" or "checkpoint-every", "SECONDS", "The wall time between checkpoints. Default 60";
}

/// Sets of keys of which only one can be given, so that a flag for one displaces another in the file.
pub(crate) const RIVALS: &[&[&Key]] = &[
    &[FRAMES, EVERY],
    &[AXIS, PERIAPSIS_DISTANCE, PERIOD],
    &[TRUE_ANOMALY, MEAN_ANOMALY],
    &[BELT_AXIS, BELT_PERIAPSIS_DISTANCE],
];

/// The key with this dotted name.
pub(crate) fn find(path: &str) -> Option<&'static Key> {
    all().find(|key| key.path == path)
}

/// The listed keys, and then the derived ones.
pub(super) fn all() -> impl Iterator<Item = &'static Key> + Clone {
    KEYS.iter().copied().chain(derived::all())
}

/// The key with this [keyword](Key::keyword).
pub(crate) fn for_keyword(keyword: &str) -> Option<&'static Key> {
    let is_spelt = |word: &str| {
        word.len() == keyword.len()
            && word.bytes().map(|sign| if sign == b'-' { b'_' } else { sign }).eq(keyword.bytes())
    };
    let by_flag = KEYS.iter().find(|key| key.flag.is_some_and(is_spelt));
    by_flag.or_else(|| KEYS.iter().find(|key| key.word().is_some_and(is_spelt))).copied()
}

/// Whether `path` names a table of keys, such as `run` or `body.orbit`.
pub(crate) fn is_table(path: &str) -> bool {
    all().any(|key| key.lies_below(path))
}
