//! Adding, changing and removing bodies between runs. A change that is refused changes nothing.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use pavane_core::{Bodies, Body, BodyId};
use pavane_formats::InputError;

use super::{BodySpec, Readiness, Simulation};
use crate::plan::{self, orbits};
use crate::scenario::{Entry, Section, keys};
use crate::{Columns, Group, Scenario, Setup, Value, Which, memory, which};

/// The memory that one body takes in the columns.
const BYTES_OF_A_BODY: usize = 73;

impl Simulation {
    pub(super) fn edit(&mut self) -> &mut Bodies {
        self.readiness = Readiness::Changed;
        &mut self.run.edit().bodies
    }

    /// Adds a body, and returns its id.
    pub fn add(&mut self, body: impl Into<BodySpec>) -> Result<BodyId, InputError> {
        let body = self.described(&body.into(), None)?;
        Ok(self.push(body))
    }

    fn push(&mut self, body: Body) -> BodyId {
        let name = Some(body.name.clone()).filter(|name| !name.is_empty());
        let id = self.edit().push(body);
        self.names.extend(name.map(|name| (name, id)));
        id
    }

    /// Changes what `changes` gives of a body, and keeps the rest.
    pub fn update(&mut self, body: impl Into<Which>, changes: impl Into<BodySpec>) -> Result<(), InputError> {
        let index = self.index(body)?;
        let body = self.described(&changes.into(), Some(index))?;
        self.replace(index, body);
        Ok(())
    }

    fn replace(&mut self, index: usize, body: Body) {
        let (id, before) = (self.bodies().ids()[index], self.bodies().get(index));
        self.names.remove(&(before.name.clone(), id));
        self.names.extend((!body.name.is_empty()).then(|| (body.name.clone(), id)));
        // A name plays no part in the motion.
        let moves_alike = Body { name: body.name.clone(), ..before } == body;
        if moves_alike { &mut self.run.state.bodies } else { self.edit() }.replace(index, body);
    }

    /// The body that `spec` describes: a new one, or the one at `index` changed.
    fn described(&self, spec: &BodySpec, index: Option<usize>) -> Result<Body, InputError> {
        let (section, bodies) = (Section::of_body(&spec.keys)?, self.bodies());
        let name = section.read(keys::NAME, Entry::text)?.filter(|name| !name.is_empty());
        if let Some(name) = name.filter(|&name| index.is_none_or(|index| bodies.name(index) != name)) {
            self.check_unused(name)?;
        }
        let label = || name.map(str::to_owned).or(index.map(|index| bodies.label(index)));
        let about = |error: InputError| label().into_iter().fold(error, InputError::about);
        let body =
            plan::describe(&section, &self.setup.measures, index.map(|index| bodies.get(index))).map_err(about)?;
        let body = self.launched(body, index, &section, &spec.around).map_err(about)?;
        let label = || label().unwrap_or_else(|| "this body".to_owned());
        plan::check_numbers(body.mass, [body.position, body.velocity], self.gravitational_constant(), label)?;
        Ok(body)
    }

    /// `body` on its orbit, if it is given one.
    fn launched(
        &self,
        body: Body,
        index: Option<usize>,
        section: &Section,
        around: &[Which],
    ) -> Result<Body, InputError> {
        let (surroundings, measures) = (&self.setup.surroundings, &self.setup.measures);
        let alone = match (around, section.get(keys::AROUND)) {
            ([Which::Name(name)], None) => Some(name.as_str()),
            ([], Some(entry)) => entry.text().ok(),
            _ => None,
        };
        if let Some(centre) = alone.and_then(|name| surroundings.centre_of(name)) {
            return surroundings.launch(body, section, centre, measures, self.gravitational_constant());
        }
        let mut members = self.indices(around)?;
        for item in section.get(keys::AROUND).map(Entry::items).unwrap_or_default() {
            members.push(self.index(item.text()?)?);
        }
        match (members.is_empty(), orbits::orbit_entry(section)) {
            (true, None) => return Ok(body),
            (true, Some(_)) => {
                return Err(
                    InputError::new("the orbit does not say what it is around").remedy("name a body as `around`")
                );
            }
            (false, _) => {}
        }
        let members = which::centre_for(self.bodies(), index.unwrap_or(self.len()), members)?;
        orbits::launch(body, section, self.bodies(), &members, measures, self.gravitational_constant())
    }

