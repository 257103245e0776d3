//! Carries the annotations for verification into the outline. The verifier reads their values.

use tickchart_program::Annotation;

use super::Elaborator;
use super::declarations::Declared;
use crate::sccharts::syntax::ast;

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

impl Elaborator<'_> {
    pub(super) fn read_properties(&mut self, main: &ast::Chart) {
        for chart in self.library.used_by(main) {
            for annotation in chart.annotations.iter().filter(|found| NAMES.iter().any(|name| found.is(name))) {
                self.keep_annotation(annotation, chart.name.span != main.name.span);
            }
        }
    }

    /// Gives a range on a declaration the name of the variable. It gets a copy for each further variable.
    pub(super) fn name_assumed_range(&mut self, declared: Declared) {
        let Some([least, _]) = declared.annotation("AssumeRange").map(|range| &range.values[..]) else { return };
        let (location, name) = (self.location(least.span), &declared.name().text);
        self.builder.spend(self.builder.program.outline.annotations.len());
        let annotations = &mut self.outline().annotations;
        let Some(range) = annotations.iter_mut().find(|range| range.location == location && !range.is_referenced)
        else {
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

    fn keep_annotation(&mut self, annotation: &ast::Annotation, is_referenced: bool) {
        let location = self.location(annotation.values.first().unwrap_or(&annotation.name).span);
        let values = annotation.values.iter().map(|value| value.text.clone()).collect();
        let name = annotation.name.text.to_ascii_lowercase();
        self.outline().annotations.push(Annotation { name, values, is_referenced, location });
    }
}
