//! From TOML to entries.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use pavane_core::text;
use pavane_formats::InputError;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::entry::{Entry, Origin, Section, Source, Typed};
use super::keys::{self, Key};
use super::suggest::{Medium, unknown_key};
use super::{FORMAT_VERSION, Role, Scenario, Value};

type Node<'a> = Spanned<DeValue<'a>>;

/// The keys of `units = { ... }`, in order.
pub(super) const BASE_UNITS: [&str; 3] = ["length", "time", "mass"];

/// Reads a scenario file.
pub(super) fn scenario(name: &str, source: Source) -> Result<Scenario, InputError> {
    let source = Arc::new(source);
    let reader = Reader { origin: &|span| Origin::File(source.clone(), span), medium: Medium::File };
    let root = DeTable::parse(&source.text).map_err(|error| reader.syntax_error(&error))?.into_inner();
    let settings = Section::new(Origin::Flag(source.name.as_str().into()));
    let mut scenario = Scenario { settings, ..Scenario::new(name) };

    // A later version may have keys that this one would call misspelt.
    if let Some(version) = root.get(keys::VERSION.path) {
        check_version(&reader.entry(keys::VERSION, version)?)?;
    }
    for (name, node) in &root {
        match name.get_ref().as_ref() {
            "body" => scenario.bodies = reader.sections("body", node)?,
            "group" => scenario.groups = reader.sections("group", node)?,
            "background" => scenario.backgrounds = reader.sections("background", node)?,
            path => reader.absorb(&mut scenario.settings, path, name.span(), node)?,
        }
    }
    scenario.typed_units = scenario.settings.get(keys::UNITS).cloned();
    Ok(scenario)
}

/// Refuses a `version` that this release cannot read.
pub(super) fn check_version(entry: &Entry) -> Result<(), InputError> {
    if entry.count(1..=u32::MAX.into())? > FORMAT_VERSION {
        return Err(entry.refuse("this scenario was written for a later Pavane").remedy("upgrade Pavane to run it"));
    }
    Ok(())
}

/// Reads the value of a flag as the entries at or below `path`. Only a list, a table or quoted text is taken as TOML,
/// so that `250 day` and `gauss` need no quotes.
pub(super) fn flag(path: &str, value: &str, origin: &Origin) -> Result<Vec<Entry>, InputError> {
    let reader = Reader { origin: &|_| origin.clone(), medium: Medium::Flag };
    let node = if value.starts_with(['[', '{', '"', '\'']) && path != keys::FILE.path {
        DeValue::parse(value).map_err(|error| reader.syntax_error(&error))?
    } else {
        Spanned::new(0..0, DeValue::String(value.into()))
    };
    let mut section = Section::new(origin.clone());
    reader.absorb(&mut section, path, 0..0, &node)?;
    Ok(section.entries)
}

/// Reads the argument of a call as the entries at or below `path`.
pub(super) fn call(path: &str, value: &Value) -> Result<Vec<Entry>, InputError> {
    fn node(value: &Value) -> Node<'_> {
        let named = |(name, value)| (Spanned::new(0..0, Cow::Borrowed(name)), node(value));
        let content = match value {
            Value::Number(number) => DeValue::String(format!("{number:?}").into()),
            Value::Text(text) => DeValue::String(text.into()),
            Value::List(items) => DeValue::Array(items.iter().map(node).collect()),
            Value::Table(pairs) => {
                DeValue::Table(pairs.iter().map(|(name, value)| (name.as_str(), value)).map(named).collect())
            }
        };
        Spanned::new(0..0, content)
    }
    let (reader, mut section) =
        (Reader { origin: &|_| Origin::Call, medium: Medium::Call }, Section::new(Origin::Call));
    reader.absorb(&mut section, path, 0..0, &node(value))?;
    Ok(section.entries)
}

struct Reader<'a> {
    origin: &'a dyn Fn(Range<usize>) -> Origin,
    medium: Medium,
}

