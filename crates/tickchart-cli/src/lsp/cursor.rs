//! The questions about one place in a file.

use gen_lsp_types::{
    ActiveParameter, CompletionItem, CompletionParams, DocumentHighlight, Documentation, Hover, InsertTextFormat,
    Location, MarkupContent, MarkupKind, ParameterInformation, ParameterInformationLabel, ReferenceParams,
    SignatureHelp, SignatureInformation, TextDocumentPositionParams, TextEdit,
};
use tickchart_ide::{self as ide, Completion, Completions, Language, TextRange, TextSize};

use super::capabilities::Capabilities;
use super::client::Answer;
use super::documents::Documents;
use super::kinds::item_kind;

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn documentation(doc: String) -> Option<Documentation> {
    (!doc.is_empty()).then(|| markdown(doc).into())
}

pub fn completion(
    documents: &Documents,
    capabilities: &Capabilities,
    params: CompletionParams,
) -> Answer<Vec<CompletionItem>> {
    let (path, text, at) = documents.cursor(&params.text_document_position_params)?;
    let follows_sign = params.context.is_some_and(|context| context.trigger_character.is_some());
    let complete = if follows_sign { ide::completions_after_sign } else { ide::completions };
    let Completions { range, items } = complete(&documents.workspace, &path, at);
    let (range, ending) = (text.range(range), documents.line_ending(&path));
    let has_snippets = capabilities.has("textDocument.completion.completionItem.snippetSupport");
    let item = |(rank, Completion { label, kind, detail, doc, text, snippet }): (usize, Completion)| {
        let snippet = snippet.filter(|_| has_snippets);
        CompletionItem {
            label,
            kind: Some(item_kind(&kind)),
            detail: Some(detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(doc),
            sort_text: Some(format!("{rank:06}")),
            insert_text_format: snippet.as_ref().map(|_| InsertTextFormat::Snippet),
            text_edit: Some(TextEdit { range, new_text: snippet.unwrap_or(text).replace('\n', ending) }.into()),
            ..CompletionItem::default()
        }
    };
    Ok(items.into_iter().enumerate().map(item).collect())
}

pub fn hover(documents: &Documents, params: TextDocumentPositionParams) -> Answer<Option<Hover>> {
    let (path, text, at) = documents.cursor(&params)?;
    let language = match text.document.language() {
        Some(Language::Sctx) => "sctx",
        Some(Language::Behavior) => "tickchart-behavior",
        _ => "text",
    };
    Ok(ide::hover(&documents.workspace, &path, at).map(|ide::Hover { range, code, doc }| {
        // The fence is longer than any run of backticks in the code, which so stays text.
        let fence = "`".repeat(3 + code.split(|it| it != '`').map(str::len).max().unwrap_or(0));
        let value = if code.is_empty() { doc } else { format!("{fence}{language}\n{code}\n{fence}\n{doc}") };
        Hover { contents: markdown(value).into(), range: Some(text.range(range)) }
    }))
}

pub fn signature(
    documents: &Documents,
    capabilities: &Capabilities,
    params: TextDocumentPositionParams,
) -> Answer<Option<SignatureHelp>> {
    let (path, text, at) = documents.cursor(&params)?;
    let Some(signature) = ide::signature(&documents.workspace, &path, at) else { return Ok(None) };
    let has_offsets =
        capabilities.has("textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport");
    let column = |offset: TextSize| text.encoding.measure(&signature.label[TextRange::up_to(offset)]);
    let parameter = |range: &TextRange| ParameterInformation {
        label: match has_offsets {
            true => ParameterInformationLabel::Tuple((column(range.start()), column(range.end()))),
            false => ParameterInformationLabel::String(signature.label[*range].to_owned()),
        },
        documentation: None,
    };
    let information = SignatureInformation {
        parameters: Some(signature.parameters.iter().map(parameter).collect()),
        label: signature.label,
        documentation: documentation(signature.doc),
        active_parameter: None,
    };
    let active_parameter = Some(ActiveParameter::Int(signature.active as u32));
    Ok(Some(SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter }))
}

pub fn definition(documents: &Documents, params: TextDocumentPositionParams) -> Answer<Vec<Location>> {
    let (path, _, at) = documents.cursor(&params)?;
    Ok(documents.locations(&ide::definitions(&documents.workspace, &path, at)))
}

pub fn references(documents: &Documents, params: ReferenceParams) -> Answer<Vec<Location>> {
    let (path, _, at) = documents.cursor(&params.text_document_position_params)?;
    Ok(documents.locations(&ide::references(&documents.workspace, &path, at, params.context.include_declaration)))
}

pub fn highlights(documents: &Documents, params: TextDocumentPositionParams) -> Answer<Vec<DocumentHighlight>> {
    let (path, text, at) = documents.cursor(&params)?;
    let ranges = ide::highlights(&documents.workspace, &path, at).into_iter();
    Ok(ranges.map(|range| DocumentHighlight { range: text.range(range), kind: None }).collect())
}
