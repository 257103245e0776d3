//! Values for an input that make the chart's guards go both ways.

use std::collections::HashMap;

use fastrand::Rng;
use tickchart::program::{Constant, Expr, RegisterId, Stmt, Variable};
use tickchart::{Chart, Program, Value, ValueType};

/// Numbers that the chart says nothing about are from 0 to this.
const USUAL_GREATEST: u8 = 100;

/// Any value of a type. An enum's is its first.
pub fn any_value(ty: ValueType, rng: &mut Rng) -> Value<'static> {
    let mut number = || rng.u8(..=USUAL_GREATEST);
    match ty {
        ValueType::Bool => Value::Bool(rng.bool()),
        ValueType::Int => Value::Int(number().into()),
        ValueType::Float => Value::Float(number().into()),
        ValueType::String => Value::String(""),
        ValueType::Entity => Value::Entity(number().into()),
        ValueType::Vec2 => Value::Vec2([(); 2].map(|()| number().into())),
        ValueType::Vec3 => Value::Vec3([(); 3].map(|()| number().into())),
        ValueType::Enum(_) => Value::Int(0),
    }
}

/// The constants that the code compares each register with.
#[derive(Default)]
pub struct Comparisons(HashMap<RegisterId, Vec<Constant>>);

impl Comparisons {
    pub fn of(program: &Program) -> Self {
        let mut found = Self::default();
        for routine in &program.routines {
            Stmt::visit_all(&routine.body, &mut |statement| statement.expressions().for_each(|it| found.search(it)));
        }
        found
    }

    fn search(&mut self, expr: &Expr) {
        if let Expr::Binary(op, left, right) = expr
            && op.is_comparison()
            && let (Expr::Constant(constant), other) | (other, Expr::Constant(constant)) = (&**left, &**right)
        {
            other.visit_reads(&mut |register| self.0.entry(register).or_default().push(*constant));
        }
        expr.operands().for_each(|operand| self.search(operand));
    }
}

pub struct Choices {
    ty: ValueType,
    /// Each is empty if any value will do.
    numbers: Vec<f64>,
    texts: Vec<String>,
}

impl Choices {
    pub fn of_type(chart: &Chart, ty: ValueType) -> Self {
        let count = if let ValueType::Enum(id) = ty { chart.enumerations()[id.index()].values.len() } else { 0 };
        Self { ty, numbers: (0..count).map(|number| number as f64).collect(), texts: Vec::new() }
    }

    pub fn of_variable(chart: &Chart, variable: &Variable, comparisons: &Comparisons) -> Self {
        let mut choices = Self::of_type(chart, variable.ty);
        let compared = variable.registers.iter().filter_map(|register| comparisons.0.get(register)).flatten();
        for constant in compared {
            match (*constant, variable.ty) {
                (Constant::Int(number), ValueType::Int | ValueType::Float) => choices.add_around(number.into()),
                (Constant::Float(number), ValueType::Int | ValueType::Float) => choices.add_around(number),
                (Constant::String(id), ValueType::String) => {
                    let text = &chart.program().strings[id.index()];
                    let fits = text.len() <= chart.options().string_capacity as usize;
                    choices.texts.extend([String::new()].into_iter().chain(fits.then(|| text.clone())));
                }
                _ => {}
            }
        }
        if let Some((least, greatest)) = variable.range {
            let (least, greatest) =
                if variable.ty == ValueType::Int { (least.ceil(), greatest.floor()) } else { (least, greatest) };
            choices.numbers.retain(|number| (least..=greatest).contains(number));
            choices.numbers.extend([least, greatest]);
        }
        choices.numbers.sort_unstable_by(f64::total_cmp);
        choices.numbers.dedup();
        choices
    }

    fn add_around(&mut self, number: f64) {
        let step = (number.abs() / 2.0).max(1.0);
        self.numbers.extend([number - step, number, number + step].into_iter().filter(|number| number.is_finite()));
    }

    pub fn pick(&self, rng: &mut Rng) -> Value<'_> {
        if !self.texts.is_empty() {
            return Value::String(&self.texts[rng.usize(..self.texts.len())]);
        } else if self.numbers.is_empty() {
            return any_value(self.ty, rng);
        }
        let mut number = || self.numbers[rng.usize(..self.numbers.len())];
        match self.ty {
            ValueType::Float => Value::Float(number()),
            ValueType::Vec2 => Value::Vec2([(); 2].map(|()| number())),
            ValueType::Vec3 => Value::Vec3([(); 3].map(|()| number())),
            _ => Value::Int(number() as i32),
        }
    }
}
