//! Reads XML into a tree with spans. It expands no entities of the file's own and opens no other files.

use std::borrow::Cow;
use std::ops::Range;

use roxmltree::{Document, Error, Node, ParsingOptions, TextPos};
use tickchart_program::FileId;

use crate::{Diagnostic, Sources, Span, limits};

/// Elements inside each other: the deepest states, and the actions in them.
const DEPTH: usize = limits::NESTING + 64;

/// Attributes of one element. The parser takes time in the square of their number.
const ATTRIBUTES: usize = 256;

/// Declarations of namespace prefixes in one file, not counting repeats. The parser copies them from element to
/// element.
const PREFIXES: usize = 64;

const NODES: u32 = 2_000_000;

const OWN_NAMESPACE: &str = "urn:tickchart";

#[derive(Debug)]
pub struct Element {
    /// Without its prefix.
    pub name: String,
    /// Empty if it has none.
    pub namespace: String,
    /// Those without a namespace, and ours, named `tickchart:…`. The others belong to editors and schemas.
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    /// The text directly inside it, trimmed.
    pub text: Text,
    /// Its name in the start tag.
    pub span: Span,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub name_span: Span,
    pub value: Text,
}

/// Text with its escapes worked out.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

/// How both XML formats give a former name.
pub const FORMER_NAME_SYNTAX: &str = "tickchart:was=\"{}\"";

impl Element {
    /// The names in an attribute such as `tickchart:was`.
    pub fn names(&self, attribute: &str) -> Vec<String> {
        self.attribute(attribute).iter().flat_map(|list| list.text.split_whitespace()).map(str::to_owned).collect()
    }

    pub fn attribute(&self, name: &str) -> Option<&Text> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.value)
    }
}

/// The root element of a file. It recurses, so call it on the deep stack.
pub fn read(file: FileId, sources: &Sources) -> Result<Element, Diagnostic> {
    // Strict XML allows nothing before its declaration, but a blank line there is harmless.
    let whole = sources.text(file);
    let text = whole.trim_start();
    let reader = Reader { file, text, offset: whole.len() - text.len() };
    let unclosed = reader.survey()?;
    let options = ParsingOptions { allow_dtd: true, nodes_limit: NODES, entity_resolver: None };
    let document = Document::parse_with_options(text, options).map_err(|error| reader.explain(&error, unclosed))?;
    reader.element(document.root_element(), 0)
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    /// Where `text` starts in the file.
    offset: usize,
}

