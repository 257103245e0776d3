//! SVG's elements. A chart's text reaches the output only through [`SvgWriter::words`].

use std::fmt::{self, Display, Write};

use crate::{Point, Rect, Text, TextStyle};

/// A length, to a tenth of a pixel.
pub struct Short(pub f64);

impl Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0 into 0.
        ((self.0 * 10.0).round() / 10.0 + 0.0).fmt(out)
    }
}

struct At(Point);

impl Display for At {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", Short(self.0.x), Short(self.0.y))
    }
}

#[derive(Default)]
pub struct SvgWriter(pub String);

impl SvgWriter {
    pub fn markup(&mut self, markup: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.0, "{markup}");
    }

    pub fn words(&mut self, words: &str) {
        for character in words.chars() {
            match character {
                '&' => self.0.push_str("&amp;"),
                '<' => self.0.push_str("&lt;"),
                '>' => self.0.push_str("&gt;"),
                '"' => self.0.push_str("&quot;"),
                '\'' => self.0.push_str("&#39;"),
                other => self.0.push(other),
            }
        }
    }

    pub fn rect(&mut self, class: &str, bounds: Rect, radius: f64) {
        let [x, y, width, height, radius] = [bounds.x, bounds.y, bounds.width, bounds.height, radius].map(Short);
        self.markup(format_args!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#
        ));
    }

    pub fn circle(&mut self, class: &str, centre: Point, radius: f64) {
        let (x, y) = (Short(centre.x), Short(centre.y));
        self.markup(format_args!(r#"<circle class="{class}" cx="{x}" cy="{y}" r="{radius}"/>"#));
    }

    pub fn polygon(&mut self, class: &str, points: &[Point]) {
        self.markup(format_args!(r#"<polygon class="{class}" points=""#));
        for (index, point) in points.iter().enumerate() {
            self.markup(format_args!("{}{}", if index == 0 { "" } else { " " }, At(*point)));
        }
        self.markup(r#""/>"#);
    }

    /// A line whose corners are rounded by up to `radius`.
    pub fn line(&mut self, class: &str, points: &[Point], radius: f64) {
        let [first, .., last] = points else { return };
        self.markup(format_args!(r#"<path class="{class}" d="M{}"#, At(*first)));
        for turn in points.windows(3) {
            let (before, corner, after) = (turn[0], turn[1], turn[2]);
            let reach = |to: Point| corner.towards(to, radius.min(corner.distance(to) / 2.0));
            self.markup(format_args!("L{}Q{} {}", At(reach(before)), At(corner), At(reach(after))));
        }
        self.markup(format_args!(r#"L{}"/>"#, At(*last)));
    }

    pub fn texts(&mut self, texts: &[Text]) {
        texts.iter().for_each(|text| self.text(text));
    }

    fn text(&mut self, text: &Text) {
        let class = match text.style {
            TextStyle::Title => "tc-sans tc-title",
            TextStyle::Name => "tc-sans tc-name",
            TextStyle::Connector => "tc-sans tc-connector-name",
            TextStyle::Region => "tc-sans tc-region-name",
            TextStyle::Code => "tc-mono tc-code",
            TextStyle::Remark => "tc-mono tc-remark",
            TextStyle::Trigger => "tc-mono tc-trigger",
            TextStyle::Effect => "tc-mono tc-effect",
            TextStyle::Symbol => "tc-mono tc-symbol",
        };
        let baseline = text.bounds.centre().y + 0.35 * text.style.font_size();
        // With a given length, the text keeps within its room in whatever font the viewer has.
        let [x, y, length] = [text.bounds.x, baseline, text.bounds.width].map(Short);
        self.markup(format_args!(
            r#"<text class="{class}" x="{x}" y="{y}" textLength="{length}" lengthAdjust="spacingAndGlyphs">"#
        ));
        let (lead, rest) = text.content.split_at_checked(text.lead).unwrap_or(("", &text.content));
        if !lead.is_empty() {
            let class =
                if matches!(text.style, TextStyle::Trigger | TextStyle::Effect) { "tc-priority" } else { "tc-keyword" };
            self.markup(format_args!(r#"<tspan class="{class}">"#));
            self.words(lead);
            self.markup("</tspan>");
        }
        self.words(rest);
        self.markup("</text>");
    }
}
