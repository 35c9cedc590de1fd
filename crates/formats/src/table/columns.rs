//! The columns of a table taken together: which is which, and whether they describe bodies beyond doubt.

use pavane_core::text;
use pavane_core::units::Dimension;

use super::cells::{Source, clipped};
use super::headings::{Column, Field, Role, any_unit};
use crate::InputError;

/// The remedy for headings that are missing or cannot be changed.
pub const NAME_THE_COLUMNS: &str = "or name the columns in order, as in --columns mass,x,y,z,vx,vy,vz";

const RENAME_OR_SKIP: &str = "rename it, or head it `skip` to ignore it";

/// Headings of orbital elements, as keys.
const ELEMENTS: &str = "a e i q sma semimajoraxis ecc eccentricity inc incl inclination node om omega raan ω \
    periapsis perihelion trueanomaly meananomaly ma";

/// Headings of numbers that are surely no velocity, as keys.
const NOT_VELOCITIES: &str = "age albedo charge class color colour density diameter eps group kind luminosity \
    magnitude metallicity phi pot potential size softening species temperature type";

fn is_among(key: &str, keys: &str) -> bool {
    keys.split(' ').any(|listed| listed == key)
}

/// The columns, from left to right.
#[derive(Clone)]
pub struct Columns<'a>(pub Vec<Column<'a>>);

impl<'a> Columns<'a> {
    pub fn new(headings: impl Iterator<Item = &'a str>) -> Self {
        let mut columns = Self(headings.map(Column::new).collect());
        columns.adopt(["rx", "ry", "rz"], Field::POSITION);
        columns.adopt(["qx", "qy", "qz"], Field::POSITION);
        columns.adopt(["u", "v", "w"], Field::VELOCITY);
        // Beside velocities these are positions; beside positions they would be momenta.
        if columns.has(Field::Vx) {
            columns.adopt(["px", "py", "pz"], Field::POSITION);
        }
        columns.keep_one(Field::Name);
        columns.keep_one(Field::Id);
        // pandas and R leave the heading of their row labels blank.
        if !columns.has(Field::Id) && columns.0.first().is_some_and(|first| first.role == Role::Blank) {
            columns.0[0].role = Role::Known(Field::Id);
        }
        columns
    }

    /// Gives `fields` to headings that mean them only together, and only where nothing else does.
    fn adopt(&mut self, keys: [&str; 3], fields: [Field; 3]) {
        let is_present = |key: &&str| self.0.iter().any(|column| column.key == *key);
        if keys[..2].iter().all(is_present) && !fields.iter().any(|&field| self.has(field)) {
            for column in &mut self.0 {
                if let Some(axis) = keys.iter().position(|key| column.key == *key) {
                    column.role = Role::Known(fields[axis]);
                }
            }
        }
    }

    /// Of `name` and `label`, say, keeps the one that comes first among the field's aliases.
    fn keep_one(&mut self, field: Field) {
        let rank = |column: &Column| field.aliases().iter().position(|alias| *alias == column.key).unwrap_or(1);
        let mut rivals: Vec<_> = self.0.iter_mut().filter(|column| column.field() == Some(field)).collect();
        rivals.sort_by_key(|column| rank(column));
        rivals.into_iter().skip(1).for_each(|column| column.role = Role::Unknown(None));
    }

    pub fn index_of(&self, field: Field) -> Option<usize> {
        self.0.iter().position(|column| column.field() == Some(field))
    }

    pub fn has(&self, field: Field) -> bool {
        self.index_of(field).is_some()
    }

    /// How many cells a row needs.
    pub fn least_width(&self) -> usize {
        self.0.iter().rposition(|column| !matches!(column.role, Role::Blank | Role::Remark)).map_or(0, |last| last + 1)
    }

    /// How many different headings are known, counting those that are known in order to be refused.
    pub fn recognised(&self) -> usize {
        let is_headed = |field| self.index_of(field).is_some_and(|index| !self.0[index].key.is_empty());
        Field::all().filter(|&field| is_headed(field)).count() + self.elements().count()
    }

