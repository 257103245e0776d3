//! Cures that declare what a `.behavior` lacks.

use tickchart_syntax::{Kind, TextSize, View, behavior};

use super::Proposals;
use super::declarations::type_of;
use crate::Edit;
use crate::lines::{INDENT, insert_after, insert_before};
use crate::syntax::enclosing;

pub fn propose(p: &mut Proposals) -> Option<()> {
    let (root, text, name) = (p.root()?, p.text(), p.written());
    let file = behavior::File::cast(root)?;
    let global = |p: &mut Proposals, declaration: String| {
        let edit = match (file.declarations().last(), file.behaviors().next()) {
            (Some(last), _) => insert_after(text, last.range(), &declaration, false),
            (None, first) => insert_before(
                text,
                first.map_or(TextSize::new(0), |it| it.range().start()),
                &format!("{declaration}\n"),
            ),
        };
        p.add(format!("Declare `{declaration}`"), [edit]);
    };
    match p.diagnostic.code {
        "unknown-name" if let Some(set) = enclosing(root, p.diagnostic.range, Kind::Assignment) => {
            let value = behavior::Assignment::cast(set)?.value().and_then(|value| type_of(p, value.node()));
            let ty = value.map_or("float".to_owned(), |ty| ty.replace("int", "integer"));
            local(p, &format!("{ty} {name}"));
            global(p, format!("output {ty} {name}"));
        }
        "unknown-state" => {
            let new = format!("behavior {}\nbegin\n{INDENT}sequence\n{INDENT}{INDENT}idle 1\nend", bare(name));
            let title = format!("Create the behavior `{}`", name.trim_matches('"'));
            let last = file.behaviors().last()?.range();
            p.add(title, [insert_after(text, last, &new, true)]);
        }
        "not-assignable" => {
            let (declared, _) = p.diagnostic.related.first()?;
            let declaration = behavior::Declaration::cast(enclosing(root, declared.range, Kind::Declaration)?)?;
            let word = behavior::first_word(declaration).filter(|_| declaration.variables().count() == 1)?;
            p.add(format!("Make `{name}` an output"), [Edit::replace(word.range(), "output")]);
        }
        "implicit-input" => global(p, format!("input float {name}")),
        "type" => {
            let declared = |help: &String| Some(help.split_once("; declare `")?.1.trim_end_matches('`').to_owned());
            global(p, p.diagnostic.help.iter().find_map(declared)?);
        }
        _ => {}
    }
    Some(())
}

/// Without its quotes, if it is a plain word.
fn bare(name: &str) -> &str {
    let inside = name.trim_matches('"');
    if inside.starts_with(char::is_uppercase) && inside.chars().all(|it| it.is_ascii_alphanumeric()) {
        inside
    } else {
        name
    }
}

fn local(p: &mut Proposals, declaration: &str) -> Option<()> {
    let (text, owner) =
        (p.text(), behavior::Behavior::cast(enclosing(p.root()?, p.diagnostic.range, Kind::Behavior)?)?);
    let edit = match owner.sections().flat_map(behavior::Section::declarations).last() {
        Some(last) => insert_after(text, last.range(), declaration, false),
        None => {
            let first = owner.sections().next()?.range().start();
            let gap = if crate::syntax::starts_line(text, first) { format!("\n{INDENT}") } else { " ".to_owned() };
            insert_before(text, first, &format!("variable{gap}{declaration}"))
        }
    };
    p.add(format!("Declare the variable `{declaration}`"), [edit]);
    Some(())
}
