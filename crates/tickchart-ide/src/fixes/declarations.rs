//! Cures that declare a missing name, or import the file that has it.

use tickchart_compiler::folder_of;
use tickchart_program::suggest::closest;
use tickchart_syntax::{Kind, Node, View, sctx};

use super::Proposals;
use crate::Edit;
use crate::descriptions::{code, name_of, type_name};
use crate::files::file_name;
use crate::lines::{insert_after, insert_before, last_alike};
use crate::names::Names;
use crate::syntax::{descendants, enclosing, nodes_around, words};

pub fn propose(p: &mut Proposals) -> Option<()> {
    let declarations = match p.diagnostic.code {
        "unknown-chart" | "unknown-type" => return import(p),
        "import" => return similar_file(p),
        "unknown-member" => return enum_value(p),
        "unknown-name" => {
            import(p);
            copied(p).filter(|code| code.starts_with("extern")).map_or_else(|| guessed(p), |code| Some(vec![code]))?
        }
        "binding" => vec![copied(p)?],
        _ => return None,
    };
    let body = sctx::Chart::cast(enclosing(p.root()?, p.diagnostic.range, Kind::Chart)?)?.body()?.node();
    for declaration in declarations {
        let edit = declare(p.text(), body, &declaration)?;
        p.add(format!("Declare `{declaration}`"), [edit]);
    }
    Some(())
}

fn declare(text: &str, body: Node, declaration: &str) -> Option<Edit> {
    Some(match (last_alike(body, declaration), body.children().next()) {
        (Some(last), _) => insert_after(text, last.range(), declaration, false),
        (None, Some(first)) if crate::syntax::starts_line(text, first.range().start()) => {
            insert_before(text, first.range().start(), &format!("{declaration}\n"))
        }
        (None, _) => Edit::insert(body.tokens().next()?.range().end(), format!(" {declaration}")),
    })
}

/// The declaration that the diagnostic points to as its other place.
fn copied(p: &Proposals) -> Option<String> {
    let (place, _) = p.diagnostic.related.first()?;
    let document = p.workspace.document(&place.path)?;
    let [.., parent, node, _] = nodes_around(document.tree()?.root(), place.range)[..] else { return None };
    code(node, parent)
}

/// The declarations that fit the way in which the name is used, the likeliest first.
fn guessed(p: &Proposals) -> Option<Vec<String>> {
    let (name, around) = (p.written(), nodes_around(p.root()?, p.diagnostic.range));
    let [.., outer, user, place, _] = around[..] else { return None };
    let is_first = place.range().start() == user.range().start();
    let each = |heads: &[&str]| heads.iter().map(|head| format!("{head} {name}")).collect();
    let other_side = || user.children().find(|child| child.range() != place.range()).and_then(|it| type_of(p, it));
    let is_task = around.iter().any(|node| node.kind() == Kind::Clause && node.has("runs"));
    let is_emission =
        |(node, parent): (Node, Node)| parent.kind() == Kind::Evaluation && &p.text()[node.range()] == name;
    let is_emitted = descendants(enclosing(around[0], p.diagnostic.range, Kind::Chart)?).any(is_emission);
    let member = place.first::<sctx::Member>().and_then(sctx::Member::name).map(|it| &p.text()[it.range()]);
    Some(match user.kind() {
        _ if matches!(member, Some("x" | "y")) => each(&["input vec2", "input vec3"]),
        _ if member == Some("z") => each(&["input vec3"]),
        _ if let Some(member) = member => match name.starts_with(char::is_uppercase) {
            true => vec![format!("enum {name} {{ {member} }}")],
            false => vec![format!("input signal {name}({} {member})", other_side().as_deref().unwrap_or("float"))],
        },
        _ if place.children().count() > 1 => Vec::new(),
        Kind::Trigger | Kind::Prefix | Kind::Binary | Kind::Parenthesised if is_emitted => {
            each(&["signal", "output signal"])
        }
        Kind::Assignment | Kind::Binary if !is_first && name.len() > 1 && !name.contains(char::is_lowercase) => {
            let number = other_side().filter(|ty| ty == "int").unwrap_or_else(|| "float".to_owned());
            vec![format!("const {number} {name} = 0"), format!("@Param input {number} {name}")]
        }
        Kind::Message => each(&["input entity"]),
        Kind::Evaluation if is_task => vec![format!("extern task {name}()")],
        Kind::Evaluation => each(&["output signal", "signal"]),
        Kind::Call if is_first => {
            let call = format!("{name}({})", parameters(p, sctx::Call::cast(user)?));
            let target = sctx::Assignment::cast(outer).and_then(|it| type_of(p, it.target()?.node()));
            let heads = match (is_task, outer.kind(), target) {
                (true, _, Some(ty)) => vec![format!("extern task {ty}")],
                (true, ..) => vec!["extern task".to_owned()],
                (_, Kind::Evaluation, _) => vec!["extern void".to_owned(), "output signal".to_owned()],
                (.., Some(ty)) => vec![format!("extern {ty}")],
                (_, Kind::Trigger | Kind::Prefix, _) => vec!["extern bool".to_owned()],
                _ => vec!["extern float".to_owned(), "extern bool".to_owned()],
            };
            heads.into_iter().map(|head| format!("{head} {call}")).collect()
        }
        Kind::Assignment if is_first => {
            let ty = other_side().unwrap_or_else(|| "int".to_owned());
            each(&[&format!("output {ty}"), &ty])
        }
        Kind::Trigger | Kind::Parenthesised => each(&["input bool", "input signal"]),
        Kind::Clause if ["when", "while", "until"].iter().any(|word| user.has(word)) => {
            each(&["input bool", "input signal"])
        }
        Kind::Prefix | Kind::Binary if ["!", "&&", "||"].iter().any(|sign| user.has(sign)) => {
            each(&["input bool", "input signal"])
        }
        Kind::Binary | Kind::Assignment => match other_side().as_deref() {
            Some("int") if !user.has("==") && !user.has("!=") && !user.has("=") => each(&["input float", "input int"]),
            Some(ty) => each(&[&format!("input {ty}")]),
            None => each(&["input float", "input int"]),
        },
        _ => each(&[
            "input float",
            "input int",
            "input bool",
            "input vec2",
            "input vec3",
            "input string",
            "input entity",
        ]),
    })
}

