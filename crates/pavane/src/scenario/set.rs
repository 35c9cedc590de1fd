//! Changing one key of a scenario, as `--set`, the flags and the keywords of a call do.

use pavane_core::text;
use pavane_formats::InputError;

use super::entry::{Entry, Origin, Section, Typed};
use super::keys::{self, Key, RIVALS};
use super::suggest::{Medium, unknown_argument, unknown_key, unknown_keyword};
use super::{Role, Scenario, Value, derived, parse};

const AXES: [&str; 3] = ["x", "y", "z"];

/// What a call can say for a group's `radius`, since some models have a parameter of that name.
const BODY_RADIUS: &str = "body_radius";

/// A new value.
#[derive(Clone, Copy)]
enum Given<'a> {
    /// As on a command line. Empty to remove the key.
    Line(&'a str),
    Argument(&'a Value),
}

impl Given<'_> {
    fn entries(self, path: &str, origin: &Origin) -> Result<Vec<Entry>, InputError> {
        match self {
            Self::Line(line) => parse::flag(path, line, origin),
            Self::Argument(value) => parse::call(path, value),
        }
    }
}

impl Scenario {
    /// Gives the key at `path` a new value, written as on a command line. An empty value removes the key.
    ///
    /// A body, a group or a background is picked by its name or its number from 0, and one component of a vector by x,
    /// y or z.
    ///
    /// ```
    /// let mut scenario = pavane::Scenario::load("outer-planets")?;
    /// scenario.set("run.until", "500 yr")?;
    /// scenario.set("body.Jupiter.mass", "10 Mjup")?;
    /// scenario.set("body.0.velocity.z", "0.1 km/s")?;
    /// # Ok::<(), pavane::InputError>(())
    /// ```
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), InputError> {
        let origin = Origin::Flag(format!("--set {path}={value}").into());
        self.assign(path.trim(), Given::Line(value.trim()), &origin).map_err(|error| error.at(origin.place()))
    }

    /// Does what the flag of `key` does.
    pub fn set_flag(&mut self, key: &'static Key, value: &str) -> Result<(), InputError> {
        let origin = Origin::Flag(format!("--{} {value}", key.flag.unwrap_or(key.path)).into());
        if value.trim().is_empty() {
            return Err(origin.refuse(format_args!("`{}` needs a value", key.name())).remedy(key.help));
        }
        if key == keys::FILE {
            self.add_table(value, origin);
            return Ok(());
        }
        self.assign(key.path, Given::Line(value.trim()), &origin).map_err(|error| error.at(origin.place()))
    }

    /// This scenario with one more setting. The `keyword` is [that of a key](Key::keyword), such as `softening`, or a
    /// path as for [`set`](Self::set).
    ///
    /// ```
    /// let cluster = pavane::Scenario::new("cluster").with("units", ["pc", "Myr", "Msun"])?.with("softening", 0.01)?;
    /// let heavy = pavane::Scenario::load("outer-planets")?.with("body.Jupiter.mass", "10 Mjup")?;
    /// # Ok::<(), pavane::InputError>(())
    /// ```
    pub fn with(mut self, keyword: &str, value: impl Into<Value>) -> Result<Self, InputError> {
        self.put(keyword, Some(&value.into())).map(|()| self)
    }

    /// This scenario without the setting that has this `keyword` or path.
    pub fn without(mut self, keyword: &str) -> Result<Self, InputError> {
        self.put(keyword, None).map(|()| self)
    }

    pub(crate) fn put(&mut self, keyword: &str, value: Option<&Value>) -> Result<(), InputError> {
        let path = path_of(keyword)?;
        match value {
            Some(files) if path == keys::FILE.path => {
                let files = if let Value::List(files) = files { files } else { std::slice::from_ref(files) };
                for file in files {
                    let entries = parse::call(path, file)?;
                    self.groups.push(Section { entries, origin: Origin::Call });
                }
                Ok(())
            }
            _ => self.assign(path, value.map_or(Given::Line(""), Given::Argument), &Origin::Call),
        }
    }

    fn assign(&mut self, path: &str, value: Given, origin: &Origin) -> Result<(), InputError> {
        let path = path.replace('[', ".").replace(']', "");
        let (section, path) = match path.split_once('.') {
            Some(("body", rest)) => pick("body", &mut self.bodies, keys::NAME, rest)?,
            Some(("group", rest)) => pick("group", &mut self.groups, keys::GROUP_NAME, rest)?,
            Some(("background", rest)) => {
                if self.backgrounds.is_empty() {
                    self.backgrounds.push(Section::new(origin.clone()));
                }
                pick("background", &mut self.backgrounds, keys::BACKGROUND_NAME, rest)?
            }
            _ if path == "background" && matches!(value, Given::Line("")) => {
                self.backgrounds.clear();
                return Ok(());
            }
            _ if ["body", "group", "background"].contains(&path.as_str()) => {
                return Err(unknown_key(&path, Medium::Flag));
            }
            _ => (&mut self.settings, path.clone()),
        };
        if let Some((key, place)) = component(&path) {
            let word = value.entries(key.path, origin)?.swap_remove(0);
            let mut items = section.get(key).map(Entry::items).unwrap_or_default();
            if key == keys::UNITS && items.len() != 3 {
                return Err(
                    InputError::new("there are no units to change").remedy("give all three, as in --units km,s,kg")
                );
            }
            items.resize(items.len().max(3), word.with("0"));
            items[place] = word;
            section.insert(Entry { key, value: Typed::List(items), origin: origin.clone() });
        } else if matches!(value, Given::Line("")) && (keys::find(&path).is_some() || keys::is_table(&path)) {
            section.entries.retain(|entry| entry.key.path != path && !entry.key.lies_below(&path));
        } else {
            for entry in value.entries(&path, origin)? {
                section.entries.retain(|other| !displaces(&entry, other));
                section.insert(entry);
            }
            section.read(keys::VERSION, parse::check_version)?;
        }
        Ok(())
    }
}

