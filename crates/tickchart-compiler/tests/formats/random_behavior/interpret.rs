//! The rules of `.behavior`, by walking the statements. Each tick lasts a second.

use super::script::{Behavior, Condition, INPUTS, Repeat, Statement};

/// What a frame has left to do.
enum Task<'a> {
    Run(&'a Statement),
    Test { repeat: &'a Repeat, body: &'a [Statement], passes: usize },
    EndOfPass { has_waited: bool },
}

#[derive(Clone, Copy)]
enum Wait {
    Nothing,
    Seconds(usize),
    Action(usize),
    Cancelled(usize),
}

struct Frame<'a> {
    behavior: usize,
    n: usize,
    /// The next is last.
    tasks: Vec<Task<'a>>,
    wait: Wait,
}

/// The tick is over.
struct Stop;

pub struct Machine<'a> {
    script: &'a [Behavior],
    depth: usize,
    frames: Vec<Frame<'a>>,
    has_started: bool,
    /// How long the present reaction lasts.
    seconds: usize,
    pub inputs: [bool; INPUTS.len()],
    /// The last tick's calls and faults.
    pub events: Vec<String>,
    /// Its `if`s and changes of behavior, each with the `n` that it saw and whether it held or was carried out.
    pub decisions: Vec<(&'a Statement, usize, bool)>,
    /// The behaviors whose turn it was, and with `true` those that it entered.
    pub visits: Vec<(usize, bool)>,
}

impl<'a> Machine<'a> {
    pub fn new(script: &'a [Behavior], depth: usize) -> Self {
        let (frames, inputs, events, decisions, visits) = Default::default();
        let mut machine =
            Self { script, depth, frames, has_started: false, seconds: 1, inputs, events, decisions, visits };
        machine.begin(0);
        machine
    }

    pub fn active(&self) -> Option<String> {
        self.frames.last().map(|frame| format!("B{}", frame.behavior))
    }

    fn begin(&mut self, behavior: usize) {
        let sequence = self.script[behavior].sequence.iter();
        let tasks = sequence.flat_map(|steps| steps.iter().chain([&Statement::Return])).rev().map(Task::Run).collect();
        self.frames.push(Frame { behavior, n: behavior, tasks, wait: Wait::Nothing });
    }

    fn top(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().unwrap()
    }

    fn holds(&mut self, condition: Condition) -> bool {
        match condition {
            Condition::Input(input) => self.inputs[input],
            Condition::Both(first, second) => self.inputs[first] && self.inputs[second],
            Condition::IsEven => self.top().n.is_multiple_of(2),
        }
    }

    fn decide(&mut self, statement: &'a Statement, condition: Condition) -> bool {
        let (n, holds) = (self.top().n, self.holds(condition));
        self.decisions.push((statement, n, holds));
        holds
    }

    pub fn tick(&mut self, done: bool) {
        self.events.clear();
        self.decisions.clear();
        self.visits.clear();
        if !std::mem::replace(&mut self.has_started, true) && done {
            self.step(false);
            self.seconds = 0;
        }
        self.step(done);
        self.seconds = 1;
    }

    fn step(&mut self, done: bool) {
        if let Some(frame) = self.frames.last_mut() {
            if let (Wait::Action(_), true) = (frame.wait, done) {
                frame.wait = Wait::Nothing;
            }
            self.visits.push((frame.behavior, false));
            let transition = &self.script[frame.behavior].transition;
            _ = self.react(transition).and_then(|()| self.resume());
        }
    }

    fn react(&mut self, block: &'a [Statement]) -> Result<(), Stop> {
        block.iter().try_for_each(|statement| match statement {
            Statement::If(test, then, otherwise) => {
                let block = if self.decide(statement, *test) { then } else { otherwise };
                self.react(block)
            }
            _ => self.simple(statement),
        })
    }

    fn issue(&mut self, action: usize) {
        let n = self.top().n;
        self.events.push(format!("act{action} {n}"));
    }

