//! Turns a path of the model into a trace, and has the runtime confirm it.

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};
use tickchart::{Chart, LoadOptions};
use tickchart_program::arithmetic::{fold_unary, random_step};
use tickchart_program::{Constant, FunctionId, Parameter, Program, SignalId, UnaryOp, ValueType};
use tickchart_trace::{Player, Tick};

use crate::coverage::Coverage;
use crate::instrumented::{NEW_TICK, Observed};
use crate::machine::{Choice, generator_for};
use crate::model::{Channel, Draws, Model, SourceId, split_calls};
use crate::range::Range;
use crate::search::{Label, Path, Step};

/// Seeds that are tried for one tick's draws, and how often the draws may turn out to come in another order.
const SEEDS: u64 = 1 << 22;
const ORDERS: usize = 32;

/// Inputs under which the runtime breaks a property.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// A line of a `.jsonl` trace for each tick, with what the chart does as its `expect`.
    pub ticks: Vec<Json>,
    /// For a run without end: the tick that follows the last one, again and again.
    pub loop_start: Option<usize>,
    /// Whether it is certain that no shorter run breaks the property. For a loop, this is about the way into it.
    pub is_shortest: bool,
    /// What the run goes through.
    pub coverage: Coverage,
}

impl Counterexample {
    /// The text of a `.jsonl` trace, with `title` as a comment.
    pub fn to_trace(&self, title: &str) -> String {
        let mut text = format!("// {}\n", title.replace(char::is_control, " "));
        for (index, tick) in self.ticks.iter().enumerate() {
            if self.loop_start == Some(index) {
                text += &format!("// {}\n", tickchart_trace::Notes::LOOP);
            }
            text += &format!("{tick}\n");
        }
        text
    }
}

pub struct Replay<'a> {
    pub program: &'a Program,
    pub options: &'a LoadOptions,
    pub observed: &'a Observed,
    pub model: &'a Model,
}

type Outcome<T> = Result<T, String>;

/// A finite number that is infinite in 32 bits.
const BEYOND_SINGLE: f64 = 1e39;