impl Reader<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        let [start, end] = [range.start, range.end].map(|at| self.offset + self.text.floor_char_boundary(at));
        Span::new(self.file, start..end)
    }

    /// The name of the tag that starts at `start`.
    fn name_span(&self, start: usize) -> Span {
        let name = &self.text[start + 1..];
        let length = name.find(|c: char| c.is_whitespace() || matches!(c, '/' | '>' | '<')).unwrap_or(name.len());
        self.span(start + 1..start + 1 + length)
    }

    /// Refuses what would cost the parser too much. Returns the start of the innermost tag that is left open.
    fn survey(&self) -> Result<Option<usize>, Diagnostic> {
        let (text, mut at) = (self.text, 0);
        let (mut open, mut prefixes) = (Vec::new(), Vec::new());
        if let Some(entity) = self.entity_declaration() {
            let diagnostic = Diagnostic::error("xml", "a chart cannot declare entities", self.span(entity..entity + 8));
            return Err(diagnostic.help("write the entity's text where it is used, and remove the declaration"));
        }
        while let Some(start) = text[at..].find('<').map(|found| at + found) {
            let rest = &text[start..];
            let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
            if let Some((opening, closing)) = skipped.iter().find(|(opening, _)| rest.starts_with(opening)) {
                at = rest[opening.len()..].find(closing).map_or(text.len(), |end| start + opening.len() + end);
                continue;
            }
            // No attribute holds a `<`, so the next one bounds this tag.
            let tag = &rest[..rest[1..].find('<').map_or(rest.len(), |next| next + 1)];
            let (names, end) = attribute_names(tag);
            for name in names.iter().filter(|name| name.starts_with("xmlns:")) {
                if prefixes.len() <= PREFIXES && !prefixes.contains(name) {
                    prefixes.push(*name);
                }
            }
            let excess = |what: String| Err(Diagnostic::error("limit", what, self.name_span(start)));
            if names.len() > ATTRIBUTES {
                return excess(format!("this element has more than {ATTRIBUTES} attributes"));
            } else if prefixes.len() > PREFIXES {
                return excess(format!("the file declares more than {PREFIXES} namespace prefixes"));
            }
            if tag.starts_with("</") {
                open.pop();
            } else if !tag.starts_with("<!") && !tag[..end].ends_with('/') {
                open.push(start);
            }
            at = start + tag.len();
        }
        Ok(open.pop())
    }

    /// Looks at the whole text rather than parse the document type a second time, so that nothing can hide one.
    fn entity_declaration(&self) -> Option<usize> {
        let doctype = self.text.find("<!DOCTYPE")?;
        Some(doctype + self.text[doctype..].find("<!ENTITY")?)
    }

    fn element(&self, node: Node<'_, '_>, depth: usize) -> Result<Element, Diagnostic> {
        let span = self.name_span(node.range().start);
        if depth > DEPTH {
            return Err(Diagnostic::error("limit", format!("elements nest deeper than {DEPTH} levels"), span));
        }
        let namespace = node.tag_name().namespace().unwrap_or_default();
        let attributes =
            node.attributes().filter(|attribute| attribute.namespace().is_none_or(|it| it == OWN_NAMESPACE));
        let attributes = attributes.map(|attribute| Attribute {
            name: attribute.namespace().map_or("", |_| "tickchart:").to_owned() + attribute.name(),
            name_span: self.span(attribute.range_qname()),
            value: Text { text: attribute.value().to_owned(), span: self.span(attribute.range_value()) },
        });
        let children = node.children().filter(Node::is_element).map(|child| self.element(child, depth + 1));
        Ok(Element {
            name: node.tag_name().name().to_owned(),
            // Each element has a copy, so a huge one is cut short.
            namespace: namespace[..namespace.floor_char_boundary(128)].to_owned(),
            attributes: attributes.collect(),
            children: children.collect::<Result<_, _>>()?,
            text: self.inner_text(node).unwrap_or(Text { text: String::new(), span }),
            span,
        })
    }

    fn inner_text(&self, node: Node<'_, '_>) -> Option<Text> {
        let parts = || node.children().filter(Node::is_text).filter_map(|part| Some((part.text()?, part.range())));
        let mut filled = parts().filter(|(text, _)| !text.trim().is_empty()).map(|(_, range)| range);
        let first = filled.next()?;
        let written = self.text.get(first.start..filled.next_back().map_or(first.end, |last| last.end))?;
        let start = first.start + written.len() - written.trim_start().len();
        let text: String = parts().map(|(text, _)| text).collect();
        Some(Text { text: text.trim().to_owned(), span: self.span(start..start + written.trim().len()) })
    }

    fn character_at(&self, position: TextPos) -> Span {
        let lines = self.text.split_inclusive('\n').take((position.row as usize).saturating_sub(1));
        let line: usize = lines.map(str::len).sum();
        let found = self.text[line..].char_indices().nth((position.col as usize).saturating_sub(1));
        found.map_or(self.end(), |(at, character)| self.span(line + at..line + at + character.len_utf8()))
    }

    fn end(&self) -> Span {
        let end = self.text.trim_end().len();
        self.span(end..end)
    }

    fn explain(&self, error: &Error, unclosed: Option<usize>) -> Diagnostic {
        const ESCAPES: &str = "in XML, write `<` as `&lt;` and `&` as `&amp;`, so `&&` is `&amp;&amp;`";
        let here = self.character_at(error.pos());
        let (message, span, help): (Cow<'_, str>, _, Cow<'_, str>) = match error {
            Error::NoRootNode => {
                ("the file has no XML element".into(), here, "check that this is the file you meant".into())
            }
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => (
                "the file ends before this element does".into(),
                unclosed.map_or(self.end(), |start| self.name_span(start)),
                "close each element; if the file was cut short, save it again".into(),
            ),
            Error::UnexpectedCloseTag(expected, found, _) => (
                format!("expected `</{expected}>`, found `</{found}>`").into(),
                here,
                format!("close `<{expected}>` first, or end its tag with `/>` if it has no content").into(),
            ),
            Error::InvalidAttributeValue(_) | Error::InvalidChar(b'"' | b'\'', b'<', _) => (
                "an attribute's value cannot hold `<`".into(),
                here,
                format!("{ESCAPES}; or is a closing quote missing?").into(),
            ),
            Error::MalformedEntityReference(_) => ("this `&` starts no escape".into(), here, ESCAPES.into()),
            Error::UnknownEntityReference(name, _) => (
                format!("XML has no escape `&{name};`").into(),
                here,
                "write the character itself; the escapes are `&lt;`, `&gt;`, `&amp;`, `&quot;` and `&apos;`".into(),
            ),
            Error::UnknownNamespace(prefix, _) => (
                format!("the prefix `{prefix}` is not declared").into(),
                here,
                format!("add `xmlns:{prefix}=\"…\"` to the root element").into(),
            ),
            Error::NodesLimitReached => (
                format!("the file has more than {NODES} elements and texts").into(),
                here,
                "check that this is the file you meant".into(),
            ),
            _ => (
                format!("invalid XML: {}", error.to_string().replace(&format!(" at {}", error.pos()), "")).into(),
                here,
                "a tag looks like `<name key=\"value\">`, with straight quotes".into(),
            ),
        };
        Diagnostic::error("xml", message.replace(char::is_control, " "), span).help(help)
    }
}

/// The names of the attributes in the tag that `text` starts with, and where the tag ends.
fn attribute_names(text: &str) -> (Vec<&str>, usize) {
    let (mut names, mut quote, mut word) = (Vec::new(), None, 0);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(open), _) if open == character => (quote, word) = (None, at + 1),
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '=') => {
                names.extend(text[word..at].split_whitespace().next_back());
                word = at + 1;
            }
            (None, '>') => return (names, at),
            (None, _) => {}
        }
    }
    (names, text.len())
}
