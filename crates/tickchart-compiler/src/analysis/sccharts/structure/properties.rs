//! Carries the annotations for verification into the outline. The verifier reads their values.

use tickchart_program::Annotation;

use crate::analysis::sccharts::ast;
use crate::analysis::sccharts::context::Context;
use crate::analysis::sccharts::declarations::Declared;

const NAMES: [&str; 10] = [
    "Invariant",
    "LTL",
    "CTL",
    "Goal",
    "Assume",
    "Fair",
    "AssumeRange",
    "DefaultAssumeRange",
    "AssumeFreeGuards",
    "AssumeUntouched",
];

/// `charts` are the main one and then those that it uses.
pub fn read(cx: &mut Context, charts: &[&ast::Chart]) {
    for (position, chart) in charts.iter().enumerate() {
        for annotation in chart.annotations.iter().filter(|found| NAMES.iter().any(|name| found.is(name))) {
            keep_annotation(cx, annotation, position > 0);
        }
    }
}

/// Gives a range on a declaration the name of the variable. It gets a copy for each further variable.
pub fn name_assumed_range(cx: &mut Context, declared: Declared) {
    let Some([least, _]) = declared.annotation("AssumeRange").map(|range| &range.values[..]) else { return };
    let (location, name) = (cx.sources.location(least.span), &declared.name().text);
    cx.spend(cx.outline.annotations.len());
    let annotations = &mut cx.outline.annotations;
    let Some(range) = annotations.iter_mut().find(|range| range.location == location && !range.is_referenced) else {
        return;
    };
    if range.values.len() == 2 {
        range.values.insert(0, name.clone());
    } else {
        let mut copy = range.clone();
        copy.values[0].clone_from(name);
        annotations.push(copy);
    }
}

fn keep_annotation(cx: &mut Context, annotation: &ast::Annotation, is_referenced: bool) {
    let location = cx.sources.location(annotation.values.first().unwrap_or(&annotation.name).span);
    let values = annotation.values.iter().map(|value| value.text.clone()).collect();
    let name = annotation.name.text.to_ascii_lowercase();
    cx.outline.annotations.push(Annotation { name, values, is_referenced, location });
}
