//! A plan written back as a scenario, with every choice made, so that running it repeats the run.

use pavane_core::events::Rules;
use pavane_core::gravity::Opening;
use pavane_core::integrate::{Doubling, Stepping};
use pavane_core::machine::SimdLevel;
use pavane_core::units::Dimension;
use toml_writer::ToTomlValue;

use super::{Cadence, GroupModel, Measures, Plan, events, models, physics, picture_name};
use crate::scenario::{FORMAT_VERSION, Key, Role, Section, keys};

/// The first line, by which a scenario that we wrote is told from one that the user did.
pub(crate) const HEADING: &str = "# Every setting of this run, as resolved. Running this file repeats the run.\n";

/// TOML that is written one key at a time, in the order of the sections.
#[derive(Default)]
struct Writer {
    text: String,
    table: &'static str,
}

impl Writer {
    fn begin(&mut self, table: &'static str) {
        self.table = table;
        self.text += &format!("\n[[{table}]]\n");
    }

    fn raw(&mut self, key: &Key, value: &str) {
        if key.table() != self.table {
            self.table = key.table();
            self.text += &format!("\n[{}]\n", self.table);
        }
        self.text += &format!("{} = {value}\n", key.name());
    }

    fn put(&mut self, key: &Key, value: impl ToTomlValue) {
        self.raw(key, &value.to_toml_value());
    }

    /// A number or an array of them. Rust's debug form is valid TOML, reads back to the same bits and uses exponents.
    fn number(&mut self, key: &Key, value: impl std::fmt::Debug) {
        self.raw(key, &format!("{value:?}"));
    }

    fn record(&mut self, GroupModel { model, planar, galaxy, centre, tilt }: &GroupModel) {
        self.put(keys::DRAWN, true);
        self.text += &models::to_toml(model, Role::Group);
        self.put(keys::PLANAR, planar);
        self.put(keys::GALAXY, galaxy);
        self.number(keys::CENTRE, centre);
        self.number(keys::TILT, tilt[0]);
        self.number(keys::TILT_NODE, tilt[1]);
    }
}

impl Plan {
    /// The scenario of this plan, whose group `n` is stored beside it under the name `group_file(n)`.
    pub(crate) fn to_toml(&self, group_file: impl Fn(usize) -> String) -> String {
        let mut out = Writer::default();
        out.text += HEADING;
        out.put(keys::VERSION, FORMAT_VERSION);
        out.put(keys::TITLE, &self.title);
        out.put(keys::SEED, self.seed);
        if let Some(units) = self.setup.units() {
            let [length, time, mass] = units.names().map(|name| name.to_toml_value());
            out.raw(keys::UNITS, &format!("{{ length = {length}, time = {time}, mass = {mass} }}"));
        }
        out.number(keys::G, self.dynamics.gravitational_constant);
        self.write_bodies(&mut out, group_file);
        out.text += &self.setup.surroundings.to_toml();
        self.write_methods(&mut out);
        self.write_output(&mut out);
        out.text
    }

    fn write_bodies(&self, out: &mut Writer, group_file: impl Fn(usize) -> String) {
        let (bodies, groups) = (self.setup.bodies(), self.setup.groups());
        for body in bodies.iter().take(groups.first().map_or(bodies.len(), |group| group.members.start)) {
            out.begin("body");
            out.put(keys::NAME, &body.name);
            out.number(keys::MASS, body.mass);
            out.number(keys::RADIUS, body.radius);
            out.number(keys::POSITION, body.position);
            out.number(keys::VELOCITY, body.velocity);
            if body.pinned {
                out.put(keys::PINNED, true);
            }
        }
        for (number, group) in groups.iter().enumerate() {
            out.begin("group");
            out.put(keys::GROUP_NAME, &group.name);
            out.put(keys::FILE, group_file(number));
            if bodies.ids()[group.members.end - 1].0 != group.members.end as u64 - 1 {
                out.put(keys::KEEP_IDS, true);
            }
            for (key, length) in
                [(keys::GROUP_SOFTENING, group.softening), (keys::MODEL_SOFTENING, group.model_softening)]
            {
                length.into_iter().for_each(|length| out.number(key, length));
            }
            if let Some(model) = &group.model {
                out.record(model);
            } else if let Some(swarm) = &group.swarm {
                out.put(keys::DRAWN, true);
                out.text += &swarm.to_toml();
            }
        }
    }

