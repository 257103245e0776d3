//! Random expressions and effects.

use fastrand::Rng;
use tickchart_test_support::random::Choose;

use super::Generator;
use super::access::{Access, Sharing, Site};
use crate::tree::{Effect, Expr, MOODS, Operator, Place, Role, Type, Value, Var};

const COMPARISONS: [Operator; 6] = ["<", "<=", ">", ">=", "==", "!="];
const INT_OPERATORS: [Operator; 12] = ["+", "+", "+", "-", "-", "*", "/", "%", "&", "^", "<<", ">>"];
const FLOAT_FUNCTIONS: [Operator; 14] =
    ["abs", "sign", "floor", "ceil", "round", "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan"];

pub fn value(rng: &mut Rng, ty: Type) -> Value {
    let float = |rng: &mut Rng| rng.pick(&[0.0, 0.1, 0.25, 0.5, 1.0, 1.5, 2.7, 7.0, -0.5, -1.0, -3.3]);
    match ty {
        Type::Bool => Value::Bool(rng.percent(50)),
        Type::Int if rng.percent(3) => Value::Int(rng.pick(&[i32::MAX, -i32::MAX, 65_537])),
        Type::Int => Value::Int(rng.usize(..9) as i32 - 2),
        Type::Float => Value::Float(float(rng)),
        Type::Vec2 => Value::Vec2([float(rng), float(rng)]),
        Type::Vec3 => Value::Vec3([float(rng), float(rng), float(rng)]),
        Type::Entity => Value::Entity(rng.pick(&[0, 1, 2, (1 << 40) + 1, u64::MAX])),
        Type::Mood => Value::Int(rng.usize(..MOODS.len()) as i32),
    }
}

pub fn literal(rng: &mut Rng, ty: Type) -> Expr {
    Expr::Literal(ty, if ty == Type::Entity { ty.zero() } else { value(rng, ty) })
}

fn int(number: usize) -> Expr {
    Expr::Literal(Type::Int, Value::Int(number as i32))
}

pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new(left), Box::new(right))
}

impl Generator {
    /// A condition that is not a mere literal.
    pub(super) fn condition(&mut self, site: &Site) -> Expr {
        let depth = self.rng.pick(&[0, 0, 1, 1, 2]);
        match self.expr(site, Type::Bool, depth) {
            Expr::Literal(..) => self.condition(site),
            condition => condition,
        }
    }

