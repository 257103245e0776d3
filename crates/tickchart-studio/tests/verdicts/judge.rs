//! Whether an explanation is true, going by an interpreter's chances.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tickchart::Value;
use tickchart_test_support::chances::{Chance, Key, Obstacle};

#[derive(Default)]
pub struct Judge {
    counts: BTreeMap<&'static str, usize>,
    /// Whether the chances have a value for each name that the studio can quote.
    pub knows_all_values: bool,
    /// The names whose values a part must quote if it has them.
    pub parameters: Vec<String>,
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap()
}

/// Without the brackets around all of it.
pub fn bare(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    });
    if text.starts_with('(') && end == Some(text.len() - 1) { bare(&text[1..text.len() - 1]) } else { text }
}

/// What an explanation says, and the obstacle that it names.
fn claim(explanation: &Json) -> (&'static str, Option<Obstacle>) {
    let sentence = text(&explanation["sentence"]);
    let (kind, obstacle) = match text(&explanation["verdict"]) {
        "taken" => return ("taken", None),
        "untried" if sentence.contains("something else came first") => return ("not tested", None),
        "outranked" => return ("outranked", None),
        "absent" if sentence.contains("came only after") => ("event too late", Obstacle::LateEvent),
        "absent" if items(&explanation["parts"]).next().is_none() => ("event absent", Obstacle::NoEvent),
        "absent" => ("event absent", Obstacle::Guard),
        "guard" if sentence.contains("on top of the stack") => ("not on top", Obstacle::NotOnTop),
        "guard" => ("guard false", Obstacle::Guard),
        "suspended" => ("suspended", Obstacle::Suspended(sentence.split('`').nth(1).unwrap().to_owned())),
        "waiting" if sentence.contains("only just entered") => ("just entered", Obstacle::JustEntered),
        "waiting" if sentence.contains("not yet") => ("count not reached", Obstacle::Uncounted),
        "waiting" => ("not finished", Obstacle::Unfinished),
        "blocked" if sentence.contains("way is closed") => ("never tested", Obstacle::Blocked),
        "blocked" if sentence.contains("task") => ("not finished", Obstacle::Unfinished),
        "blocked" => ("blocked", Obstacle::Blocked),
        "untried" if sentence.contains("is never tested") => ("never tested", Obstacle::Guard),
        "untried" => ("not reached", Obstacle::NotReached),
        other => panic!("the page has no verdict {other}"),
    };
    (kind, Some(obstacle))
}

/// Whether a transition was not even looked at.
fn is_remote(obstacle: &Obstacle) -> bool {
    matches!(obstacle, Obstacle::JustEntered | Obstacle::NoEvent | Obstacle::LateEvent | Obstacle::NotReached)
}

fn is_quoted_as(value: Value<'_>, quoted: &str) -> bool {
    let is_near = |exact: f64, quoted: &str| {
        let Ok(shown) = quoted.parse::<f64>() else { return false };
        shown == exact || (shown - exact).abs() <= 1e-5 * exact.abs() || shown.is_nan() && exact.is_nan()
    };
    let are_near =
        |exact: &[f64]| exact.iter().zip(quoted.trim_matches(['[', ']']).split(", ")).all(|(a, b)| is_near(*a, b));
    match value {
        Value::Bool(truth) => quoted == truth.to_string(),
        Value::Int(number) => quoted.parse() == Ok(f64::from(number)),
        Value::Entity(entity) => quoted == entity.to_string(),
        Value::String(name) => quoted == name,
        Value::Float(number) => is_near(number, quoted),
        Value::Vec2(components) => are_near(&components),
        Value::Vec3(components) => are_near(&components),
    }
}

