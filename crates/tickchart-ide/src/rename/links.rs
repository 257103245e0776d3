//! The places that must keep one name.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_compiler::Span;
use tickchart_compiler::analysis::{Analysis, Definition, DefinitionId, DefinitionKind};

use crate::{Place, TextRange, TextSize, Workspace};

/// What the analyses of several files know of a few names.
#[derive(Default)]
pub struct Links {
    /// Each with its kind, and whether the saves of some chart know it.
    pub definitions: FxHashMap<Place, (DefinitionKind, bool)>,
    /// A use and what it means, two twins, or the ends of an implicit binding. An input that is bound to something built
    /// in is paired with itself.
    pub pairs: FxHashSet<[Place; 2]>,
}

impl Links {
    pub fn read(workspace: &Workspace, files: &BTreeSet<String>, names: [&str; 2]) -> Self {
        let mut links = Self::default();
        files.iter().filter_map(|path| workspace.analysis(path)).for_each(|analysis| links.add(&analysis, names));
        links
    }

    fn add(&mut self, Analysis { index, sources, .. }: &Analysis, names: [&str; 2]) {
        let is_wanted = |it: &Definition| names.contains(&&*it.name) && is_written(it, sources.slice(it.span));
        let place = |id: DefinitionId| {
            Some(&index.definitions[id.0]).filter(|it| is_wanted(it)).map(|it| Place::of(it.span, sources))
        };
        for definition in index.definitions.iter().filter(|it| is_wanted(it)) {
            let known = self.definitions.entry(Place::of(definition.span, sources));
            known.or_insert((definition.kind, false)).1 |= definition.is_saved;
        }
        let uses =
            index.references.iter().filter_map(|it| place(it.definition).map(|to| [Place::of(it.span, sources), to]));
        let bindings = index.bindings.iter().map(|it| [it.formal, it.actual.unwrap_or(it.formal)]);
        let alike = index.twins.iter().copied().chain(bindings).filter_map(|[a, b]| Some([place(a)?, place(b)?]));
        self.pairs.extend(uses.chain(alike));
    }

    pub fn is_saved(&self, place: &Place) -> bool {
        self.definitions.get(place).is_some_and(|(_, is_saved)| *is_saved)
    }

    /// The definitions and the uses.
    pub fn places(&self) -> FxHashSet<&Place> {
        self.definitions.keys().chain(self.pairs.iter().flatten()).collect()
    }

    /// All that some chain of pairs leads to, in order.
    fn connected(&self, start: &Place) -> Vec<Place> {
        let mut neighbours: FxHashMap<&Place, Vec<&Place>> = FxHashMap::default();
        for [a, b] in &self.pairs {
            neighbours.entry(a).or_default().push(b);
            neighbours.entry(b).or_default().push(a);
        }
        let (mut found, mut waiting) = (FxHashSet::default(), vec![start]);
        while let Some(place) = waiting.pop() {
            waiting.extend(neighbours.remove(place).unwrap_or_default());
            found.insert(place);
        }
        let mut places: Vec<Place> = found.into_iter().cloned().collect();
        places.sort_by(|a, b| order(a).cmp(&order(b)));
        places
    }
}

pub fn order(place: &Place) -> (&str, TextSize) {
    (&place.path, place.range.start())
}

/// A file with only enums and constants is given a chart that is in no text.
fn is_written(definition: &Definition, text: &str) -> bool {
    definition.kind != DefinitionKind::Chart || text.trim_start_matches('^') == definition.name
}

/// The definitions and uses that are renamed together.
pub struct Group {
    pub places: Vec<Place>,
    /// The files of those, and all that import them.
    pub files: BTreeSet<String>,
    /// From the analyses of these files.
    pub links: Links,
}

impl Group {
    /// `names` are the present and the new one.
    pub fn around(workspace: &Workspace, start: &Place, names: [&str; 2]) -> Result<Self, String> {
        let mut group = Self { places: vec![start.clone()], files: BTreeSet::new(), links: Links::default() };
        while let Some(path) = group.places.iter().map(|place| &place.path).find(|path| !group.files.contains(*path)) {
            group.files.extend(workspace.importers(path).into_iter().chain([path.clone()]));
            group.links = Links::read(workspace, &group.files, names);
            group.places = group.links.connected(start);
        }
        if group.places.iter().any(|place| group.links.pairs.contains(&[place.clone(), place.clone()])) {
            return Err(format!(
                "`{0}` is bound by its name to the built-in `{0}`; write `{0} to {0}` there first",
                names[0]
            ));
        }
        Ok(group)
    }

    /// `None` for a message that no chart takes.
    pub fn kind(&self) -> Option<DefinitionKind> {
        self.places.iter().find_map(|place| Some(self.links.definitions.get(place)?.0))
    }
}

/// A name in a base chart may be declared only by a chart that extends it, so the importers are asked too.
pub fn name_at(workspace: &Workspace, path: &str, at: TextSize) -> Option<(TextRange, String)> {
    let find = |main: &str| {
        let analysis = workspace.analysis(main)?;
        let Analysis { index, sources, .. } = &*analysis;
        let is_here = |span: Span| {
            (span.range().start..=span.range().end).contains(&at.into()) && sources.path(span.file()) == path
        };
        let definitions = index.definitions.iter().filter(|it| is_written(it, sources.slice(it.span)));
        let uses = index.references.iter().map(|it| (it.span, &index.definitions[it.definition.0]));
        let (span, definition) = definitions.map(|it| (it.span, it)).chain(uses).find(|(span, _)| is_here(*span))?;
        Some((Place::of(span, sources).range, definition.name.clone()))
    };
    find(path).or_else(|| workspace.importers(path).iter().find_map(|importer| find(importer)))
}