    fn write_methods(&self, out: &mut Writer) {
        out.number(keys::START, self.start);
        if let Some(until) = self.until {
            out.number(keys::UNTIL, until);
        }
        let profile = self.method.integrator.profile();
        out.put(keys::INTEGRATOR, profile.name);
        // An order that is no choice would only stand in the way of `--integrator`.
        if profile.orders.len() > 1 {
            out.put(keys::ORDER, self.method.order);
        }
        if let Stepping::Fixed(step) | Stepping::Adaptive { longest: Some(step), .. } = self.method.stepping {
            out.number(keys::DT, step);
        }
        if let Stepping::Adaptive { tolerance, .. } = self.method.stepping {
            out.number(keys::TOLERANCE, tolerance);
        }
        self.write_doubling(out);
        out.put(keys::PRECISION, self.method.precision.name());
        out.number(keys::ENERGY_LIMIT, self.energy_limit);
        if let Some(threads) = self.hardware.threads {
            out.put(keys::THREADS, threads.get() as u64);
        }
        out.put(keys::DEVICE, "cpu");
        out.put(keys::SIMD, self.hardware.simd.map_or("auto", SimdLevel::name));

        out.put(keys::GRAVITY, self.dynamics.gravity.name());
        out.number(keys::ACCURACY, self.accuracy);
        let Opening { angle, leaf_bodies, leaf_size, depth } = self.dynamics.tree.opening;
        for (key, value) in [(keys::OPENING_ANGLE, angle), (keys::LEAF_SIZE, leaf_size)] {
            value.into_iter().for_each(|value| out.number(key, value));
        }
        for (key, count) in [(keys::LEAF_BODIES, leaf_bodies), (keys::TREE_DEPTH, depth)] {
            count.into_iter().for_each(|count| out.put(key, count));
        }
        // The run's softening would override those of the models, so it is written only as it was given.
        let is_from_groups =
            self.setup.groups().iter().any(|group| group.softening.or(group.model_softening).is_some());
        let length = if is_from_groups { self.given_softening } else { self.dynamics.softening.map(|it| it.length) };
        length.into_iter().for_each(|length| out.number(keys::SOFTENING, length));
        if let Some(softening) = self.dynamics.softening {
            out.put(keys::KERNEL, softening.kernel.name());
        }
        self.write_events(out);
    }

    fn write_events(&self, out: &mut Writer) {
        let Rules { contact, restitution, approach, escape, crossing } = self.dynamics.rules;
        if self.setup.bodies().radii().iter().any(|&radius| radius > 0.0) {
            out.put(keys::COLLISIONS, events::outcome_name(contact));
        }
        restitution.into_iter().for_each(|share| out.number(keys::RESTITUTION, share));
        for (rule, key, on) in
            [(approach, keys::APPROACHES, keys::ON_APPROACH), (escape, keys::ESCAPE, keys::ON_ESCAPE)]
        {
            if let Some((distance, action)) = rule {
                out.number(key, distance);
                out.put(on, action.name());
            }
        }
        if let Some((plane, action)) = crossing {
            out.number(keys::PLANE, plane.normal);
            out.number(keys::PLANE_OFFSET, plane.offset);
            out.put(keys::ON_CROSSING, action.name());
        }
    }

    /// Only the options that are not the defaults, which would stand in the way of another integrator.
    fn write_doubling(&self, out: &mut Writer) {
        let (Doubling { splitting, criterion, velocity_tolerance, floor }, usual) =
            (self.method.doubling, Doubling::default());
        if splitting != usual.splitting {
            out.put(keys::SPLITTING, splitting.name());
        }
        if criterion != usual.criterion {
            out.put(keys::CRITERION, criterion.name());
        }
        for (key, value) in
            [(keys::VELOCITY_TOLERANCE, velocity_tolerance), (keys::FLOOR, Some(floor).filter(|&it| it != usual.floor))]
        {
            value.into_iter().for_each(|value| out.number(key, value));
        }
    }

    fn write_output(&self, out: &mut Writer) {
        match self.output.cadence {
            Cadence::Frames(_) if self.output.automatic => {}
            Cadence::Frames(frames) => out.put(keys::FRAMES, frames),
            Cadence::Every(interval) => out.number(keys::EVERY, interval),
        }
        if !self.output.only.is_empty() {
            out.put(keys::ONLY, &self.output.only);
        }
        out.put(keys::FORMAT, self.output.format_name());
        out.put(keys::PICTURE, picture_name(self.output.picture));
        if !self.output.view.names.is_empty() {
            out.put(keys::VIEW, &self.output.view.names);
        }
        if let Some(limit) = self.verify {
            out.put(keys::VERIFY, true);
            limit.into_iter().for_each(|limit| out.number(keys::VERIFY_LIMIT, limit));
        }
        out.number(keys::CHECKPOINT_EVERY, self.output.checkpoint_every.as_secs_f64());
        // Written as a setting, a default would keep its spacing however far the run is taken.
        if let (Cadence::Frames(frames), true) = (self.output.cadence, self.output.automatic) {
            out.text += &format!("# {} = {frames}, by default\n", keys::FRAMES.name());
        }
    }
}

/// Takes out of resolved `settings` those that were only their method's defaults, and would stand in the way of
/// another.
pub(crate) fn forget_defaults(settings: &mut Section) {
    let measures = Measures::of(None);
    let Ok(method) = physics::method(settings, &measures, Default::default()) else { return };
    let limit = settings.read(keys::ENERGY_LIMIT, |entry| measures.number(entry, Dimension::NUMBER));
    let defaults = [
        (
            keys::TOLERANCE,
            method.stepping
                == Stepping::Adaptive { tolerance: physics::usual_tolerance(method.integrator), longest: None },
        ),
        (keys::ORDER, method.order == method.integrator.profile().orders[0]),
        (keys::ENERGY_LIMIT, limit == Ok(Some(physics::energy_limit(&method)))),
    ];
    defaults.into_iter().filter(|&(_, is_default)| is_default).for_each(|(key, _)| settings.remove(key));
}
