//! The starting bodies of a scenario, in the units of the run.

use std::path::PathBuf;

use pavane_core::forces::Background;
use pavane_core::units::Units;
use pavane_core::{Bodies, BodyId, analysis};
use pavane_formats::table::Table;
use pavane_formats::{InputError, Place};

use super::backgrounds::Surroundings;
use super::blueprint::{Blueprint, Scene};
use super::bodies;
pub(super) use super::group::Group;
use super::group::recentre;
use super::measures::Measures;
use super::orbits::{self, Orbit};
use super::recipe::{self, Recipe};
use super::swarm::Swarm;
use super::tables::{extend_under_own_ids, give_radius, read_table};
use crate::RunFolder;
use crate::scenario::{self, Entry, Past, Scenario, Section, keys};

/// More bodies than this are stored as a table, not listed in a scenario.
const MOST_LISTED: usize = 1000;

/// What a `[[group]]` has to give.
enum Supply<'a> {
    Table(&'a Section, PathBuf, Table),
    Model(Recipe<'a>),
}

impl<'a> Supply<'a> {
    fn recipe(&self) -> Option<&Recipe<'a>> {
        if let Self::Model(recipe) = self { Some(recipe) } else { None }
    }
}

/// The half of a [`Plan`](crate::Plan) that says what there is: units and bodies, without how to move them.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(crate) measures: Measures,
    gravitational_constant: f64,
    bodies: Bodies,
    groups: Vec<Group>,
    pub(crate) surroundings: Surroundings,
    /// Every file that was read.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) notes: Vec<String>,
}