/// The outcome that a reader works out for `left < right` and the like, if it has both sides, and how far apart they are.
fn as_read(comparison: &str, quoted: &[(&str, &str)]) -> Option<(bool, f64)> {
    let number =
        |side: &str| quoted.iter().find(|it| it.0 == bare(side)).map_or(bare(side), |it| it.1).parse::<f64>().ok();
    let mut splits = ["<", "<=", ">", ">=", "==", "!="].into_iter().flat_map(|symbol| {
        let places: Vec<_> =
            comparison.match_indices(&format!(" {symbol} ")).map(|(at, it)| (at, at + it.len())).collect();
        places.into_iter().map(move |(start, end)| (&comparison[..start], symbol, &comparison[end..]))
    });
    splits.find_map(|(left, symbol, right)| {
        let (left, right) = (number(left)?, number(right)?);
        let holds = match symbol {
            "!=" => left != right,
            _ => {
                left < right && symbol.contains('<')
                    || left > right && symbol.contains('>')
                    || left == right && symbol.contains('=')
            }
        };
        Some((holds, (left - right).abs()))
    })
}

fn quoted(part: &Json) -> Vec<(&str, &str)> {
    let values = items(&part["values"]).map(text).filter(|it| !it.starts_with("tested "));
    values.map(|it| it.rsplit_once(" = ").unwrap()).map(|(name, value)| (bare(name), value)).collect()
}

impl Judge {
    pub fn count(&mut self, kind: &'static str) {
        *self.counts.entry(kind).or_default() += 1;
    }

    pub fn total(&self, kind: &str) -> usize {
        self.counts.get(kind).copied().unwrap_or(0)
    }

    /// Each must have come up so often in a hundred charts. What is in brackets is no verdict.
    pub fn expect(&self, format: &str, charts: usize, least: &[(&str, usize)]) {
        println!("{format}, {charts} charts: {:?}", self.counts);
        let (unknown, known) = (self.total("(of those, false)"), self.total("(false, and another fired)"));
        assert!(unknown <= known, "of the losers with a false trigger, {unknown} are not found out, and {known} are");
        for (kind, least) in least {
            assert!(
                self.total(kind) * 100 >= least * charts,
                "only {} times {kind} in {charts} charts",
                self.total(kind)
            );
        }
    }

    /// Checks every written transition in one tick.
    pub fn tick(&mut self, keys: &[Key], frame: &Json, chances: &[Chance]) {
        let explanations: BTreeMap<_, _> =
            items(&frame["explanations"]).map(|it| (it["transition"].as_u64().unwrap(), it)).collect();
        for (id, key) in (0..).zip(keys).filter(|(_, key)| !key.0.is_empty()) {
            let (own, explanation): (Vec<_>, _) =
                (chances.iter().filter(|it| it.transition == *key).collect(), explanations.get(&id));
            let kind = match explanation {
                None if own.is_empty() => Ok("inactive"),
                None => Err("its source was active"),
                Some(explanation) => self.transition(keys, explanation, &own),
            };
            let (tick, said) = (&frame["ticks"], explanation.map_or("inactive".to_owned(), ToString::to_string));
            let kind = kind
                .unwrap_or_else(|why| panic!("tick {tick}, {key:?}: {why}\n     studio: {said}\ninterpreter: {own:?}"));
            self.count(kind);
        }
    }