    /// A statement that means the same in both sections.
    fn simple(&mut self, statement: &'a Statement) -> Result<(), Stop> {
        let n = self.top().n;
        self.decisions.push((
            statement,
            n,
            !matches!(statement, Statement::Stack(_)) || self.frames.len() < self.depth,
        ));
        match *statement {
            Statement::Count => self.top().n += 1,
            Statement::Log(mark) => self.events.push(format!("log {mark} {n}")),
            Statement::Action(action) => self.issue(action),
            Statement::Stack(_) if self.frames.len() == self.depth => self.events.push("fault".to_owned()),
            Statement::Stack(behavior) => return self.change(false, Some(behavior)),
            Statement::Switch(behavior) => return self.change(true, Some(behavior)),
            Statement::Return => return self.change(true, None),
            Statement::If(..) | Statement::Loop(..) | Statement::Idle(_) => unreachable!(),
        }
        Ok(())
    }

    fn change(&mut self, pops: bool, pushed: Option<usize>) -> Result<(), Stop> {
        if let Wait::Action(action) = self.top().wait {
            self.events.push(format!("cancel act{action}"));
            self.top().wait = Wait::Cancelled(action);
        }
        self.frames.pop_if(|_| pops);
        pushed.inspect(|behavior| self.begin(*behavior));
        self.visits.extend(self.frames.last().map(|frame| (frame.behavior, true)));
        Err(Stop)
    }

    fn note_wait(&mut self) {
        for task in &mut self.top().tasks {
            if let Task::EndOfPass { has_waited } = task {
                *has_waited = true;
            }
        }
    }

    fn wait(&mut self, wait: Wait) -> Result<(), Stop> {
        if let Wait::Action(action) = wait {
            self.issue(action);
        }
        self.note_wait();
        self.top().wait = wait;
        Err(Stop)
    }

    fn resume(&mut self) -> Result<(), Stop> {
        let wait = self.top().wait;
        match wait {
            Wait::Seconds(left) if left > self.seconds => return self.wait(Wait::Seconds(left - self.seconds)),
            Wait::Cancelled(action) => return self.wait(Wait::Action(action)),
            Wait::Action(_) => return Err(Stop),
            _ => self.top().wait = Wait::Nothing,
        }
        while let Some(task) = self.top().tasks.pop() {
            match task {
                Task::Run(statement) => self.run(statement)?,
                Task::Test { repeat, body, passes } => self.test(repeat, body, passes),
                Task::EndOfPass { has_waited: true } => {}
                Task::EndOfPass { has_waited: false } => break,
            }
        }
        Ok(())
    }

    fn plan(&mut self, block: &'a [Statement]) {
        self.top().tasks.extend(block.iter().rev().map(Task::Run));
    }

    fn test(&mut self, repeat: &'a Repeat, body: &'a [Statement], passes: usize) {
        let goes_on = match *repeat {
            Repeat::Forever => true,
            Repeat::Times(count) => passes < count,
            Repeat::While(test) => self.holds(test),
        };
        if goes_on {
            let again = Task::Test { repeat, body, passes: passes + 1 };
            self.top().tasks.extend([again, Task::EndOfPass { has_waited: false }]);
            self.plan(body);
        }
    }

    fn run(&mut self, statement: &'a Statement) -> Result<(), Stop> {
        match statement {
            Statement::If(test, then, otherwise) => {
                let block = if self.decide(statement, *test) { then } else { otherwise };
                self.plan(block);
            }
            Statement::Loop(repeat, body) => self.test(repeat, body, 0),
            Statement::Idle(seconds) => {
                let seconds = seconds.unwrap_or(self.top().n % 3);
                return self.wait(Wait::Seconds(seconds));
            }
            Statement::Action(action) => return self.wait(Wait::Action(*action)),
            Statement::Stack(_) if self.frames.len() < self.depth => {
                self.note_wait();
                return self.simple(statement);
            }
            _ => return self.simple(statement),
        }
        Ok(())
    }
}
