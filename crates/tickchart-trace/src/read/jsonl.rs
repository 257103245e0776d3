//! One JSON object per line.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Position;
use crate::error::{Mistake, excerpt};
use crate::node::{Content, Field, NESTING, Node};

/// Reads the tick on line `number`; a blank line or a comment has none.
pub(super) fn read_line(line: &str, number: usize) -> Result<Option<Node>, Mistake> {
    let text = line.trim();
    let at = Position { line: number, column: 1 }.after(&line[..line.len() - line.trim_start().len()]);
    if text.is_empty() || text.starts_with("//") {
        return Ok(None);
    }
    if !text.starts_with('{') {
        return Err(at.mistake(format!("expected one JSON object on each line, found `{}`", excerpt(text))));
    }
    let mut reader = Reader { rest: text, at };
    let tick = reader.parse(text)?;
    reader.node(tick, 0).map(Some)
}

/// An object's members in order, with any that are repeated.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Moves along a line. The raw values that `serde_json` hands out are slices of it, which gives their positions.
struct Reader<'a> {
    rest: &'a str,
    at: Position,
}

impl<'a> Reader<'a> {
    fn move_to(&mut self, part: &str) -> Position {
        let (passed, rest) = self.rest.split_at(part.as_ptr().addr() - self.rest.as_ptr().addr());
        (self.rest, self.at) = (rest, self.at.after(passed));
        self.at
    }

    fn parse<T: Deserialize<'a>>(&mut self, part: &'a str) -> Result<T, Mistake> {
        let at = self.move_to(part);
        serde_json::from_str(part).map_err(|error| {
            let message = error.to_string();
            let cause = match message.rsplit_once(" at line ") {
                _ if error.is_eof() => "the line ends inside its object; each tick needs a line of its own",
                Some((cause, _)) => cause,
                None => &message,
            };
            let offset = part.floor_char_boundary(error.column().saturating_sub(1));
            at.after(&part[..offset]).mistake(format!("invalid JSON: {cause}"))
        })
    }

    fn node(&mut self, raw: &'a RawValue, depth: usize) -> Result<Node, Mistake> {
        let text = raw.get();
        let at = self.move_to(text);
        let content = match text.as_bytes().first() {
            _ if depth > NESTING => return Err(at.mistake(format!("this nests deeper than {NESTING} levels"))),
            Some(b'{') => Content::Object(self.fields(text, depth + 1)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = self.parse(text)?;
                Content::List(items.into_iter().map(|item| self.node(item, depth + 1)).collect::<Result<_, _>>()?)
            }
            Some(b'"') => Content::Text(self.parse(text)?),
            Some(b't' | b'f') => Content::Bool(self.parse(text)?),
            Some(b'n') => Content::Null,
            _ => Content::Number(self.parse(text)?),
        };
        Ok(content.at(at))
    }

    fn fields(&mut self, object: &'a str, depth: usize) -> Result<Vec<Field>, Mistake> {
        let Members(members) = self.parse(object)?;
        let mut names = HashSet::new();
        let field = |(key, value): (&'a RawValue, _)| {
            let name: String = self.parse(key.get())?;
            if !names.insert(name.clone()) {
                return Err(self.at.mistake(format!("the key `{}` is given twice", excerpt(&name))));
            }
            Ok(Field { name, at: self.at, value: self.node(value, depth)? })
        };
        members.into_iter().map(field).collect()
    }
}