    fn transition(
        &mut self,
        keys: &[Key],
        explanation: &Json,
        chances: &[&Chance],
    ) -> Result<&'static str, &'static str> {
        let ((kind, obstacle), parts) = (claim(explanation), &explanation["parts"]);
        let rival = explanation["rival"].as_u64().map(|id| &keys[id as usize]);
        let is_free = |chance: &&Chance| chance.obstacles.is_empty();
        let has_fired = |chance: &&Chance| is_free(chance) && chance.winners.contains(&chance.transition);
        // The studio must go by the time at which the transition came nearest to firing.
        let ranks: [&dyn Fn(&&Chance) -> bool; 4] =
            [&has_fired, &is_free, &|it| !it.obstacles.iter().any(is_remote), &|_| true];
        let nearest = ranks.into_iter().find(|rank| chances.iter().any(rank)).ok_or("its source was not active")?;
        let is_true = |chance: &&Chance| {
            let is_unknown = |it: &Obstacle| match it {
                Obstacle::Guard | Obstacle::Uncounted | Obstacle::Unfinished => kind == "not tested",
                _ => matches!(it, Obstacle::Blocked | Obstacle::UnknownEnd),
            };
            match &obstacle {
                _ if kind == "taken" || has_fired(chance) => kind == "taken" && has_fired(chance),
                _ if chance.obstacles.contains(&Obstacle::Unstarted) => true,
                _ if kind == "never tested" => !chance.obstacles.iter().all(is_remote),
                Some(Obstacle::Unfinished) if chance.obstacles.contains(&Obstacle::UnknownEnd) => true,
                Some(obstacle) => {
                    chance.obstacles.contains(obstacle) && rival.is_none_or(|it| chance.winners.contains(it))
                }
                None => chance.obstacles.iter().all(is_unknown) && chance.winners.contains(rival.unwrap()),
            }
        };
        let is_near = |chance: &&Chance| {
            nearest(chance)
                || kind == "not tested"
                || !chances.iter().any(is_free) && !obstacle.as_ref().is_some_and(is_remote)
        };
        let fitting: Vec<&Chance> = chances.iter().copied().filter(|it| is_near(it) && is_true(it)).collect();
        let is_unstarted = |chance: &Chance| chance.obstacles.contains(&Obstacle::Unstarted);
        if fitting.is_empty() {
            return Err("the verdict or its rival is wrong");
        } else if !fitting.iter().any(|it| is_unstarted(it) || items(parts).all(|part| self.agrees(part, it))) {
            return Err("a value is wrong");
        }
        if kind == "not tested" && !fitting.iter().any(is_free) {
            self.count("(of those, false)");
        } else if obstacle == Some(Obstacle::Guard) && fitting.iter().all(|it| !it.winners.is_empty()) {
            self.count("(false, and another fired)");
        }
        items(parts).try_for_each(|part| self.check_reading(part, text(&explanation["sentence"])))?;
        Ok(kind)
    }

    fn agrees(&self, part: &Json, chance: &Chance) -> bool {
        let is_right = |name: &str, quoted: &str, must_be_known: bool| {
            let mut known = chance.values.iter().filter(|(known, _)| known == name).peekable();
            if known.peek().is_none() { !must_be_known } else { known.any(|(_, value)| is_quoted_as(*value, quoted)) }
        };
        is_right(bare(text(&part["text"])), &part["holds"].to_string(), false)
            && quoted(part).into_iter().all(|(name, value)| is_right(name, value, self.knows_all_values))
    }

    /// The values must give the part's outcome, and show each parameter.
    fn check_reading(&mut self, part: &Json, sentence: &str) -> Result<(), &'static str> {
        let (written, values) = (bare(text(&part["text"])), quoted(part));
        let tested = items(&part["values"]).find_map(|it| text(it).strip_prefix("tested "));
        for (holds, distance) in tested.into_iter().chain([written]).filter_map(|it| as_read(it, &values)) {
            if part["holds"] != holds {
                return Err("its values look as if they gave the other outcome");
            } else if distance > 0.0 && distance < 1e-9 {
                self.count("(close calls)");
            }
        }
        if part["isCulprit"] == true
            && !items(&part["values"]).chain([&part["text"]]).all(|it| sentence.contains(text(it)))
        {
            return Err("the sentence leaves out a culprit");
        }
        let is_in = |name: &str| {
            let is_whole = |at: usize| {
                !written[at + name.len()..].starts_with(char::is_alphanumeric) && !written[..at].ends_with("pre(")
            };
            written != name && written.match_indices(name).any(|(at, _)| is_whole(at))
        };
        // The time of a wait is fixed on entry, and a signal has had other values since.
        let is_gone = |name: &str| written.starts_with("after(") && name.contains(['(', '.']);
        let wanted: Vec<_> = self.parameters.iter().filter(|name| is_in(name) && !is_gone(name)).collect();
        if !wanted.iter().all(|name| values.iter().any(|(quoted, _)| quoted.starts_with(*name))) {
            return Err("a parameter's value is left out");
        }
        (0..wanted.len()).for_each(|_| self.count("(parameters)"));
        values.iter().for_each(|_| self.count("(values)"));
        Ok(())
    }
}
