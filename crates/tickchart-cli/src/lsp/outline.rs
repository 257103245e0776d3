//! The questions about a whole file: its symbols, folds, colours and hints.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolParams, FoldingRange, FoldingRangeKind, FoldingRangeParams,
    InlayHint, InlayHintParams, Location, Position, SemanticTokensParams, SymbolInformation, WorkspaceSymbolParams,
};
use serde_json::json;
use tickchart_ide::{self as ide, Fold, FoldKind, Hint, Symbol};

use super::capabilities::Capabilities;
use super::client::Answer;
use super::documents::Documents;
use super::kinds::{symbol_kind, token_type};
use super::positions::Text;
use super::project::Project;

/// An editor asks again as the query grows.
const MOST_SYMBOLS: usize = 1000;

#[allow(deprecated, reason = "the field has to be given")]
fn nested(text: &Text, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let symbol = |Symbol { name, detail, kind, range, name_range, children }| DocumentSymbol {
        name,
        detail: Some(detail),
        kind: symbol_kind(kind),
        tags: None,
        deprecated: None,
        range: text.range(range.cover(name_range)),
        selection_range: text.range(name_range),
        children: Some(nested(text, children)),
    };
    symbols.into_iter().map(symbol).collect()
}

/// A file's symbols, each before those inside it.
#[allow(deprecated, reason = "the field has to be given")]
fn flat(documents: &Documents, path: &str) -> Answer<Vec<SymbolInformation>> {
    let (text, uri, mut found) = (documents.text(path)?, documents.uri(path), Vec::new());
    let mut waiting: Vec<_> = ide::symbols(&documents.workspace, path).into_iter().rev().map(|it| (it, None)).collect();
    while let Some((Symbol { name, kind, name_range, children, .. }, container_name)) = waiting.pop() {
        waiting.extend(children.into_iter().rev().map(|child| (child, Some(name.clone()))));
        found.push(SymbolInformation {
            location: Location { uri: uri.clone(), range: text.range(name_range) },
            base_symbol_information: BaseSymbolInformation {
                name,
                kind: symbol_kind(kind),
                tags: None,
                container_name,
            },
            deprecated: None,
        });
    }
    Ok(found)
}

pub fn symbols(documents: &Documents, capabilities: &Capabilities, params: DocumentSymbolParams) -> Answer {
    let (path, text) = documents.file(&params.text_document.uri)?;
    Ok(if !documents.is_chart(&path) {
        json!([])
    } else if capabilities.has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport") {
        json!(nested(&text, ide::symbols(&documents.workspace, &path)))
    } else {
        json!(flat(documents, &path)?)
    })
}

/// Those whose names have the query's letters in its order, in any case.
pub fn search(documents: &Documents, project: &Project, params: WorkspaceSymbolParams) -> Vec<SymbolInformation> {
    let query = params.query.to_lowercase();
    let fits = |symbol: &SymbolInformation| {
        let mut letters = symbol.base_symbol_information.name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let charts = project.charts(documents).take_while(|_| !documents.workspace.cancellation().is_set());
    charts.flat_map(|path| flat(documents, path).unwrap_or_default()).filter(fits).take(MOST_SYMBOLS).collect()
}

pub fn folds(documents: &Documents, params: FoldingRangeParams) -> Answer<Vec<FoldingRange>> {
    let (path, text) = documents.file(&params.text_document.uri)?;
    let fold = |Fold { range, kind }| FoldingRange {
        start_line: text.position(range.start()).line,
        end_line: text.position(range.end()).line,
        kind: match kind {
            FoldKind::Block => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
        },
        ..FoldingRange::default()
    };
    Ok(ide::folds(&documents.workspace, &path).into_iter().map(fold).collect())
}

/// Five numbers for each name, of which the place is counted from the name before.
pub fn colours(documents: &Documents, params: SemanticTokensParams) -> Answer {
    let (path, text) = documents.file(&params.text_document.uri)?;
    let (mut data, mut previous) = (Vec::new(), Position { line: 0, character: 0 });
    for colour in ide::colours(&documents.workspace, &path) {
        let start = text.position(colour.range.start());
        data.extend([
            start.line - previous.line,
            start.character - if start.line == previous.line { previous.character } else { 0 },
            text.encoding.measure(&text.document.text()[colour.range]),
            token_type(colour.kind),
            u32::from(colour.is_definition) | u32::from(colour.is_read_only) << 1,
        ]);
        previous = start;
    }
    Ok(json!({"data": data}))
}

pub fn hints(documents: &Documents, params: InlayHintParams) -> Answer<Vec<InlayHint>> {
    let (path, text) = documents.file(&params.text_document.uri)?;
    let hint = |Hint { at, label, tooltip, pad_left, pad_right }| InlayHint {
        position: text.position(at),
        label: label.into(),
        kind: None,
        text_edits: None,
        tooltip: (!tooltip.is_empty()).then(|| tooltip.into()),
        padding_left: Some(pad_left),
        padding_right: Some(pad_right),
        data: None,
    };
    let (wanted, hints) = (text.span(params.range), ide::hints(&documents.workspace, &path));
    Ok(hints.into_iter().filter(|hint| wanted.contains_inclusive(hint.at)).map(hint).collect())
}
