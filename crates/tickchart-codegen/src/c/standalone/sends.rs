//! Writes the code that keeps sends until each has had its reaction, as the library does.

use tickchart::program::{Delivery, RegisterId, Signal, Type, VariableKind, limits};

use super::names::Names;
use super::statements::{Statements, cells_of};
use crate::{Writer, emit};

/// The fixed part of the code.
pub const TEMPLATE: &str = include_str!("sends.inc");

/// The names that the rest of the code takes, beside those in [`TEMPLATE`].
pub const NAMES: &str = "start_once Stage";

/// Payloads lie in the struct, so there is room for fewer than the library keeps.
const PAYLOADS: usize = 16;

/// A signal whose sends are counted, and the member of `sends` that does so.
struct Counted<'a> {
    signal: &'a Signal,
    member: &'a str,
}

fn counted<'a>(names: &'a Names<'_>, index: usize) -> Option<Counted<'a>> {
    let (signal, member) = (&names.program.outline.signals[index], &names.sends[index][names.prefix.len() + 1..]);
    matches!(signal.delivery, Delivery::Each | Delivery::Folded).then_some(Counted { signal, member })
}

fn all_counted<'a>(names: &'a Names<'_>) -> impl Iterator<Item = Counted<'a>> {
    (0..names.sends.len()).filter_map(|index| counted(names, index))
}

impl Counted<'_> {
    /// How many sends can wait.
    fn capacity(&self, names: &Names<'_>) -> String {
        match self.signal.delivery {
            Delivery::Each if self.signal.parameters.is_empty() => limits::SENDS.to_string(),
            Delivery::Each => format!("{}_SENDS", names.prefix),
            _ => "1".to_owned(),
        }
    }

    /// For each cell of the payload: its register, its place in the inbox, and that of its copy for `turn`.
    fn cells(&self, names: &Names<'_>, turn: &str) -> Vec<(RegisterId, String, String)> {
        let (inbox, member) = (&self.signal.inbox, self.member);
        let cell = |(index, register): (usize, &RegisterId)| {
            let place = format!("d->{}", names.member(*register, inbox.element));
            (*register, place, format!("d->sends.{member}.value{index}[{turn}]"))
        };
        inbox.values.iter().enumerate().map(cell).collect()
    }

    /// Puts the send of `turn` in the inbox.
    fn present(&self, out: &mut Writer, names: &Names<'_>, turn: &str, is_present: &str) {
        emit!(out, "d->{} = {is_present};", names.member(self.signal.inbox.flags[0], self.signal.inbox.element));
        for (register, place, copy) in self.cells(names, turn) {
            out.line(names.store(register, &place, &copy));
        }
    }
}

/// Whether the chart has a signal that needs any of this.
pub fn are_kept(names: &Names<'_>) -> bool {
    names.program.outline.signals.iter().any(|signal| signal.delivery != Delivery::Own)
}

/// The header's macro for the number of payloads.
pub fn capacity(out: &mut Writer, names: &Names<'_>) {
    if all_counted(names).any(|it| it.signal.delivery == Delivery::Each && !it.signal.parameters.is_empty()) {
        out.line("\n/* How often a signal with a payload can be sent between two ticks. One more send is a fault. */");
        emit!(out, "#ifndef {0}_SENDS\n#define {0}_SENDS {PAYLOADS}\n#endif", names.prefix);
    }
}

/// The member `sends` of `TickData`.
pub fn member(out: &mut Writer, names: &Names<'_>) {
    out.block("\nstruct {", "} sends;", |out| {
        out.line("int turns; /* the most sends that wait of any one signal */");
        out.line("bool is_held_back; /* whether one waits that the way into the initial states does not see */");
        for it in all_counted(names) {
            out.block("struct {", &format!("}} {};", it.member), |out| {
                out.line("int count;");
                for (index, register) in it.signal.inbox.values.iter().enumerate() {
                    let (ty, capacity) = (names.program.registers[register.index()].ty, it.capacity(names));
                    match ty {
                        Type::String => emit!(out, "char value{index}[{capacity}][{}_TEXT_BYTES];", names.prefix),
                        _ => emit!(out, "{}value{index}[{capacity}];", names.cell_type(ty)),
                    }
                }
            });
        }
    });
}