    fn elements(&self) -> impl Iterator<Item = &Column<'a>> {
        self.0.iter().filter(|column| is_among(&column.key, ELEMENTS))
    }

    /// Refuses a heading that the user gave as an option, and so meant to be known, if it is not.
    pub fn check_given(&self, source: Source) -> Result<(), InputError> {
        let Some(column) = self.0.iter().find(|column| column.is_unknown() || column.heading.is_empty()) else {
            return Ok(());
        };
        let names = || Field::all().map(Field::name);
        let remedy = match text::nearest(&column.key, names()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use {}", text::list(names().chain(["skip"]), "or")),
        };
        let cause = format!("`{}` is not a known column", clipped(column.heading));
        Err(source.refuse(column.heading, cause).remedy(remedy))
    }

    /// Refuses columns that do not describe bodies, or might describe other bodies than were meant, and returns
    /// notes on the rest. `is_numeric` tells which columns hold numbers.
    pub fn check(&self, source: Source, has_common_mass: bool, is_numeric: &[bool]) -> Result<Vec<String>, InputError> {
        let refuse = |column: &Column, cause: &str| source.refuse(column.heading, cause);
        if let (false, Some(second)) = (self.has(Field::X), self.elements().nth(1)) {
            return Err(refuse(second, "the table holds orbital elements, where positions and velocities are needed")
                .remedy("write a scenario, and give each body `orbit = { around = \"Sun\", a = 1, e = 0.1 }`"));
        }
        for (index, column) in self.0.iter().enumerate() {
            if let Some(field) = column.field().filter(|&field| self.index_of(field) != Some(index)) {
                return Err(refuse(column, &format!("the table has two columns for {}", field.name()))
                    .remedy("remove one, or head it `skip` to ignore it"));
            }
        }
        let unknown = self.0.iter().enumerate().filter(|(_, column)| column.is_unknown());
        for (index, column) in unknown {
            let heading = clipped(column.heading);
            if let Some(field) = self.probably_meant(column, is_numeric[index]) {
                return Err(refuse(column, &format!("`{heading}` is not a known column"))
                    .remedy(format!("did you mean `{}`?", field.name()))
                    .remedy(RENAME_OR_SKIP));
            }
        }
        self.check_needed(source, has_common_mass)?;

        let mut strays =
            self.0.iter().enumerate().filter(|&(index, column)| may_be_motion(column) && is_numeric[index]);
        let missing = self.missing_motion();
        if let (Some((_, stray)), Some(field)) = (strays.next(), missing.first()) {
            let cause = format!("there is no {} column, and `{}` could be it", field.name(), clipped(stray.heading));
            return Err(refuse(stray, &cause).remedy(RENAME_OR_SKIP));
        }
        Ok(self.notes(source, &missing))
    }

    fn check_needed(&self, source: Source, has_common_mass: bool) -> Result<(), InputError> {
        let lacks = |field: Field| {
            let first = self.0.iter().map(|column| column.heading).find(|heading| !heading.is_empty());
            source.refuse(first.unwrap_or_default(), format!("the table has no {} column", field.name()))
        };
        if let Some(field) = [Field::X, Field::Y].into_iter().find(|&field| !self.has(field)) {
            return Err(lacks(field)
                .remedy("head the positions x, y and, unless they lie in a plane, z")
                .remedy(NAME_THE_COLUMNS));
        }
        match (self.index_of(Field::Mass), has_common_mass) {
            (None, false) => {
                Err(lacks(Field::Mass).remedy("add one, or give every body the same mass with group.mass"))
            }
            (Some(index), true) => Err(source
                .refuse(self.0[index].heading, "the table has a mass column, and group.mass is set too")
                .remedy("remove one of them")),
            _ => Ok(()),
        }
    }

    /// The absent field that an unknown column is probably a slip for.
    fn probably_meant(&self, column: &Column, is_numeric: bool) -> Option<Field> {
        let key = column.key.as_str();
        let is_near = |word: &str| key.starts_with(&word[..1]) && text::nearest(key, [word]).is_some();
        let resembles = |field: Field| match field {
            Field::Name | Field::Id | Field::Time => false,
            Field::Pinned => is_near("pinned"),
            _ if !is_numeric => false,
            _ if column.role == Role::Unknown(Some(field)) => true,
            Field::Mass => is_near("mass") || key == "weight",
            // `r` may as well be the distance from the origin, so it is asked about and not assumed.
            Field::Radius => is_near("radius") || key == "r",
            _ => {
                let (v, axis) = field.name().split_at(field.name().len() - 1);
                let word = if v.is_empty() { "position" } else { "velocity" };
                // `zz` and `zv` are slips, but `pz` is a momentum and `az` an acceleration.
                let is_slip = key.len() <= 3 && key.contains('v') != v.is_empty() && !key.starts_with(['p', 'a']);
                is_slip && key.contains(axis) || key.ends_with(axis) && is_near(&format!("{word}{axis}"))
            }
        };
        Field::all().filter(|&field| !self.has(field)).find(|&field| resembles(field))
    }

    /// The components that are taken as zero although the others suggest that there should be a column.
    fn missing_motion(&self) -> Vec<Field> {
        let is_planar = !self.has(Field::Z) && !self.has(Field::Vz);
        let expected = [Field::Vx, Field::Vy, Field::Vz, Field::Z].into_iter().take(if is_planar { 2 } else { 4 });
        expected.filter(|&field| !self.has(field)).collect()
    }

    fn notes(&self, source: Source, missing: &[Field]) -> Vec<String> {
        let mut notes = Vec::new();
        let ignored = self.0.iter().filter(|column| column.is_unknown() || column.role == Role::Remark);
        let ignored: Vec<_> = ignored.map(|column| format!("`{}`", clipped(column.heading))).collect();
        if !ignored.is_empty() {
            let plural = if ignored.len() == 1 { "" } else { "s" };
            notes.push(format!("ignored the column{plural} {} of {}", text::list(ignored, "and"), source.name));
        }
        if !missing.is_empty() && Field::VELOCITY.iter().any(|&field| self.has(field)) {
            let names = text::list(missing.iter().map(|field| field.name()), "or");
            notes.push(format!("{} has no {names} column: it is taken as 0", source.name));
        }
        notes
    }
}

/// Whether a column of numbers that is not read could hold a position or a velocity.
fn may_be_motion(column: &Column) -> bool {
    let is_other_kind = |unit: Dimension| ![Dimension::SPEED, Dimension::MOMENTUM].contains(&unit);
    (column.is_unknown() || column.role == Role::Blank)
        && !is_among(&column.key, NOT_VELOCITIES)
        && !any_unit(column.unit).is_some_and(|unit| is_other_kind(unit.dimension()))
}