/// Whether a `new` entry takes the place of an `old` one under another key.
fn displaces(new: &Entry, old: &Entry) -> bool {
    fn kind(entry: &Entry) -> Option<&str> {
        let is_name = Role::ALL.iter().any(|role| role.key() == entry.key);
        if is_name { entry.text().ok() } else { Role::of(entry.key.path).map(|(_, kind)| kind) }
    }
    let keys = [new, old].map(|entry| derived::element(entry.key).unwrap_or(entry.key));
    let are_rivals = RIVALS.iter().any(|rivals| keys.iter().all(|key| rivals.contains(key)));
    are_rivals && old.origin.is_file() || kind(new).zip(kind(old)).is_some_and(|(new, old)| new != old)
}

/// The path that a `keyword` stands for. A path stands for itself.
pub(crate) fn path_of(keyword: &str) -> Result<&str, InputError> {
    let path = keys::for_keyword(keyword).map(|key| key.path).or(keyword.contains('.').then_some(keyword));
    path.ok_or_else(|| unknown_keyword(keyword))
}

impl Section {
    /// The section of a body that a call describes by these `keys` and values.
    pub(crate) fn of_body(keys: &[(String, Value)]) -> Result<Self, InputError> {
        let mut section = Self::new(Origin::Call);
        for (name, value) in keys {
            parse::call(&format!("body.{name}"), value)?.into_iter().for_each(|entry| section.insert(entry));
        }
        Ok(section)
    }

    /// The section of a model of this `kind`, whose parameters a call gives among its other `keys`.
    pub(crate) fn of_model(role: Role, kind: &str, keys: &[(String, Value)]) -> Result<Self, InputError> {
        let mut section = Self { entries: parse::call(role.key().path, &kind.into())?, origin: Origin::Call };
        let kind = role.choice(&section.entries[0])?;
        for (name, value) in keys {
            let of_section = if name == BODY_RADIUS { keys::GROUP_RADIUS.name() } else { name };
            let mut paths = [role.path(kind, name), format!("{}.{of_section}", role.key().table())].into_iter();
            let path = paths.find(|path| keys::find(path).is_some() || keys::is_table(path));
            let path = path.ok_or_else(|| unknown_argument(role, kind, name))?;
            parse::call(&path, value)?.into_iter().for_each(|entry| section.insert(entry));
        }
        Ok(section)
    }
}

/// The key and the place in its list, if `path` names one part of a vector or of the units.
fn component(path: &str) -> Option<(&'static Key, usize)> {
    let (whole, part) = path.rsplit_once('.')?;
    let key = keys::find(whole).filter(|&key| key == keys::UNITS || key.value == keys::POSITION.value)?;
    let names = if key == keys::UNITS { parse::BASE_UNITS } else { AXES };
    Some((key, (0..3).find(|&place| part == names[place] || part == place.to_string())?))
}

/// The body or group that `rest` begins by naming, and the path of the key within it. With no name it is the only body,
/// or the last group.
fn pick<'a>(
    kind: &str,
    sections: &'a mut [Section],
    name_key: &Key,
    rest: &str,
) -> Result<(&'a mut Section, String), InputError> {
    let names: Vec<&str> = sections.iter().map(|s| s.get(name_key).and_then(|e| e.text().ok()).unwrap_or("")).collect();
    let (first, after_first) = rest.split_once('.').unwrap_or((rest, ""));
    // A name may itself hold dots.
    let by_name = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
    let by_name = by_name.filter_map(|(index, name)| Some((index, rest.strip_prefix(name)?.strip_prefix('.')?)));
    let by_number = first.parse().ok().filter(|&index| index < names.len()).map(|index| (index, after_first));
    let is_key = keys::find(&format!("{kind}.{first}")).is_some() || keys::is_table(&format!("{kind}.{first}"));
    let implied = (is_key && (names.len() == 1 || kind == "group")).then(|| Some((names.len().checked_sub(1)?, rest)));

    let Some((index, within)) = by_name.min_by_key(|(_, within)| within.len()).or(by_number).or(implied.flatten())
    else {
        let near = text::nearest(first, names.iter().copied());
        let example = near.or(names.first().copied()).filter(|name| !name.is_empty()).unwrap_or("0");
        let key = Some(if is_key { rest } else { after_first }).filter(|key| !key.is_empty()).unwrap_or("mass");
        return Err(match (names.is_empty(), kind) {
            (true, "group") => InputError::new("there is no group or table of bodies for this to apply to")
                .remedy("give a table as the input, or with --add"),
            (true, _) => InputError::new("the input has no [[body]] to change")
                .remedy("bodies from a table or a stored run are changed in a table, which `pavane convert` writes"),
            _ => InputError::new(format_args!("`{kind}.{rest}` does not name one {kind} and one of its keys"))
                .remedy(format_args!("use its name or its number from 0, as in `{kind}.{example}.{key}`")),
        });
    };
    let path = format!("{kind}.{within}");
    Ok((&mut sections[index], path))
}
