//! JSON that knows its place in a file. Every trace format is read into it.

use serde_json::{Number, Value as Json};

use crate::Position;
use crate::error::{Mistake, excerpt, unknown};

/// Arrays and objects inside each other: an array of vectors with the most dimensions, inside `expect`.
pub(crate) const NESTING: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub at: Position,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    Object(Vec<Field>),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    /// The place of the name.
    pub at: Position,
    pub value: Node,
}

impl Content {
    pub fn at(self, at: Position) -> Node {
        Node { at, content: self }
    }

    /// A field that the file implies and does not spell out.
    pub fn named(self, name: impl Into<String>, at: Position) -> Field {
        Field { name: name.into(), at, value: self.at(at) }
    }
}

impl Field {
    pub fn bytes(&self) -> usize {
        size_of::<String>() + size_of::<Position>() + self.name.len() + self.value.bytes()
    }
}

impl Node {
    /// Roughly its size in memory, with all that it holds.
    pub fn bytes(&self) -> usize {
        let inside = match &self.content {
            Content::Null | Content::Bool(_) | Content::Number(_) => 0,
            Content::Text(text) => text.len(),
            Content::List(items) => items.iter().map(Self::bytes).sum(),
            Content::Object(fields) => fields.iter().map(Field::bytes).sum(),
        };
        size_of::<Self>() + inside
    }

    /// The mistake of this node not being `wanted`.
    pub fn is_not(&self, wanted: &str) -> Mistake {
        self.at.mistake(format!("expected {wanted}, found {}", excerpt(&self.to_json().to_string())))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn as_text(&self, wanted: &str) -> Result<&str, Mistake> {
        match &self.content {
            Content::Text(text) => Ok(text),
            _ => Err(self.is_not(wanted)),
        }
    }

    pub fn as_list(&self, wanted: &str) -> Result<&[Self], Mistake> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ => Err(self.is_not(wanted)),
        }
    }

    pub fn as_object(&self, wanted: &str) -> Result<&[Field], Mistake> {
        match &self.content {
            Content::Object(fields) => Ok(fields),
            _ => Err(self.is_not(wanted)),
        }
    }

    /// The value of each of `keys`, in an object that may have no others.
    pub fn as_record<const N: usize>(&self, wanted: &str, keys: [&str; N]) -> Result<[Option<&Self>; N], Mistake> {
        let mut values = [None; N];
        for field in self.as_object(wanted)? {
            let index = keys.iter().position(|key| *key == field.name);
            values[index.ok_or_else(|| field.at.mistake(unknown("key", &field.name, keys)))?] = Some(&field.value);
        }
        Ok(values)
    }

    /// JSON that is in no file.
    pub fn from_json(json: &Json) -> Self {
        let field = |(name, value): (&String, _)| Self::from_json(value).content.named(name, Position::START);
        let content = match json {
            Json::Null => Content::Null,
            Json::Bool(value) => Content::Bool(*value),
            Json::Number(value) => Content::Number(value.clone()),
            Json::String(value) => Content::Text(value.clone()),
            Json::Array(items) => Content::List(items.iter().map(Self::from_json).collect()),
            Json::Object(members) => Content::Object(members.iter().map(field).collect()),
        };
        content.at(Position::START)
    }

    pub fn to_json(&self) -> Json {
        match &self.content {
            Content::Null => Json::Null,
            Content::Bool(value) => Json::Bool(*value),
            Content::Number(value) => Json::Number(value.clone()),
            Content::Text(value) => Json::String(value.clone()),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Object(fields) => fields.iter().map(|field| (&field.name, field.value.to_json())).collect(),
        }
    }
}

/// Splits `grid[1][2]` into `grid` and its indices. Any other name stays whole.
pub(crate) fn split_indices(mut name: &str) -> (&str, Vec<usize>) {
    let mut indices = Vec::new();
    while let Some((array, index)) = name.strip_suffix(']').and_then(|name| name.rsplit_once('['))
        && let Ok(index) = index.parse()
    {
        indices.push(index);
        name = array;
    }
    indices.reverse();
    (name, indices)
}