/// Plays a line on an observed program.
fn step(player: &mut Player, line: &Json) -> Outcome<Json> {
    let mut line = line.clone();
    line["set"][NEW_TICK] = true.into();
    let report = player.step(&Tick::from_json(&line), "counterexample".as_ref());
    report.map(|report| report.to_json()).map_err(|error| error.to_string())
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Groups cells into a value.
fn value(ty: ValueType, cells: &mut impl Iterator<Item = Json>) -> Json {
    if ty.cells() > 1 { cells.take(ty.cells()).collect() } else { cells.next().unwrap_or_default() }
}

fn argument(parameter: &Parameter, cells: &mut impl Iterator<Item = Json>) -> Json {
    match parameter.length {
        Some(length) => (0..length).map(|_| value(parameter.ty, cells)).collect(),
        None => value(parameter.ty, cells),
    }
}

/// What the host does in one tick.
#[derive(Default)]
struct Plan {
    set: Map<String, Json>,
    sends: Vec<(SignalId, Vec<Constant>)>,
    answers: HashMap<FunctionId, Vec<Vec<Constant>>>,
    draws: HashMap<FunctionId, Vec<Range>>,
    seed: Option<u64>,
    starts: bool,
}

impl Replay<'_> {
    fn player(&self, program: &Program) -> Outcome<Player> {
        let chart = Chart::from_program(program.clone(), self.options);
        chart.and_then(|chart| Player::new(chart, self.model.delta_time)).map_err(|error| error.to_string())
    }

    /// An error says how the runtime departed from the path.
    pub fn confirm(&self, path: &Path, is_shortest: bool) -> Outcome<Counterexample> {
        let again = &path.steps[path.loop_start.unwrap_or(path.steps.len())..];
        let steps: Vec<_> = path.steps.iter().chain(again).collect();
        let mut ticks = self.lines(&steps)?;

        let mut player = self.player(&self.observed.program)?;
        for (index, (line, wanted)) in ticks.iter().zip(steps).enumerate() {
            let values = &step(&mut player, line)?["values"];
            let bit = |index: usize| Label::from(values[format!("#condition {index}")] == true) << index;
            if (0..self.observed.conditions.len()).map(bit).sum::<Label>() != wanted.label << 1 | 1 {
                return Err(format!("tick {index} ends differently"));
            }
        }

        ticks.truncate(path.steps.len());
        let (mut player, mut coverage) = (self.player(self.program)?, Coverage::default());
        Coverage::subscribe(player.chart_mut()).map_err(|error| error.to_string())?;
        for line in &mut ticks {
            let report = player.step(&Tick::from_json(line), "counterexample".as_ref());
            let mut expectation = report.map_err(|error| error.to_string())?.to_expectation();
            let is_empty = |part: &Json| *part == json!([]) || *part == json!({});
            expectation.as_object_mut().into_iter().for_each(|parts| parts.retain(|_, part| !is_empty(part)));
            line["expect"] = expectation;
            coverage.note(player.chart());
        }
        Ok(Counterexample { ticks, loop_start: path.loop_start, is_shortest, coverage })
    }

    fn to_json(&self, value: Constant) -> Json {
        match value {
            Constant::Bool(value) => value.into(),
            Constant::Int(value) => value.into(),
            Constant::Float(value) if value.is_infinite() => BEYOND_SINGLE.copysign(value).into(),
            Constant::Float(value) => value.into(),
            Constant::Entity(value) => value.into(),
            Constant::String(id) => {
                let strings = &self.model.program.strings;
                strings
                    .get(id.index())
                    .cloned()
                    .unwrap_or_else(|| {
                        let others =
                            (0..).map(|number| format!("text {number}")).filter(|text| !strings.contains(text));
                        { others }.nth(id.index() - strings.len()).unwrap_or_default()
                    })
                    .into()
            }
        }
    }

    fn plainest(&self, sources: impl IntoIterator<Item = SourceId>) -> Vec<Constant> {
        sources.into_iter().map(|source| self.model.sources[source as usize].range.plainest()).collect()
    }

    /// `inputs` has what each input was last set to.
    fn plan(&self, step: &Step, inputs: &mut HashMap<SourceId, Constant>) -> Plan {
        let (mut plan, sources) = (Plan::default(), &self.model.sources);
        for source in sources.iter().filter(|source| source.is_restricted && matches!(source.channel, Channel::Input)) {
            plan.set.insert(source.name.clone(), self.to_json(source.range.plainest()));
        }
        for &Choice { source: id, range, sample } in &step.choices {
            let (source, value) = (&sources[id as usize], sample.unwrap_or_else(|| range.plainest()));
            match &source.channel {
                Channel::Input | Channel::Setting if range == source.range && !source.is_restricted => {}
                // A signal is absent unless it is set.
                Channel::Setting if source.ty.is_none() && value == Constant::Bool(false) => {}
                Channel::Unseen => {}
                Channel::Start => plan.starts = value == Constant::Bool(true),
                Channel::Input | Channel::Setting => {
                    let kept = inputs.get(&id).copied().filter(|last| sample.is_none() && range.contains(*last));
                    inputs.insert(id, kept.unwrap_or(value));
                    plan.set.insert(source.name.clone(), self.to_json(inputs[&id]));
                }
                Channel::Send(signals) => {
                    if let Some(signal) = (range.scale.key(value) as usize).checked_sub(1).map(|index| signals[index]) {
                        let is_cell = |id: &SourceId| matches!(sources[*id as usize].channel, Channel::Payload(of, _) if of == signal);
                        plan.sends.push((signal, self.plainest((0..sources.len() as SourceId).filter(is_cell))));
                    }
                }
                Channel::Payload(_, cell) => plan.sends.last_mut().into_iter().for_each(|send| send.1[*cell] = value),
                Channel::Answer(function, cell) => {
                    let answers = plan.answers.entry(*function).or_default();
                    answers.extend((*cell == 0).then(Vec::new));
                    answers.last_mut().into_iter().for_each(|answer| answer.push(value));
                }
                Channel::Draw(function) => plan.draws.entry(*function).or_default().push(range),
                Channel::Seed => {
                    plan.seed = (0..16).find(|seed| sample == Some(Constant::Entity(generator_for(*seed))));
                }
            }
        }
        plan
    }

    fn send(&self, (signal, cells): &(SignalId, Vec<Constant>)) -> Json {
        let signal = &self.program.outline.signals[signal.index()];
        let mut cells = cells.iter().map(|cell| self.to_json(*cell));
        let mut argument = |parameter| argument(parameter, &mut cells);
        let data = match &signal.parameters[..] {
            [] => return signal.name.clone().into(),
            all if all.iter().all(|each| !each.name.is_empty()) => {
                all.iter().map(|parameter| (&parameter.name, argument(parameter))).collect()
            }
            [only] => argument(only),
            all => all.iter().map(argument).collect(),
        };
        json!({"name": signal.name, "data": data})
    }

    /// The answer to the call with this number at one place.
    fn answer(&self, plan: &Plan, site: FunctionId, number: usize) -> Json {
        let planned = plan.answers.get(&site).and_then(|answers| answers.get(number)).cloned();
        let cells = planned.unwrap_or_else(|| self.plainest(self.model.answers[site.index()].iter().copied()));
        let (function, mut cells) =
            (&self.model.program.functions[site.index()], cells.iter().map(|cell| self.to_json(*cell)));
        let result = function.result.map(|ty| value(ty, &mut cells));
        if !function.parameters.iter().any(|parameter| parameter.by_reference) {
            return result.unwrap_or_default();
        }
        let given =
            |parameter: &Parameter| if parameter.by_reference { argument(parameter, &mut cells) } else { Json::Null };
        let arguments = ("args", function.parameters.iter().map(given).collect());
        result.map(|result| ("result", result)).into_iter().chain([arguments]).collect()
    }

    /// The model knows the calls by their places, and only those that matter to it. A run of a program with a name
    /// for each place shows the order of all calls and draws.
    fn lines(&self, steps: &[&Step]) -> Outcome<Vec<Json>> {
        let (program, originals) = split_calls(&self.observed.program, Draws::Seeded);
        let sites = || (self.observed.program.functions.len()..originals.len()).map(FunctionId::new);
        let (mut player, mut inputs, mut lines) = (self.player(&program)?, HashMap::new(), Vec::new());
        for step in steps {
            let plan = self.plan(step, &mut inputs);
            let mut line =
                if plan.starts { json!({"start": true, "tick": false}) } else { json!({"dt": self.model.delta_time}) };
            if !plan.set.is_empty() {
                line["set"] = plan.set.clone().into();
            }
            if !plan.sends.is_empty() {
                line["send"] = plan.sends.iter().map(|send| self.send(send)).collect();
            }
            plan.seed.into_iter().for_each(|seed| line["seed"] = seed.into());
            let answers = |site: FunctionId| {
                let count = plan.answers.get(&site).map_or(0, Vec::len);
                (format!("#{}", site.0), (0..=count).map(|number| self.answer(&plan, site, number)).collect::<Json>())
            };
            let answers = sites().filter(|site| originals[site.index()].is_some()).map(answers).collect();

            let mut returns = Map::new();
            for (site, number) in self.run_with_draws(&mut player, &mut line, answers, &plan)? {
                if let Some(original) = originals[site.index()] {
                    let list = returns.entry(&program.functions[original.index()].name).or_insert_with(|| json!([]));
                    list.as_array_mut().into_iter().for_each(|list| list.push(self.answer(&plan, site, number)));
                }
            }
            if !returns.is_empty() {
                line["returns"] = returns.into();
            }
            lines.push(line);
        }
        Ok(lines)
    }

    /// Plays a line, and gives it a seed under which the draws come out as planned. Returns the place of each call
    /// and draw, and how many came before it there.
    fn run_with_draws(
        &self,
        player: &mut Player,
        line: &mut Json,
        answers: Json,
        plan: &Plan,
    ) -> Outcome<Vec<(FunctionId, usize)>> {
        let instance = player.instance();
        let before = player.chart().snapshot_instance(instance).map_err(|error| error.to_string())?;
        let mut seeds = 0..SEEDS;
        for _ in 0..ORDERS {
            let mut guided = line.clone();
            guided["returns"] = answers.clone();
            let (mut calls, mut counts, mut draws, mut fits) = (Vec::new(), HashMap::new(), Vec::new(), true);
            for call in items(&step(player, &guided)?["calls"]) {
                let site = call["name"].as_str().and_then(|name| name.strip_prefix('#')?.parse().ok()).map(FunctionId);
                let Some(site) = site.filter(|site| site.index() < self.model.originals.len()) else { continue };
                let number = *counts.entry(site).and_modify(|count| *count += 1).or_insert(0);
                calls.push((site, number));
                if self.model.originals[site.index()].is_none() {
                    let range = plan.draws.get(&site).and_then(|ranges| ranges.get(number));
                    fits &= range
                        .zip(call["args"][0].as_f64())
                        .is_none_or(|(range, drawn)| range.contains(Constant::Float(drawn)));
                    draws.push(range);
                }
            }
            // Without a seed of its own, a tick in a loop would draw other numbers in each round.
            if fits && (line.get("seed").is_some() || draws.iter().all(Option::is_none)) {
                return Ok(calls);
            }
            line["seed"] = seeds.find(|seed| self.draws_fit(*seed, &draws)).ok_or("no seed gives these draws")?.into();
            player.chart_mut().restore_instance(instance, &before).map_err(|error| error.to_string())?;
        }
        Err("no seed gives these draws".to_owned())
    }

    fn draws_fit(&self, seed: u64, draws: &[Option<&Range>]) -> bool {
        let mut generator = generator_for(seed);
        draws.iter().all(|range| {
            generator = random_step(generator);
            let drawn = fold_unary(UnaryOp::RandomFloat, Constant::Entity(generator), self.model.precision());
            range.zip(drawn).is_none_or(|(range, drawn)| range.contains(drawn))
        })
    }
}