    fn check_unused(&self, name: &str) -> Result<(), InputError> {
        let refusal = || InputError::new(format_args!("two bodies are called `{name}`")).remedy("rename one");
        self.called(name).next().map_or(Ok(()), |_| Err(refusal()))
    }

    /// Adds a body for each row of `columns`, and returns their indices. They need masses and positions; with no
    /// velocities they are at rest.
    ///
    /// ```
    /// use pavane::{Columns, Simulation};
    ///
    /// let ring: Vec<_> = (0..100).map(|n| f64::from(n).sin_cos()).map(|(sin, cos)| [cos, sin, 0.0]).collect();
    /// let velocities: Vec<_> = ring.iter().map(|&[x, y, _]| [-y, x, 0.0]).collect();
    /// let mut sim = Simulation::load("figure-eight")?;
    /// let added = sim.add_many(Columns::new(&[0.0; 100], &ring, &velocities))?;
    /// assert_eq!(added, 3..103);
    /// # Ok::<(), pavane::InputError>(())
    /// ```
    pub fn add_many(&mut self, columns: Columns) -> Result<Range<usize>, InputError> {
        self.add_group(None, None, columns)
    }

    /// The same, as a `group` that `only` can name, or with `names` for the bodies.
    pub fn add_group(
        &mut self,
        group: Option<&str>,
        names: Option<&[String]>,
        columns: Columns,
    ) -> Result<Range<usize>, InputError> {
        let (Some(masses), Some(positions)) = (columns.masses, columns.positions) else {
            return Err(InputError::new("new bodies need `masses` and `positions`").remedy("give both"));
        };
        let count = positions.len();
        columns.check(count, self.gravitational_constant())?;
        names.map_or(Ok(()), |names| self.check_new_names(names, count))?;
        group.map_or(Ok(()), |name| self.check_new_group(name))?;
        memory::check_room("the bodies", (count * BYTES_OF_A_BODY) as f64)?;

        let at_rest = vec![[0.0; 3]; if columns.velocities.is_none() { count } else { 0 }];
        let members = self.len()..self.len() + count;
        if count > 0 {
            self.edit().append(masses, columns.radii, positions, columns.velocities.unwrap_or(&at_rest));
            self.groups.extend(group.map(|name| Group::new(name.to_owned(), members.clone())));
        }
        for (index, name) in members.clone().zip(names.unwrap_or_default()) {
            self.replace(index, Body { name: name.clone(), ..self.bodies().get(index) });
        }
        Ok(members)
    }

    pub(super) fn check_new_group(&self, name: &str) -> Result<(), InputError> {
        let refusal =
            || InputError::new(format_args!("two groups are called `{name}`")).remedy("give this `group` another name");
        self.groups.iter().find(|group| group.name == name).map_or(Ok(()), |_| Err(refusal()))
    }

    fn check_new_names(&self, names: &[String], count: usize) -> Result<(), InputError> {
        if names.len() != count {
            let cause = format_args!("`names` has {} rows, but there are {count} bodies", names.len());
            return Err(InputError::new(cause).remedy("give one row for each body"));
        }
        let mut seen = HashSet::new();
        names.iter().filter(|name| !name.is_empty()).try_for_each(|name| match seen.insert(name) {
            true => self.check_unused(name),
            false => Err(InputError::new(format_args!("`names` holds `{name}` twice")).remedy("rename one")),
        })
    }

