//! Completion inside quotes: an import's path, a property's text, or a behavior's name.

use tickchart_compiler::beside;
use tickchart_syntax::{TextRange, TextSize, Token};

use super::{CompletionKind, Cursor, Items};
use crate::files::file_name;
use crate::names::Role;
use crate::navigation::is_in_main_file;
use crate::vocabulary::sctx::PROPERTY;
use crate::{DefinitionKind, Language, Workspace};

const PROPERTIES: [&str; 5] = ["Invariant", "LTL", "Goal", "Assume", "Fair"];

/// `word` is the part of a name before the cursor. It returns what an item replaces.
pub fn complete(
    workspace: &Workspace,
    path: &str,
    cursor: &Cursor,
    (string, word): (Token, TextRange),
    items: &mut Items,
) -> TextRange {
    let (names, all) = (cursor.names, TextRange::new(string.start + TextSize::new(1), word.end()));
    let typed = &names.document.text()[all];
    match cursor.back(0).to_ascii_lowercase().as_str() {
        "stack" | "switch" => {
            names.visible(Role::Target, cursor.anchor).into_iter().for_each(|id| items.quoted(id, false));
            all
        }
        "import" => {
            let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
            files(workspace, path, folder, items);
            TextRange::new(all.start() + TextSize::of(folder), all.end())
        }
        name if cursor.back(1) == "@" && PROPERTIES.iter().any(|known| known.eq_ignore_ascii_case(name)) => {
            property(cursor, &typed[..typed.len() - usize::from(word.len())], items);
            word
        }
        _ => word,
    }
}

fn files(workspace: &Workspace, path: &str, folder: &str, items: &mut Items) {
    let all = beside(path, &format!("{folder}*"));
    let neighbours = workspace.neighbours(&all);
    for chart in neighbours.iter().filter(|other| *other != path && Language::of(other) == Some(Language::Sctx)) {
        items.word(file_name(chart).strip_suffix(".sctx").unwrap_or(file_name(chart)), CompletionKind::File);
    }
    for chart in workspace.charts() {
        if let Some((inner, _)) = chart.strip_prefix(all.trim_end_matches('*')).and_then(|rest| rest.split_once('/')) {
            items.word(&format!("{inner}/"), CompletionKind::File);
        }
    }
}

/// A property can name any state or variable of the chart, however deep it is.
fn property(cursor: &Cursor, before: &str, items: &mut Items) {
    let names = cursor.names;
    let of_kinds =
        |kinds: &'static [DefinitionKind]| names.all().filter(move |id| kinds.contains(&names.get(*id).kind));
    if let Some(path) = before.strip_suffix('.') {
        let owner = &path[path.trim_end_matches(crate::syntax::is_name_part).len()..];
        let owners = names.all().map(|id| names.get(id)).filter(|definition| definition.name == owner);
        items.names(owners.flat_map(|owner| owner.members.clone()));
    } else if before.ends_with("in(") || before.ends_with("entered(") {
        items.names(of_kinds(&[DefinitionKind::State]));
    } else {
        let values = of_kinds(&[DefinitionKind::Variable, DefinitionKind::Signal, DefinitionKind::Enumeration]);
        items.names(values.filter(|id| is_in_main_file(names.get(*id).span)));
        items.phrases(PROPERTY, CompletionKind::Name(DefinitionKind::Function));
        items.names(of_kinds(&[DefinitionKind::State]).filter(|_| cursor.back(0).eq_ignore_ascii_case("Goal")));
    }
}
