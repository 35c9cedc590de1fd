//! The events that a scenario asks for.

use pavane_core::events::{Action, Plane, Rules};
use pavane_core::units::Dimension;
use pavane_core::vector;
use pavane_formats::InputError;

use super::setup::Setup;
use crate::scenario::{Key, Section, keys};

/// Refuses `key` if what it is `for` is not so.
fn check_use(settings: &Section, key: &Key, is_used: bool, is_for: &str) -> Result<(), InputError> {
    let Some(entry) = settings.get(key).filter(|_| !is_used) else { return Ok(()) };
    Err(entry
        .refuse(format_args!("`{}` is for {is_for}", key.name()))
        .remedy(format_args!("give that, or {}", key.removal())))
}

/// The outcome of a contact, whether or not any body has a radius.
fn contact(settings: &Section) -> Result<Option<Action>, InputError> {
    let outcomes: Vec<_> = Action::ALL.iter().copied().map(Some).chain([None]).collect();
    let outcome = settings.read(keys::COLLISIONS, |entry| entry.choice(&outcomes, outcome_name))?;
    Ok(outcome.unwrap_or(Some(Action::Merge)))
}

pub(super) fn outcome_name(outcome: Option<Action>) -> &'static str {
    outcome.map_or("ignore", Action::name)
}

pub(super) fn rules(settings: &Section, setup: &Setup) -> Result<Rules, InputError> {
    let (measures, contact) = (&setup.measures, contact(settings)?);
    check_use(settings, keys::RESTITUTION, contact == Some(Action::Bounce), "--collisions bounce")?;
    let restitution = settings.read(keys::RESTITUTION, |entry| {
        let share = measures.number(entry, Dimension::NUMBER)?;
        (0.0..=1.0).contains(&share).then_some(share).ok_or_else(|| entry.mismatch("between 0 and 1"))
    })?;

    let distance = |key| settings.read(key, |entry| measures.positive(entry, Dimension::LENGTH));
    let (approach, escape) = (distance(keys::APPROACHES)?, distance(keys::ESCAPE)?);
    let normal = settings.read(keys::PLANE, |entry| {
        let normal = measures.vector(entry, Dimension::NUMBER)?;
        vector::square(normal)
            .is_normal()
            .then_some(normal)
            .ok_or_else(|| entry.mismatch("a direction, such as [0, 0, 1]"))
    })?;
    check_use(settings, keys::PLANE_OFFSET, normal.is_some(), "`events.plane`")?;
    let offset = settings.read(keys::PLANE_OFFSET, |entry| measures.number(entry, Dimension::LENGTH))?.unwrap_or(0.0);

    let action = |key, event: &Key, usual| {
        check_use(settings, key, settings.get(event).is_some(), &format!("`{}`", event.path))?;
        Ok::<_, InputError>(
            settings.read(key, |entry| entry.choice(Action::AT_A_DISTANCE, Action::name))?.unwrap_or(usual),
        )
    };
    let rules = Rules {
        contact,
        restitution,
        approach: approach.zip(Some(action(keys::ON_APPROACH, keys::APPROACHES, Action::Log)?)),
        escape: escape.zip(Some(action(keys::ON_ESCAPE, keys::ESCAPE, Action::Remove)?)),
        crossing: normal.map(|normal| Plane { normal, offset }).zip(Some(action(
            keys::ON_CROSSING,
            keys::PLANE,
            Action::Log,
        )?)),
    };
    Ok(rules.suiting(setup.bodies()))
}

/// A warning if collisions were asked for, and cannot happen.
pub(super) fn idle_warning(settings: &Section, rules: &Rules) -> Option<String> {
    let is_asked = settings.get(keys::COLLISIONS).is_some() && contact(settings).is_ok_and(|outcome| outcome.is_some());
    (is_asked && rules.contact.is_none()).then(|| "no body has a radius, so none can collide".to_owned())
}