impl Setup {
    /// Reads the units and the bodies of `scenario`.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let setup = Self::read(scenario, false)?;
        Ok(if scenario.past.is_some() {
            Self { groups: with_others(&setup.groups, &setup.bodies), ..setup }
        } else {
            setup
        })
    }

    /// The same, where the bodies may be yet to come.
    pub(crate) fn read(scenario: &Scenario, may_be_empty: bool) -> Result<Self, InputError> {
        let mut measures = Measures::new(scenario)?;
        let saved = if let Some(Past::Saved(saved)) = &scenario.past { Some(saved) } else { None };
        let supplies = supplies(scenario, &mut measures)?;
        let (mut bodies, mut groups) = match saved {
            Some(saved) => (
                bodies::converted(saved.run.bodies.clone(), &measures),
                saved.groups().into_iter().map(|group| group.converted(&measures)).collect(),
            ),
            None => (bodies::listed(&scenario.bodies, &measures)?, Vec::new()),
        };
        let mut notes = scenario.notes.clone();
        let (mut recipes, mut to_draw) = (Vec::new(), Vec::new());
        for supply in supplies {
            let (section, file, table) = match supply {
                Supply::Table(section, file, table) => (section, file, table),
                Supply::Model(recipe) => {
                    bodies::grow(&mut bodies, recipe.count).map_err(|error| recipe.too_many(error))?;
                    to_draw.push(bodies.len() - recipe.count..bodies.len());
                    recipes.push(recipe);
                    continue;
                }
            };
            let name =
                section.read(keys::GROUP_NAME, Entry::text)?.map_or_else(|| scenario::stem(&file), str::to_owned);
            let members = bodies.len()..bodies.len() + table.bodies.len();
            if let Some(entry) = section.get(keys::KEEP_IDS)
                && entry.switch()?
            {
                extend_under_own_ids(&mut bodies, &table, &file).map_err(|error| error.at(entry.origin.place()))?
            } else if bodies.is_empty() && saved.is_none() {
                bodies = table.bodies
            } else {
                bodies.extend(table.bodies.iter())
            }
            notes.extend(table.notes);
            let group = Group { source: Some((file, table.lines)), ..Group::new(name, members) };
            groups.push(group.described(section, &measures)?);
        }
        if bodies.is_empty() && !may_be_empty {
            let error = scenario.settings.origin.refuse("there are no bodies");
            return Err(error.remedy("add a [[body]] with a mass, or a table with --add; `pavane examples` shows how"));
        }
        let lender = groups.first().and_then(Group::file).filter(|_| scenario.settings.get(keys::UNITS).is_none());
        let gravitational_constant = measures
            .gravitational_constant(scenario)
            .map_err(|error| error.at(lender.map(|file| Place::file(file))))?;
        if scenario.settings.get(keys::G).is_none() {
            let stored = groups
                .iter()
                .filter_map(|group| RunFolder::open(group.file()?.parent()?.join(".")).ok()?.summary().ok());
            notes.extend(stored.filter_map(|run| {
                let [length, time, mass] = run.units.as_ref()?;
                unrecorded_constant(&Units::parse(length, time, mass).ok()?, run.gravitational_constant)
            }));
        }
        let surroundings = Surroundings::read(&scenario.backgrounds, &measures)?;
        orbits::place(&mut bodies, &scenario.bodies, &surroundings, &measures, gravitational_constant)?;
        if !recipes.is_empty() {
            let settings = &scenario.settings;
            let scene = Scene {
                settings,
                measures: &measures,
                gravitational_constant,
                bodies: &bodies,
                groups: &groups,
                surroundings: &surroundings,
            };
            let blueprint = Blueprint::new(&recipes, &to_draw, &scene)?;
            blueprint.draw(&mut bodies);
            notes.extend(blueprint.notes);
            groups.extend(blueprint.groups);
            groups.sort_by_key(|group| group.members.start);
        }
        let inputs = scenario.path.iter().chain(groups.iter().filter_map(Group::file)).cloned().collect();
        if let Some(Past::Folder(folder)) = &scenario.past {
            regroup(&mut groups, folder, &measures)?;
        }
        if let Some(entry) = scenario.settings.get(keys::BARYCENTRIC)
            && entry.switch()?
        {
            let refuse = |error: InputError| error.at(entry.origin.place()).remedy(keys::BARYCENTRIC.removal());
            if !surroundings.backgrounds.is_empty() {
                return Err(refuse(InputError::new("the centre of mass cannot stay at rest in a background")));
            }
            recentre(&mut groups, bodies::centre(&mut bodies).map_err(refuse)?);
        }

        bodies.lighten();
        let setup = Self { measures, gravitational_constant, bodies, groups, surroundings, inputs, notes };
        for index in 0..setup.bodies.len() {
            let bodies = &setup.bodies;
            let motion = [bodies.positions()[index], bodies.velocities()[index]];
            bodies::check_numbers(bodies.masses()[index], motion, gravitational_constant, || bodies.label(index))
                .map_err(|error| error.at(setup.place(scenario, index)))?;
        }
        Ok(setup)
    }

    /// The units of the run, if it has any.
    pub fn units(&self) -> Option<&Units> {
        self.measures.units.as_ref()
    }

    /// G.
    pub fn gravitational_constant(&self) -> f64 {
        self.gravitational_constant
    }

    /// The bodies at the start: those listed in the scenario, then each group's.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// The groups.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// What is left of them among `bodies`, a later state.
    pub(crate) fn groups_among(&self, bodies: &Bodies) -> Vec<Group> {
        let groups =
            self.groups.iter().map(|group| group.moved_to(bodies.members_of(&self.bodies.ids_of(&group.members))));
        groups.filter(|group| !group.members.is_empty()).collect()
    }

    /// The fixed potentials, with their names.
    pub fn backgrounds(&self) -> impl Iterator<Item = (&str, &Background)> {
        self.surroundings.iter()
    }

    /// What the user should know of how the input was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What the user should know if these bodies are written as a table.
    pub fn table_note(&self) -> Option<String> {
        unrecorded_constant(self.units()?, self.gravitational_constant)
    }

    /// The orbit of the body at `index` about the one that holds it most firmly, unless it is the heaviest or falls
    /// straight.
    pub fn orbit(&self, index: usize) -> Option<Orbit> {
        Orbit::of(&self.bodies, index, &[analysis::host(&self.bodies, index)?], self.gravitational_constant)
    }

    /// Where the body at `index` was typed.
    pub(super) fn place(&self, scenario: &Scenario, index: usize) -> Option<Place> {
        match self.groups.iter().find(|group| group.members.contains(&index)) {
            Some(Group { source: None, swarm: Some(swarm), .. }) => {
                let is_its = |it: &&Section| Swarm::read(it, &self.measures).is_ok_and(|it| it.as_ref() == Some(swarm));
                scenario.groups.iter().find(is_its)?.origin.place()
            }
            Some(Group { source, members, .. }) => source.as_ref().map(|(file, lines)| {
                lines.get(index - members.start).map_or(Place::file(file), |&line| Place::line(file.display(), line))
            }),
            None => scenario.bodies.get(index)?.origin.place(),
        }
    }

    /// Parts with the bodies, the groups and the notes, and keeps what later ones are read by.
    pub(crate) fn hand_over(&mut self) -> (Bodies, Vec<Group>, Vec<String>) {
        self.measures = Measures::of(self.measures.units.take());
        let groups = std::mem::take(&mut self.groups).into_iter().map(|group| Group { source: None, ..group });
        (std::mem::take(&mut self.bodies), groups.collect(), std::mem::take(&mut self.notes))
    }

    pub(super) fn forget_bodies(&mut self) {
        self.bodies = Bodies::default();
    }

    /// The same units with other `bodies`, some of which belong to `groups`.
    pub(crate) fn holding(&self, bodies: Bodies, groups: &[Group]) -> Self {
        Self { groups: with_others(groups, &bodies), bodies, ..self.clone() }
    }
}