impl Reader<'_> {
    fn syntax_error(&self, error: &toml::de::Error) -> InputError {
        let remedy = if error.message().contains("duplicate") {
            "give each key once; every body begins with its own [[body]], in double brackets"
        } else {
            "write `key = value`, with numbers like 0.5 or 1e-3, lists like [1, 0], and text or a unit in straight \
             quotes: \"250 day\""
        };
        let origin = (self.origin)(error.span().unwrap_or_default());
        origin.refuse(format_args!("this is not valid TOML: {}", error.message())).remedy(remedy)
    }

    /// The sections of `[[body]]`, `[[group]]` or `[[background]]`.
    fn sections(&self, path: &str, node: &Node) -> Result<Vec<Section>, InputError> {
        let nodes = node.get_ref().as_array().map_or(std::slice::from_ref(node), |array| array);
        let section = |node: &Node| {
            let mut section = Section::new((self.origin)(node.span()));
            self.absorb(&mut section, path, node.span(), node).map(|()| section)
        };
        nodes.iter().map(section).collect()
    }

    /// Adds to `section` the entries at or below `path`, whose name stands at `span`.
    fn absorb(&self, section: &mut Section, path: &str, span: Range<usize>, node: &Node) -> Result<(), InputError> {
        match (keys::find(path), node.get_ref()) {
            (_, DeValue::Table(table)) if keys::is_table(path) => {
                // The table of a model names its kind, even if it is empty.
                if let Some((role, kind)) = Role::of(path) {
                    section.insert(Entry {
                        key: role.key(),
                        value: Typed::Word(kind.into()),
                        origin: (self.origin)(span),
                    });
                }
                for (name, node) in table {
                    self.absorb(section, &format!("{path}.{}", name.get_ref()), name.span(), node)?;
                }
            }
            (Some(key), _) => section.insert(self.entry(key, node)?),
            (None, DeValue::Array(_)) if keys::is_table(path) && !path.contains('.') => {
                let error = (self.origin)(span).refuse(format_args!("there can be only one `{path}` section"));
                return Err(error.remedy(format_args!("write [{path}], in single brackets")));
            }
            (None, _) => return Err(unknown_key(path, self.medium).at((self.origin)(span).place())),
        }
        Ok(())
    }

    fn entry(&self, key: &'static Key, node: &Node) -> Result<Entry, InputError> {
        let origin = (self.origin)(node.span());
        let value = match node.get_ref() {
            DeValue::String(text) => Typed::Word(text.to_string()),
            DeValue::Integer(integer) => Typed::Word(match integer.radix() {
                10 => integer.as_str().to_owned(),
                radix => {
                    u128::from_str_radix(integer.as_str(), radix).map_err(|error| origin.refuse(error))?.to_string()
                }
            }),
            DeValue::Float(float) => Typed::Word(float.as_str().to_owned()),
            DeValue::Boolean(switch) => Typed::Word(switch.to_string()),
            DeValue::Datetime(_) => {
                return Err(origin.refuse(format_args!("`{}` cannot be a date", key.name())).remedy(key.help));
            }
            DeValue::Array(items) => {
                Typed::List(items.iter().map(|item| self.entry(key, item)).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) if key == keys::UNITS => Typed::List(self.base_units(table)?),
            DeValue::Table(_) => {
                return Err(origin
                    .refuse(format_args!("`{}` takes a value, not a table", key.name()))
                    .remedy(key.help));
            }
        };
        Ok(Entry { key, value, origin })
    }

    fn base_units(&self, table: &DeTable) -> Result<Vec<Entry>, InputError> {
        if let Some(name) = table.keys().find(|name| !BASE_UNITS.contains(&name.get_ref().as_ref())) {
            let error =
                (self.origin)(name.span()).refuse(format_args!("`units.{}` is not a scenario key", name.get_ref()));
            return Err(error.remedy(format_args!("the keys here are {}", text::list(BASE_UNITS, "and"))));
        }
        BASE_UNITS.iter().filter_map(|&name| table.get(name)).map(|node| self.entry(keys::UNITS, node)).collect()
    }
}