/// The body of the function that sends a signal. `deliver` is the chart's own code for it.
pub fn send(out: &mut Writer, statements: &Statements<'_>, index: usize, deliver: &str) {
    let (names, signal) = (statements.names, &statements.names.program.outline.signals[index]);
    let parameters = signal.parameters.iter().zip(names.parameter_names(&signal.parameters));
    let given: Vec<_> = parameters.flat_map(|(it, name)| cells_of(&name, it.ty, it.length)).collect();
    let counted = counted(names, index);
    if let Some(it) = &counted {
        let count = format!("d->sends.{}.count", it.member);
        out.block(format!("if ({count} > 0) {{"), "}", |out| {
            let Some(overflow) = signal.inbox.overflow else { return it.present(out, names, "0", "true") };
            out.block(format!("if ({count} >= {}) {{", it.capacity(names)), "}", |out| {
                emit!(out, "{}\nreturn;", statements.fault(overflow));
            });
            for ((register, _, copy), cell) in it.cells(names, &count).into_iter().zip(&given) {
                out.line(names.store(register, &copy, cell));
            }
            emit!(out, "if (++{count} > d->sends.turns) d->sends.turns = {count};\nreturn;");
        });
    }
    for (register, cell) in signal.arguments.iter().zip(&given) {
        out.line(names.store(*register, &format!("d->{}", names.member(*register, 0)), cell));
    }
    out.line(deliver);
    if let Some(it) = &counted {
        // The game may write the same members before the tick, which must not erase the send.
        for (register, place, copy) in it.cells(names, "0") {
            out.line(names.store(register, &copy, &place));
        }
        emit!(out, "d->sends.{}.count = 1;", it.member);
    }
    if signal.delivery != Delivery::Own {
        out.line("if (d->sends.turns == 0) d->sends.turns = 1;");
        if !signal.inbox.is_seen_on_entry {
            out.line("d->sends.is_held_back = true;");
        }
    }
}

/// The functions that [`TEMPLATE`] calls, but for `react_once`.
pub fn functions(out: &mut Writer, names: &Names<'_>) {
    let outline = &names.program.outline;
    let queued = outline.signals.iter().filter(|signal| signal.delivery == Delivery::Queued);
    let flags = |signal: &Signal| signal.inbox.flags.iter().map(|flag| names.member(*flag, 0)).collect::<Vec<_>>();
    let queues: Vec<Vec<String>> = queued.map(flags).collect();
    let signals = outline.variables.iter().filter(|it| it.kind == VariableKind::Signal && it.is_output);
    let outputs: Vec<String> = signals
        .flat_map(|it| (0..it.shape.iter().product()).map(|element| names.member(it.registers[0], element)))
        .collect();
    emit!(out, "\nenum {{ QUEUE_FLAGS = {}, OUTPUT_SIGNALS = {} }};", 2 * queues.len(), outputs.len());
    out.line("typedef enum { ENTERING, ENTERED, RUNNING } Stage;");

    out.block("\nstatic void set_sends(TickData *d, int turn, Stage stage) {", "}", |out| {
        out.line("(void)d, (void)turn, (void)stage;");
        for it in all_counted(names) {
            out.block(format!("if (turn < d->sends.{}.count) {{", it.member), "}", |out| {
                let turn = if it.signal.delivery == Delivery::Each { "turn" } else { "0" };
                match it.signal.inbox.is_seen_on_entry {
                    true => out.block("if (stage != ENTERED) {", "}", |out| it.present(out, names, turn, "true")),
                    false => it.present(out, names, turn, "stage != ENTERING"),
                }
            });
        }
    });
    out.block("\nstatic void forget_sends(TickData *d) {", "}", |out| {
        out.line("d->sends.turns = 0;\nd->sends.is_held_back = false;");
        all_counted(names).for_each(|it| emit!(out, "d->sends.{}.count = 0;", it.member));
    });
    let cells =
        || (0..).step_by(2).zip(&queues).flat_map(|(first, flags)| (first..).zip(flags).map(move |it| (first, it)));
    out.block("\nstatic void hide_queues(TickData *d, int32_t *kept) {", "}", |out| {
        out.line("(void)d, (void)kept;");
        cells()
            .for_each(|(first, (at, flag))| emit!(out, "kept[{at}] = d->{flag};\nif (kept[{first}]) d->{flag} = 0;"));
    });
    out.block("\nstatic void show_queues(TickData *d, int32_t *kept) {", "}", |out| {
        out.line("(void)d, (void)kept;");
        cells().for_each(|(first, (at, flag))| emit!(out, "if (kept[{first}]) d->{flag} = kept[{at}];"));
    });
    out.block("\nstatic void note_outputs(TickData *d, bool *emitted) {", "}", |out| {
        out.line("(void)d, (void)emitted;");
        outputs.iter().enumerate().for_each(|(at, output)| emit!(out, "if (d->{output}) emitted[{at}] = true;"));
    });
    out.block("\nstatic void show_outputs(TickData *d, bool *emitted) {", "}", |out| {
        out.line("(void)d, (void)emitted;");
        outputs.iter().enumerate().for_each(|(at, output)| emit!(out, "if (emitted[{at}]) d->{output} = true;"));
    });
}