/// The analysis stops at an unknown name, so the other operands may have no recorded type.
pub fn type_of(p: &Proposals, node: Node) -> Option<String> {
    let analysis = p.workspace.analysis(p.path)?;
    let (names, last) = (Names::new(&analysis, p.document), words(node).last()?);
    let recorded =
        analysis.index.types.iter().find(|(span, _)| {
            crate::navigation::is_in_main_file(*span) && crate::change::range_of(*span) == node.range()
        });
    let ty = match (recorded, node.kind(), last.kind) {
        (Some((_, ty)), ..) => type_name(ty),
        (_, Kind::Literal, Kind::Int) => "int",
        (_, Kind::Literal, Kind::Float) => "float",
        (_, Kind::Literal, Kind::String) => "string",
        (_, Kind::Literal, Kind::Keyword) => {
            if last.text == "null" {
                "entity"
            } else {
                "bool"
            }
        }
        (_, Kind::Place | Kind::Name, _) => type_name(names.get(names.at(last.start)?.1).ty.as_ref()?),
        _ => return node.children().find_map(|inner| type_of(p, inner)),
    };
    Some(ty.to_owned())
}

/// An argument that is a name gives its parameter that name.
fn parameters(p: &Proposals, call: sctx::Call) -> String {
    let mut names: Vec<String> = Vec::new();
    let parameter = |(number, value): (usize, sctx::Expr)| {
        let own =
            sctx::Place::cast(value.node()).filter(|place| place.steps().next().is_none()).and_then(sctx::Place::name);
        let own = own.map(|name| p.text()[name.range()].to_owned()).filter(|name| !names.contains(name));
        let name = own.unwrap_or_else(|| if number == 1 { "value".to_owned() } else { format!("value{number}") });
        names.push(name.clone());
        format!("{} {name}", type_of(p, value.node()).unwrap_or_else(|| "float".to_owned()))
    };
    (1..).zip(call.arguments().filter_map(sctx::Argument::value)).map(parameter).collect::<Vec<_>>().join(", ")
}

fn enum_value(p: &mut Proposals) -> Option<()> {
    let owner = name_of(enclosing(p.root()?, p.diagnostic.range, Kind::Place)?)?.range();
    let defined = crate::definitions(p.workspace, p.path, owner.start()).pop()?;
    let document = p.workspace.document(&defined.path)?;
    let values =
        sctx::Enumeration::cast(enclosing(document.tree()?.root(), defined.range, Kind::Enumeration)?)?.values();
    let title = format!("Add `{}` to the enum `{}`", p.written(), &p.text()[owner]);
    p.add_in(&defined.path, title, [Edit::insert(values.last()?.range().end(), format!(", {}", p.written()))]);
    Some(())
}

/// The project's files that have the name outside their charts, or as a chart's.
fn import(p: &mut Proposals) -> Option<()> {
    let (root, name, own) = (p.root()?, p.written(), p.path);
    for path in p.workspace.charts().into_iter().filter(|path| path != own) {
        if !p.workspace.document(&path).is_some_and(|document| document.text().contains(name))
            || crate::symbols(p.workspace, &path).iter().all(|symbol| symbol.name != name)
        {
            continue;
        }
        let written = relative(&folder_of(p.path), path.strip_suffix(".sctx").unwrap_or(&path));
        let line = format!("import \"{}\"", written.replace('"', "\\\""));
        let edit = match root.all::<sctx::Import>().last() {
            Some(last) => insert_after(p.text(), last.range(), &line, false),
            None => insert_before(p.text(), root.children().next()?.range().start(), &format!("{line}\n")),
        };
        p.add(format!("Add `{line}`"), [edit]);
    }
    Some(())
}

fn similar_file(p: &mut Proposals) -> Option<()> {
    let written = p.written().trim_matches('"');
    let neighbours = p.workspace.neighbours(&tickchart_compiler::import_path(p.path, written));
    let names =
        neighbours.iter().filter(|path| *path != p.path).filter_map(|path| file_name(path).strip_suffix(".sctx"));
    let wrong = file_name(written).trim_end_matches(".sctx");
    let meant = format!("\"{}{}\"", written.strip_suffix(file_name(written))?, closest(wrong, names)?);
    p.add(format!("Change to `{meant}`"), [Edit::replace(p.diagnostic.range, meant)]);
    Some(())
}

fn relative(folder: &str, path: &str) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (folder.split_terminator('/').collect(), path.split('/').collect());
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