    pub(super) fn expr(&mut self, site: &Site, ty: Type, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.atom(site, ty) };
        match ty {
            _ if self.rng.percent(8) => {
                Expr::Choice(Box::new([Type::Bool, ty, ty].map(|part| self.expr(site, part, depth))))
            }
            Type::Bool => self.logic(site, depth),
            Type::Int => self.int_arithmetic(site, depth),
            Type::Float => self.float_arithmetic(site, depth),
            Type::Vec2 | Type::Vec3 => self.vector_arithmetic(site, ty, depth),
            Type::Entity | Type::Mood => self.atom(site, ty),
        }
    }

    fn atom(&mut self, site: &Site, ty: Type) -> Expr {
        let access = if self.rng.percent(15) { Access::Pre } else { Access::Read };
        let is_variable = ty == Type::Bool || self.rng.percent(75);
        match is_variable.then(|| self.claim(site, access, |found, _| found == ty)).flatten() {
            Some(var) if access == Access::Read => Expr::Read(self.place(site, var)),
            Some(var) if self.variables[var].length.is_none() => Expr::Pre(var, self.rng.pick(&[1, 1, 1, 2])),
            _ => literal(&mut self.rng, ty),
        }
    }

    fn place(&mut self, site: &Site, var: Var) -> Place {
        let index = self.variables[var].length.map(|length| {
            if self.rng.percent(30) {
                return int(self.rng.usize(..length));
            }
            let is_scalar = |generator: &Self, found: Var| generator.variables[found].length.is_none();
            match self.claim(site, Access::Read, |ty, _| ty == Type::Int).filter(|found| is_scalar(self, *found)) {
                Some(found) => binary("%", Expr::Read(Place { var: found, index: None }), int(length + 1)),
                None => int(0),
            }
        });
        Place { var, index: index.map(Box::new) }
    }

    fn operation(&mut self, site: &Site, operators: &[Operator], types: [Type; 2], depth: usize) -> Expr {
        let [left, right] = types.map(|ty| self.expr(site, ty, depth));
        binary(self.rng.pick(operators), left, right)
    }

    fn call(&mut self, site: &Site, functions: &[Operator], types: &[Type], depth: usize) -> Expr {
        Expr::Call(self.rng.pick(functions), types.iter().map(|ty| self.expr(site, *ty, depth)).collect())
    }

    fn logic(&mut self, site: &Site, depth: usize) -> Expr {
        use Type::{Bool, Entity, Float, Int, Mood};
        match self.rng.usize(..16) {
            0..5 => self.operation(site, &["&&", "&&", "||", "||", "==", "!="], [Bool; 2], depth),
            5..7 => Expr::Unary("!", Box::new(self.expr(site, Bool, depth))),
            7..9 => self.operation(site, &COMPARISONS, [Float; 2], depth),
            9 => self.operation(site, &["==", "!="], [Entity; 2], depth),
            10 if !site.is_in_reference => self.operation(site, &["==", "!="], [Mood; 2], depth),
            11 if !site.is_in_reference => self.call(site, &["canSee"], &[Entity], depth),
            // Parity keeps changing where a counter has outgrown every literal.
            12 | 13 => binary("==", binary("&", self.expr(site, Int, depth), int(1)), int(0)),
            _ => self.operation(site, &COMPARISONS, [Int; 2], depth),
        }
    }

    fn int_arithmetic(&mut self, site: &Site, depth: usize) -> Expr {
        use Type::{Bool, Int};
        match self.rng.usize(..16) {
            0 => Expr::Unary(self.rng.pick(&["-", "~"]), Box::new(self.expr(site, Int, depth))),
            1 => self.call(site, &["abs", "sign"], &[Int], depth),
            2 => self.call(site, &["min", "max"], &[Int; 2], depth),
            3 => Expr::Call("clamp", vec![self.expr(site, Int, depth), int(1), int(4)]),
            4 if !site.is_in_reference => self.call(site, &["measure"], &[Int], depth),
            5 => self.operation(site, &["+"], [Int, Bool], depth),
            _ => match self.operation(site, &INT_OPERATORS, [Int; 2], depth) {
                Expr::Binary(shift @ ("<<" | ">>"), left, right) => binary(shift, *left, binary("&", *right, int(7))),
                other => other,
            },
        }
    }

    fn float_arithmetic(&mut self, site: &Site, depth: usize) -> Expr {
        use Type::{Float, Int, Vec2, Vec3};
        let (vector, axes) = self.rng.pick(&[(Vec2, 2), (Vec3, 3)]);
        match self.rng.usize(..16) {
            0..3 if self.uses_random => Expr::Call("random", Vec::new()),
            0..5 => self.call(site, &FLOAT_FUNCTIONS, &[Float], depth),
            5 | 6 => self.call(site, &["min", "max", "pow", "atan2"], &[Float; 2], depth),
            7 => self.call(site, &["lerp", "clamp"], &[Float; 3], depth),
            8 => self.call(site, &["length"], &[vector], depth),
            9 => self.call(site, &["distance", "dot"], &[vector; 2], depth),
            10 => match self.claim(site, Access::Read, |ty, _| ty == vector) {
                Some(var) => Expr::Component(var, self.rng.usize(..axes)),
                None => Expr::Unary("-", Box::new(self.expr(site, Float, depth))),
            },
            11 => self.operation(site, &["+", "*"], [Int, Float], depth),
            _ => self.operation(site, &["+", "+", "-", "*", "/"], [Float; 2], depth),
        }
    }

    fn vector_arithmetic(&mut self, site: &Site, ty: Type, depth: usize) -> Expr {
        match self.rng.usize(..6) {
            0 if ty == Type::Vec2 => self.call(site, &["vec2"], &[Type::Float; 2], depth),
            0 => self.call(site, &["vec3"], &[Type::Float; 3], depth),
            1 => self.call(site, &["normalize"], &[ty], depth),
            2 if ty == Type::Vec3 => self.call(site, &["cross"], &[ty; 2], depth),
            3 => self.operation(site, &["*", "/"], [ty, Type::Float], depth),
            _ => self.operation(site, &["+", "-"], [ty; 2], depth),
        }
    }

    fn operand(&mut self, site: &Site, ty: Type) -> Expr {
        let depth = self.rng.pick(&[0, 1, 1, 2]);
        self.expr(site, ty, depth)
    }

    pub(super) fn effect(&mut self, site: &Site) -> Option<Effect> {
        (0..4).find_map(|_| match self.rng.usize(..20) {
            0..7 => self.emission(site),
            7..13 => self.set(site),
            13 if !site.is_in_reference => Some(Effect::Play(self.operand(site, Type::Int))),
            _ => self.update(site),
        })
    }

    pub(super) fn set(&mut self, site: &Site) -> Option<Effect> {
        let var = self.claim(site, Access::Set, |_, role| *role == Role::Data)?;
        let ty = self.variables[var].ty;
        let source = if ty == Type::Int && self.rng.percent(10) { Type::Float } else { ty };
        Some(Effect::Set(self.place(site, var), self.operand(site, source)))
    }

    fn update(&mut self, site: &Site) -> Option<Effect> {
        let fits = |ty, role: &Role| *role == Role::Data && matches!(ty, Type::Int | Type::Bool | Type::Float);
        let var = self.claim(site, Access::Update, fits)?;
        let ty = self.variables[var].ty;
        let operator = match (self.usages[var].sharing, ty) {
            (_, Type::Float) => self.rng.pick(&["+", "-", "*"]),
            (Sharing::Timed { operator: "+", .. }, _) => self.rng.pick(&["+", "+", "-"]),
            (Sharing::Timed { operator, .. }, _) => operator,
            (Sharing::Private, Type::Bool) => self.rng.pick(&["|", "&", "^"]),
            (Sharing::Private, _) => self.rng.pick(&["+", "-", "*", "^", "max"]),
        };
        Some(Effect::Update(self.place(site, var), operator, self.operand(site, ty)))
    }

    fn emission(&mut self, site: &Site) -> Option<Effect> {
        let is_signal = |_, role: &Role| matches!(role, Role::Signal(_));
        let access = self.rng.pick(&[Access::Update, Access::Update, Access::Set]);
        let signal = self.claim(site, access, is_signal)?;
        let payload = self.variables[signal].signal()?.payload.clone();
        let values = payload.into_iter().map(|var| self.operand(site, self.variables[var].ty)).collect();
        Some(Effect::Emit(signal, values))
    }
}