/// Reads each group's table or recipe. A table may lend its units to `measures`.
fn supplies<'a>(scenario: &'a Scenario, measures: &mut Measures) -> Result<Vec<Supply<'a>>, InputError> {
    let is_saved = matches!(scenario.past, Some(Past::Saved(_)));
    let has_others = is_saved || !scenario.bodies.is_empty() || !scenario.backgrounds.is_empty();
    let mut supplies: Vec<Supply> = Vec::new();
    for section in &scenario.groups {
        let is_named = |name: &str| {
            scenario.groups.iter().filter_map(|it| it.get(keys::GROUP_NAME)).any(|entry| entry.text() == Ok(name))
        };
        let is_taken =
            |name: &str| is_named(name) || supplies.iter().filter_map(Supply::recipe).any(|it| it.name == name);
        if let Some(recipe) = Recipe::read(section, measures, is_taken)? {
            supplies.push(Supply::Model(recipe));
            continue;
        }
        let (file, mut table) = read_table(section, measures)?;
        if let Some(units) = &table.units {
            // A table lends its units to the run only if no bare number could be taken for one of them unawares.
            if has_others || !supplies.is_empty() {
                let error =
                    InputError::new(format_args!("this table is in {units}, but the other bodies have no units"));
                return Err(error
                    .at(Place::file(&file))
                    .remedy("say what theirs are in place of G, as in --units au,yr,Msun"));
            }
            measures.units = Some(units.clone());
        }
        give_radius(&mut table, section, measures)?;
        supplies.push(Supply::Table(section, file, table));
    }
    recipe::check_room(supplies.iter().filter_map(Supply::recipe))?;
    Ok(supplies)
}

/// Divides the first of `groups`, which is the last state of the run in `folder`, as that run's bodies were divided, if
/// their softening depends on it.
fn regroup(groups: &mut Vec<Group>, folder: &RunFolder, measures: &Measures) -> Result<(), InputError> {
    let original = folder.scenario()?;
    if !original.has_lasting_groups() || groups.first().is_none_or(|all| all.softening.is_some()) {
        return Ok(());
    }
    let before = Setup::new(&original)?;
    // The table numbers its bodies afresh, so if some are gone only the checkpoint tells which.
    let count = groups[0].members.len();
    let stored = if before.bodies.len() == count { None } else { folder.last_state()?.map(|(state, _)| state.bodies) };
    let last = stored.as_ref().unwrap_or(&before.bodies);
    if last.len() != count {
        let error = InputError::new("the last state of this run no longer has the bodies of its groups");
        return Err(error
            .at(Place::file(folder.path()))
            .remedy("give them one softening with --set group.softening=LENGTH"));
    }
    groups.splice(..1, before.groups_among(last).into_iter().map(|group| group.converted(measures)));
    Ok(())
}

/// `groups`, and one for each stretch of `bodies` that lies in none. A stored scenario can list only a few bodies,
/// before the first group and with no gap in their ids, so the rest must be in tables.
fn with_others(groups: &[Group], bodies: &Bodies) -> Vec<Group> {
    let can_be_listed = |count: usize| count <= MOST_LISTED && bodies.ids()[count - 1] == BodyId(count as u64 - 1);
    let (mut all, mut next, count) = (Vec::new(), 0, bodies.len());
    for group in groups.iter().cloned().chain([Group::new(String::new(), count..count)]) {
        if group.members.start > next && !(next == 0 && can_be_listed(group.members.start)) {
            all.push(Group::new(String::new(), next..group.members.start));
        }
        next = group.members.end;
        all.extend(Some(group).filter(|group| !group.members.is_empty()));
    }
    all
}

/// A table's headings give its units, and so G, which is wrong if its bodies had another.
fn unrecorded_constant(units: &Units, constant: f64) -> Option<String> {
    (constant != units.gravitational_constant())
        .then(|| format!("these bodies had G = {constant:e} in {units}, which a table cannot hold: give --G to use it"))
}