    /// Adds the bodies of a table as a group, and returns their indices. The `keys` are those of a scenario's
    /// `[[group]]`, such as `columns`.
    pub fn add_file(&mut self, file: impl AsRef<Path>, keys: &[(&str, Value)]) -> Result<Range<usize>, InputError> {
        self.add_table(&Setup::new(&self.scenario_of_file(file.as_ref(), keys)?)?)
    }

    /// The first half of [`add_file`](Self::add_file), for a caller that would read the file elsewhere: its settings
    /// with that table alone, whose [`Setup`] goes to [`add_table`](Self::add_table).
    pub fn scenario_of_file(&self, file: &Path, keys: &[(&str, Value)]) -> Result<Scenario, InputError> {
        let scenario = self.scenario.clone().with("add", crate::scenario::unicode(file)?)?;
        keys.iter().try_fold(scenario, |scenario, (key, value)| scenario.with(&format!("group.{key}"), value.clone()))
    }

    /// Adds the bodies and the groups of `setup`, which must be in its units.
    pub fn add_table(&mut self, setup: &Setup) -> Result<Range<usize>, InputError> {
        if setup.units() != self.units() {
            let cause = "this table and the simulation are not in the same units";
            return Err(InputError::new(cause).remedy("give the simulation --units in place of G"));
        }
        setup.groups().iter().try_for_each(|group| self.check_new_group(&group.name))?;
        let first = self.len();
        for body in setup.bodies().iter() {
            self.push(body);
        }
        let shifted = |group: &Group| group.moved_to(first + group.members.start..first + group.members.end);
        self.groups.extend(setup.groups().iter().map(shifted));
        self.warnings.extend_from_slice(setup.notes());
        Ok(first..self.len())
    }

    /// Gives every body the values of those `columns` that are given.
    pub fn overwrite(&mut self, columns: Columns) -> Result<(), InputError> {
        columns.check(self.len(), self.gravitational_constant())?;
        let mut moving = columns.velocities.unwrap_or_default().iter().zip(self.bodies().pinned());
        if let Some(index) = moving.position(|(velocity, &pinned)| pinned && *velocity != [0.0; 3]) {
            let cause = format_args!("{} is pinned, so it cannot move", self.bodies().label(index));
            return Err(InputError::new(cause).remedy("give it no velocity, or unpin it"));
        }
        fn copy<T: Copy>(column: &mut [T], values: Option<&[T]>) {
            values.into_iter().for_each(|values| column.copy_from_slice(values));
        }
        let bodies = self.edit();
        copy(bodies.sizes_mut().0, columns.masses);
        copy(bodies.sizes_mut().1, columns.radii);
        copy(bodies.motion_mut().0, columns.positions);
        copy(bodies.motion_mut().1, columns.velocities);
        Ok(())
    }

    /// Takes out these bodies. The others keep their ids and their order.
    pub fn remove<W: Into<Which>>(&mut self, bodies: impl IntoIterator<Item = W>) -> Result<(), InputError> {
        let mut gone = bodies.into_iter().map(|body| self.index(body)).collect::<Result<Vec<_>, _>>()?;
        gone.sort_unstable();
        gone.dedup();
        for &index in &gone {
            self.names.remove(&(self.bodies().name(index).to_owned(), self.bodies().ids()[index]));
        }
        let moved = |index: usize| index - gone.partition_point(|&gone| gone < index);
        for group in &mut self.groups {
            group.members = moved(group.members.start)..moved(group.members.end);
        }
        self.groups.retain(|group| !group.members.is_empty());
        if !gone.is_empty() {
            self.edit().remove(&gone);
        }
        Ok(())
    }

    /// Shifts every body so that the centre of mass rests at the origin.
    pub fn move_to_barycentre(&mut self) -> Result<(), InputError> {
        let mut shifted = self.bodies().clone();
        let centre = plan::centre(&mut shifted).map_err(|error| error.remedy("unpin it first"))?;
        plan::recentre(&mut self.groups, centre);
        *self.edit() = shifted;
        Ok(())
    }
}
