//! The C types of a chart's values, and its expressions.

use tickchart::program::{BinaryOp, Expr, Parameter, Precision, RegisterId, StringId, Type, UnaryOp, ValueType};

use super::names::{Names, Namespace};
use crate::c::scalar::{Dialect, as_int, real_type};
use crate::escape;

/// The author's text as one C comment.
pub fn comment(text: &str) -> String {
    format!("/* {} */", escape::comment_lines(text).join(" "))
}

impl Names<'_> {
    /// A type, ready to have a name put after it.
    pub fn cell_type(&self, ty: Type) -> String {
        match ty {
            Type::Bool => "bool ".to_owned(),
            Type::Int => "int32_t ".to_owned(),
            Type::Float => format!("{} ", real_type(self.program.precision)),
            Type::String => "const char *".to_owned(),
            Type::Entity => "uint64_t ".to_owned(),
        }
    }

    /// Like [`cell_type`](Self::cell_type).
    pub fn value_type(&self, ty: ValueType) -> String {
        match ty {
            ValueType::Vec2 | ValueType::Vec3 => format!("{}_Vec{} ", self.prefix, ty.cells()),
            _ => self.cell_type(ty.cell_type()),
        }
    }

    /// Declares `name` as a parameter, or as the local that is passed for it.
    pub fn declaration(&self, parameter: &Parameter, name: &str, is_local: bool) -> String {
        let (ty, length) = (self.value_type(parameter.ty), parameter.length.map(|length| format!("[{length}]")));
        match (parameter.by_reference, parameter.ty, length) {
            (true, ValueType::String, length) => {
                format!("char {name}{}[{}_TEXT_BYTES]", length.unwrap_or_default(), self.prefix)
            }
            (true, _, Some(length)) => format!("{ty}{name}{length}"),
            (true, _, None) if !is_local => format!("{ty}*{name}"),
            (false, ValueType::String, Some(length)) => format!("{ty}const {name}{length}"),
            (false, _, Some(length)) => format!("const {ty}{name}{length}"),
            (_, _, None) => format!("{ty}{name}"),
        }
    }

    /// A name for each parameter. It ends in an underscore where it could hide a name of the file.
    pub fn parameter_names(&self, parameters: &[Parameter]) -> Vec<String> {
        let mut names = Namespace::with(["d", "begin", "tick", "reset", "states", "regions", "Real", "TickData"]);
        let name = |parameter: &Parameter| match names.claim(if parameter.name.is_empty() {
            "value"
        } else {
            &parameter.name
        }) {
            name if name.contains('_') && !name.ends_with('_') => name + "_",
            name => name,
        };
        parameters.iter().map(name).collect()
    }

    /// The parameter list of a function that takes the instance and then `parameters`.
    pub fn signature(&self, parameters: &[Parameter]) -> String {
        let rest = parameters.iter().zip(self.parameter_names(parameters));
        let rest = rest.map(|(parameter, name)| format!(", {}", self.declaration(parameter, &name, false)));
        format!("{}_TickData *d{}", self.prefix, rest.collect::<String>())
    }

    /// A statement that stores C's `value` in a place that holds values of `register`.
    pub fn store(&self, register: RegisterId, place: &str, value: &str) -> String {
        if self.is_text[register.index()] {
            format!("copy_text({place}, {value});")
        } else {
            format!("{place} = {value};")
        }
    }

    /// The element that a constant index stands for: `None` if it is no constant, `Some(None)` if it is out of range.
    pub fn element(&self, register: RegisterId, index: &Expr) -> Option<Option<u32>> {
        let cells = self.program.registers[register.index()].cells();
        as_int(index).map(|index| u32::try_from(index).ok().filter(|index| (*index as usize) < cells))
    }

    /// A name from `math.h`, for the chart's precision.
    fn math(&self, name: &str) -> String {
        format!("{name}{}", if self.program.precision == Precision::Single { "f" } else { "" })
    }

    /// The declarations of the functions of `math.h`, as paragraphs. The header itself has too many macros.
    pub fn math_declarations(&self) -> String {
        let unary = ["floor", "ceil", "round", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "exp", "log"];
        let declare = |name: &str, parameters| format!("Real {}({parameters});\n\n", self.math(name));
        let binary = ["fmod", "pow", "atan2"].map(|name| declare(name, "Real, Real"));
        unary.map(|name| declare(name, "Real")).concat() + &binary.concat()
    }
}

impl Dialect for Names<'_> {
    fn precision(&self) -> Precision {
        self.program.precision
    }

    fn register_type(&self, register: RegisterId) -> Type {
        self.program.registers[register.index()].ty
    }

    fn read(&self, register: RegisterId, index: &Expr) -> String {
        match self.element(register, index) {
            Some(Some(element)) => format!("d->{}", self.member(register, element)),
            Some(None) => self.constant(self.register_type(register).zero()),
            None => format!("read_{}(d, {})", self.accessors[register.index()], self.scalar(index)),
        }
    }

    fn delta_time(&self) -> String {
        "d->temporary.delta_time".to_owned()
    }

    fn string(&self, id: StringId) -> String {
        escape::c_string(&self.program.strings[id.index()])
    }

    fn string_equality(&self) -> Option<&'static str> {
        Some("is_same_text")
    }

    fn unary_math(&self, op: UnaryOp, operand: &str) -> String {
        format!("{}({operand})", self.math(&format!("{op:?}").to_lowercase()))
    }

    fn binary_math(&self, op: BinaryOp, left: &str, right: &str) -> String {
        let name = match op {
            BinaryOp::Power => "pow",
            BinaryOp::Atan2 => "atan2",
            _ => "fmod",
        };
        format!("{}({left}, {right})", self.math(name))
    }

    fn value_name(&self, register: RegisterId, value: i32) -> Option<String> {
        let name = self.values.get(&register)?.get(usize::try_from(value).ok()?)?;
        (!name.is_empty()).then(|| name.clone())
    }
}
