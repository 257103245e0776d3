//! Edits of SCXML and statechart XML, in text that has each state's tags on lines of their own.

use fastrand::Rng;
use tickchart_test_support::patching::{Source, former_names};
use tickchart_test_support::random::Choose;

pub const KINDS: [&str; 4] = ["reorder", "wrap", "rename", "add"];

#[derive(Clone, Default)]
struct Element {
    tag: String,
    attributes: String,
    /// All but the states inside.
    lines: Vec<String>,
    children: Vec<Element>,
}

fn attribute<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_once(&format!(" {name}="))?.1[1..].split(['\'', '"']).next()
}

impl Element {
    fn read<'a>(head: &str, rest: &mut impl Iterator<Item = &'a str>) -> Self {
        let (tag, attributes) = head.trim_matches(['<', '>']).split_once(' ').unwrap();
        let mut element = Self { tag: tag.to_owned(), attributes: format!(" {attributes}"), ..Self::default() };
        while let Some(line) = rest.next().filter(|line| !line.starts_with("</")) {
            match ["<state ", "<parallel ", "<final ", "<pseudo "].iter().any(|tag| line.starts_with(tag)) {
                true => element.children.push(Self::read(line, rest)),
                false => element.lines.push(line.to_owned()),
            }
        }
        element
    }

    fn state(id: usize, attributes: &str) -> Self {
        Self { tag: "state".to_owned(), attributes: format!(" id='New{id}'{attributes}"), ..Self::default() }
    }

    fn text(&self) -> String {
        let inside: String =
            self.lines.iter().map(|line| format!("{line}\n")).chain(self.children.iter().map(Self::text)).collect();
        format!("<{0}{1}>\n{inside}</{0}>\n", self.tag, self.attributes)
    }

    fn id(&self) -> &str {
        attribute(&self.attributes, "id").unwrap_or_default()
    }

    fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        self.children.iter_mut().for_each(|child| child.visit(visit));
        visit(self);
    }

    fn is_compound(&self) -> bool {
        self.tag != "parallel" && self.children.iter().any(|child| child.tag != "pseudo")
    }
}

#[derive(Clone)]
pub struct Xml<const IS_SCXML: bool> {
    root: Element,
    edits: usize,
    /// Names as first written, and as they are now.
    names: Vec<(String, String)>,
    capacity: usize,
}

/// Replaces whole words.
pub fn renamed(text: &str, names: &[(String, String)]) -> String {
    let pieces = text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').map(|piece| {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
        names.iter().find(|(first, _)| first == word).map_or(piece.to_owned(), |(_, now)| piece.replacen(word, now, 1))
    });
    pieces.collect()
}

impl<const IS_SCXML: bool> Xml<IS_SCXML> {
    /// `names` are those of the variables and events that may be renamed.
    pub fn new(text: &str, names: &[&str]) -> Self {
        let mut lines = text.lines().map(str::trim);
        let mut root = Element::read(lines.next().unwrap(), &mut lines);
        let mut names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
        root.visit(&mut |it| {
            names.extend(Some(it.id().to_owned()).filter(|_| !["pseudo", "scxml"].contains(&&*it.tag)))
        });
        Self { root, edits: 0, names: names.into_iter().map(|name| (name.clone(), name)).collect(), capacity: 24 }
    }

    fn wrap(&mut self, rng: &mut Rng) -> Option<()> {
        let (id, mut wrapped) = (self.edits, None);
        self.root.visit(&mut |parent| {
            if wrapped.is_none() && parent.is_compound() && rng.percent(40) {
                let child = rng.usize(..parent.children.len());
                let child = &mut parent.children[child];
                if ["state", "parallel"].contains(&&*child.tag) {
                    wrapped = Some(child.id().to_owned());
                    let wrapper = Element::state(id, &format!(" initial='{}'", child.id()));
                    *child = Element { children: vec![child.clone()], ..wrapper };
                }
            }
        });
        // Statechart XML has paths in the names of events.
        let inner = wrapped?;
        let lengthen = |line: &mut String| {
            for end in ['.', '\''] {
                *line = line.replace(&format!(".{inner}{end}"), &format!(".New{id}.{inner}{end}"));
            }
        };
        self.root.visit(&mut |it| it.lines.iter_mut().filter(|_| !IS_SCXML).for_each(lengthen));
        Some(())
    }

    fn add_unused(&mut self, rng: &mut Rng) {
        let (id, mut state) = (self.edits, Some(Element::state(self.edits, "")));
        let extra = match IS_SCXML {
            true => format!(
                "<onentry><send id='a{id}' event='Aa{id}' delay='1s'/></onentry><datamodel><data id='a{id}x' expr='1'/></datamodel>"
            ),
            false => format!("<transition event='Aa{id}' cond='a{id}x' target='New{id}'/>"),
        };
        self.root.visit(&mut |parent| {
            if parent.is_compound() && rng.percent(50) {
                parent.children.splice(0..0, state.take().map(|state| Element { lines: vec![extra.clone()], ..state }));
            }
        });
    }
}

impl<const IS_SCXML: bool> Source for Xml<IS_SCXML> {
    const EXTENSION: &str = if IS_SCXML { "scxml" } else { "scmx" };

    fn text(&self) -> String {
        let mut root = self.root.clone();
        root.attributes += " xmlns:tickchart='urn:tickchart'";
        root.attributes.extend(IS_SCXML.then(|| format!(" tickchart:queue='{}'", self.capacity)));
        let mut text = renamed(&root.text(), &self.names);
        for (_, name) in self.names.iter().filter(|(first, now)| first != now && now.ends_with('Z')) {
            let formers = former_names(name).join(" ");
            for (key, was) in [(" id", "was"), ("<transition event", "was"), (" cond", "cond-was")] {
                for written in [format!("{key}='{name}'"), format!("{key}=\"{name}\"")] {
                    text = text.replacen(&written, &format!("{written} tickchart:{was}='{formers}'"), 1);
                }
            }
        }
        text
    }

    fn rework(&mut self, rng: &mut Rng) -> Option<&'static str> {
        self.edits += 1;
        let kind = if IS_SCXML && rng.percent(25) { rng.pick(&["resize", "unit"]) } else { rng.pick(&KINDS) };
        match kind {
            "reorder" => self.root.visit(&mut |it| {
                if it.is_compound() {
                    rng.shuffle(&mut it.children)
                }
            }),
            "wrap" => self.wrap(rng)?,
            "rename" => self.names.iter_mut().filter(|_| rng.percent(25)).for_each(|(_, name)| *name += "Z"),
            "resize" => self.capacity += 3,
            "unit" => self
                .root
                .visit(&mut |it| it.lines.iter_mut().for_each(|line| *line = line.replace("'0.5s'", "'500ms'"))),
            _ => self.add_unused(rng),
        }
        Some(kind)
    }

    fn reduce(&mut self, rng: &mut Rng) {
        self.capacity = rng.pick(&[1, 2, self.capacity]);
        self.names.iter_mut().filter(|_| rng.percent(15)).for_each(|(_, name)| *name += "n");
    }
}
