//! The settings of a simulation, and changing them between runs.

use pavane_core::units::Dimension;
use pavane_formats::InputError;

use super::{Readiness, Simulation};
use crate::scenario::{Entry, Origin, Typed, keys, path_of};
use crate::{Columns, Plan, Scenario, Setup, Value};

impl Simulation {
    /// Changes the setting with this [keyword](crate::Key::keyword). Setting `start` sets the clock.
    pub fn set(&mut self, keyword: &str, value: impl Into<Value>) -> Result<(), InputError> {
        self.configure(&[(keyword, Some(value.into()))])
    }

    /// Changes several settings at once, and removes those whose value is `None`. After a refusal none has changed.
    pub fn configure(&mut self, settings: &[(&str, Option<Value>)]) -> Result<(), InputError> {
        let mut scenario = self.scenario.clone();
        for (keyword, value) in settings {
            let path = path_of(keyword)?;
            let remedy = match path.split('.').next() {
                Some("units") => Some("load a saved copy with other --units, which converts it"),
                Some("body" | "group") => {
                    Some("change the bodies with add, add_many, add_file, add_model, update and remove")
                }
                _ => (path == keys::BARYCENTRIC.path).then_some(RECENTRE),
            };
            if let Some(remedy) = remedy {
                return Err(
                    InputError::new(format_args!("`{keyword}` applies only when a simulation is made")).remedy(remedy)
                );
            }
            scenario.put(keyword, value.as_ref())?;
        }
        let chooses_frames = settings.iter().any(|(keyword, _)| path_of(keyword).is_ok_and(is_about_frames));
        displace_older_frames(&mut scenario, &self.scenario, settings.iter().map(|(keyword, _)| *keyword));
        let draft = Plan::draft(&scenario, Setup::read(&scenario, true)?)?;
        let constant = draft.dynamics().gravitational_constant;
        Columns { masses: Some(self.bodies().masses()), ..Default::default() }.check(self.len(), constant)?;

        if scenario.settings.get(keys::START).is_some() && draft.start() != self.time() {
            let state = self.run.edit();
            (state.time, state.start) = (draft.start(), draft.start());
        }
        scenario.settings.remove(keys::START);
        self.keeps_frames = (self.keeps_frames || chooses_frames) && frames_entry(&scenario).is_some();
        (self.scenario, self.setup, self.readiness) = (scenario, draft.setup().clone(), Readiness::Changed);
        Ok(())
    }

    /// The keyword and the value of each setting that has been given. Any other has its default.
    pub fn settings(&self) -> Vec<(String, Value)> {
        fn value(entry: &Entry) -> Value {
            match &entry.value {
                Typed::Word(word) => word.into(),
                Typed::List(items) => Value::List(items.iter().map(value).collect()),
            }
        }
        let given = keys::KEYS.iter().filter_map(|key| Some((key.keyword()?, self.scenario.settings.get(key)?)));
        given.map(|(keyword, entry)| (keyword, value(entry))).collect()
    }
}

pub(super) const RECENTRE: &str = "call move_to_barycentre once the bodies are in place";

/// The settings and the backgrounds of `scenario` alone, no longer resting on its files or on their units.
pub(super) fn settled(scenario: &Scenario, setup: &Setup) -> Result<Scenario, InputError> {
    let mut settled = Scenario::new(scenario.name());
    settled.settings.origin = Origin::Call;
    settled.backgrounds = Scenario::parse(scenario.name(), &setup.surroundings.to_toml())?.backgrounds;
    for entry in &scenario.settings.entries {
        let dimension = match entry.key.value {
            "TIME" => Some(Dimension::TIME),
            "LENGTH" => Some(Dimension::LENGTH),
            _ => (entry.key == keys::G).then_some(Dimension::GRAVITATION),
        };
        settled.settings.insert(match dimension {
            Some(dimension) => {
                Entry::of_number(entry.key, setup.measures.number(entry, dimension)?, entry.origin.clone())
            }
            None => entry.clone(),
        });
    }
    for key in [keys::BARYCENTRIC, keys::VERSION] {
        settled.settings.remove(key);
    }
    setup.units().map_or(Ok(()), |units| settled.put("units", Some(&units.names().into())))?;
    Ok(settled)
}

pub(super) fn is_about_frames(path: &str) -> bool {
    [keys::FRAMES.path, keys::EVERY.path].contains(&path)
}

pub(super) fn frames_entry(scenario: &Scenario) -> Option<&Entry> {
    scenario.settings.entries.iter().find(|entry| is_about_frames(entry.key.path))
}

/// Lets `frames` among the new `keywords` displace an `every` from `before`, and the other way round.
pub(super) fn displace_older_frames<'a>(
    scenario: &mut Scenario,
    before: &Scenario,
    mut keywords: impl Iterator<Item = &'a str>,
) {
    let both = [keys::FRAMES, keys::EVERY].iter().all(|key| scenario.settings.get(key).is_some());
    if let Some(older) = frames_entry(before).filter(|_| both)
        && !keywords.any(|keyword| path_of(keyword).is_ok_and(|path| path == older.key.path))
    {
        scenario.settings.remove(older.key);
    }
}
