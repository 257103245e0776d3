//! What the text editor asks about a file.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickchart_ide::{self as ide, CompletionKind, Document, Severity, TextRange, Workspace};
use tickchart_syntax::Kind;

use crate::Answer;
use crate::positions::{Position, change, edits, offset, range};

#[derive(Deserialize)]
#[serde(tag = "for", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    Colours,
    Diagnostics,
    Fixes { range: [Position; 2] },
    Completions { at: Position, follows_space: bool },
    Hover { at: Position },
    Definition { at: Position },
    Name { at: Position },
    Rename { at: Position, name: String },
    Format,
}

pub fn answer(workspace: &Workspace, path: &str, question: Question) -> Answer {
    let document = &*workspace.document(path).ok_or_else(|| format!("there is no file `{path}`"))?;
    let offset = |at| offset(document, at);
    Ok(match question {
        Question::Colours => colours(workspace, path, document),
        Question::Diagnostics => {
            let all = ide::diagnostics(workspace, path).into_iter().map(|it| {
                let related = it.related.iter().map(|(_, message)| message);
                let remarks: Vec<_> = related.chain(&it.help).collect();
                let (range, is_error) = (range(document, it.range), it.severity == Severity::Error);
                json!({"range": range, "isError": is_error, "message": it.message, "remarks": remarks})
            });
            all.collect()
        }
        Question::Fixes { range: [start, end] } => {
            let fixes = ide::fixes(workspace, path, TextRange::empty(offset(start)).cover_offset(offset(end)));
            let fix = |fix: &ide::Fix| json!({"title": fix.title, "cures": fix.diagnostic.message, "change": change(workspace, &fix.change)});
            fixes.iter().map(fix).collect()
        }
        Question::Completions { at, follows_space } => {
            let complete = if follows_space { ide::completions_after_sign } else { ide::completions };
            let found = complete(workspace, path, offset(at));
            json!({"range": range(document, found.range), "items": found.items.iter().map(item).collect::<Json>()})
        }
        Question::Hover { at } => json!(
            ide::hover(workspace, path, offset(at))
                .map(|it| json!({"range": range(document, it.range), "code": it.code, "doc": it.doc}))
        ),
        Question::Definition { at } => json!(ide::definitions(workspace, path, offset(at)).first().and_then(|it| {
            Some(json!({"path": it.path, "range": range(&*workspace.document(&it.path)?, it.range)}))
        })),
        Question::Name { at } => json!(ide::rename::prepare(workspace, path, offset(at))?.1),
        Question::Rename { at, name } => {
            let mut renamed = ide::rename::rename(workspace, path, offset(at), &name)?;
            renamed.charts.append(&mut renamed.traces);
            json!({"change": change(workspace, &renamed.charts), "notes": renamed.notes})
        }
        Question::Format => {
            let edits = edits(document, &ide::format::edits(document).map_err(|error| error.to_string())?);
            json!([{"path": path, "edits": edits}])
        }
    })
}

fn item(item: &ide::Completion) -> Json {
    let kind = match item.kind {
        CompletionKind::Name(kind) => format!("{kind:?}"),
        kind => format!("{kind:?}"),
    };
    let ide::Completion { label, detail, doc, text, snippet, .. } = item;
    json!({"label": label, "kind": kind, "detail": detail, "doc": doc, "text": text, "snippet": snippet})
}

/// In no order.
fn colours(workspace: &Workspace, path: &str, document: &Document) -> Json {
    let mut found = Vec::new();
    if let Some(root) = document.tree().map(|tree| tree.root()) {
        let is_plain = |kind| matches!(kind, Kind::Whitespace | Kind::Word | Kind::Punctuation);
        found.extend(root.all_tokens().filter(|it| !is_plain(it.kind)).map(|it| (it.range(), it.kind)));
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            match node.kind() {
                Kind::Name | Kind::Error => {}
                Kind::Annotation | Kind::Pragma => {
                    let name =
                        node.children().next().map(|name| TextRange::new(node.range().start(), name.range().end()));
                    found.extend(name.map(|name| (name, Kind::Annotation)));
                }
                // A word that is no name is a keyword in this place, though it is not reserved.
                _ => {
                    found
                        .extend(node.tokens().filter(|it| it.kind == Kind::Word).map(|it| (it.range(), Kind::Keyword)));
                    waiting.extend(node.children());
                }
            }
        }
    }
    let tokens = found.into_iter().map(|(span, kind)| (span, format!("{kind:?}")));
    let names = ide::colours(workspace, path).into_iter().map(|it| (it.range, format!("{:?}", it.kind)));
    tokens.chain(names).map(|(span, kind)| json!({"range": range(document, span), "kind": kind})).collect()
}
