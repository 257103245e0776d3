//! Turns a chart's names into identifiers.

use std::collections::{HashMap, HashSet};

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use crate::ValueType;

/// The words that each language keeps for itself, for [`Scope::reserve`].
pub mod keywords {
    /// C and C++, with the lower-case macros of the usual system headers.
    pub const C: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch cdecl char \
        char16_t char32_t char8_t class co_await co_return co_yield compl complex concept const const_cast consteval \
        constexpr constinit continue decltype default delete do double dynamic_cast else enum errno explicit export \
        extern false far final float for friend goto i386 if import inline int interface linux long major \
        math_errhandling max min minor module mutable namespace near new noexcept noreturn not not_eq nullptr \
        offsetof operator or or_eq override pascal private protected public register reinterpret_cast requires \
        restrict return setjmp short signed sizeof small static static_assert static_cast stderr stdin stdout struct \
        switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using \
        va_arg va_copy va_end va_start virtual void volatile wchar_t while xor xor_eq EOF NULL";

    /// C#.
    pub const CSHARP: &str = "abstract as base bool break byte case catch char checked class const continue decimal \
        default delegate do double else enum event explicit extern false finally fixed float for foreach goto if \
        implicit in int interface internal is lock long namespace new null object operator out override params \
        private protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct \
        switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while";
}

/// How the words of an identifier are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// `TargetFloor`
    Pascal,
    /// `targetFloor`
    Camel,
    /// `target_floor`
    Snake,
    /// `TARGET_FLOOR`
    Screaming,
}

const PLAIN_LETTERS: [(&str, &str); 19] = [
    ("àáâãäåāăą", "a"),
    ("æ", "ae"),
    ("çćč", "c"),
    ("ďđð", "d"),
    ("èéêëēėęě", "e"),
    ("ğ", "g"),
    ("ìíîïīįı", "i"),
    ("ĺľł", "l"),
    ("ñńň", "n"),
    ("òóôõöøōő", "o"),
    ("œ", "oe"),
    ("ŕř", "r"),
    ("śşšș", "s"),
    ("ß", "ss"),
    ("ţťț", "t"),
    ("þ", "th"),
    ("ùúûüūůűų", "u"),
    ("ýÿ", "y"),
    ("źżž", "z"),
];

/// A Latin letter loses its accent, and any other letter becomes a word with its code point.
fn to_ascii(character: char) -> String {
    let lower = character.to_lowercase().next().unwrap_or(character);
    match PLAIN_LETTERS.iter().find(|(accented, _)| accented.contains(lower)) {
        _ if character.is_ascii() => character.to_string(),
        Some((_, plain)) if lower == character => (*plain).to_owned(),
        Some((_, plain)) => plain.to_uppercase(),
        None if character.is_alphanumeric() => format!("_u{:x}_", u32::from(character)),
        None => "_".to_owned(),
    }
}

impl Case {
    /// An ASCII identifier that starts with a letter. Different names can give the same one; a [`Scope`] parts them.
    pub fn apply(self, name: &str) -> String {
        let ascii: String = name.chars().map(to_ascii).collect();
        let words = match ascii.chars().find(char::is_ascii_alphanumeric) {
            None => "unnamed".to_owned(),
            Some('0'..='9') => format!("n{}", ascii.trim_start_matches(|first: char| !first.is_ascii_digit())),
            Some(_) => ascii,
        };
        match self {
            Self::Pascal => words.to_upper_camel_case(),
            Self::Camel => words.to_lower_camel_case(),
            Self::Snake => words.to_snake_case(),
            Self::Screaming => words.to_shouty_snake_case(),
        }
    }
}

/// The identifiers of one class, enum or parameter list.
///
/// A name that is reserved gets `_` at its end. One that an earlier name took gets a number, from 2.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    reserved: HashSet<String>,
    taken: HashSet<String>,
    /// The last number that each stem was given, so that many equal names take no quadratic time.
    numbers: HashMap<String, usize>,
    ignores_case: bool,
}

impl Scope {
    /// A scope in which `speed` and `Speed` collide, as reflected names do in Unreal.
    pub fn ignoring_case() -> Self {
        Self { ignores_case: true, ..Self::default() }
    }

    /// Keeps `words`, which white space separates, from being given out: keywords, and what the wrapper inherits.
    #[must_use]
    pub fn reserve(mut self, words: &str) -> Self {
        let keys: Vec<_> = words.split_whitespace().map(|word| self.key(word)).collect();
        self.reserved.extend(keys);
        self
    }

    /// A new identifier for `name`.
    pub fn claim(&mut self, name: &str, case: Case) -> String {
        self.claim_family(name, case, &["{}"])
    }

    /// A stem for `name` with which each of `patterns`, such as `["{}", "set_{}"]`, is a new identifier.
    pub fn claim_family(&mut self, name: &str, case: Case, patterns: &[&str]) -> String {
        let plain = case.apply(name);
        let separator = if matches!(case, Case::Snake | Case::Screaming) { "_" } else { "" };
        let counter = format!("{plain} {}", patterns.join(" "));
        let mut stem = plain.clone();
        if self.members(&stem, patterns).iter().any(|member| self.reserved.contains(member)) {
            stem.push('_');
        }
        let is_used = |scope: &Self, member: &String| scope.taken.contains(member) || scope.reserved.contains(member);
        while self.members(&stem, patterns).iter().any(|member| is_used(self, member)) {
            let number = self.numbers.entry(counter.clone()).and_modify(|number| *number += 1).or_insert(2);
            stem = format!("{plain}{separator}{number}");
        }
        let members = self.members(&stem, patterns);
        self.taken.extend(members);
        stem
    }

    /// An identifier for each parameter. One without a name is called `value`.
    pub fn claim_parameters(mut self, parameters: &[crate::Parameter], case: Case) -> Vec<String> {
        let names =
            parameters.iter().map(|parameter| if parameter.name.is_empty() { "value" } else { &parameter.name });
        names.map(|name| self.claim(name, case)).collect()
    }

    fn key(&self, identifier: &str) -> String {
        if self.ignores_case { identifier.to_ascii_lowercase() } else { identifier.to_owned() }
    }

    fn members(&self, stem: &str, patterns: &[&str]) -> Vec<String> {
        patterns.iter().map(|pattern| self.key(&pattern.replace("{}", stem))).collect()
    }
}

/// A type's name in the enums of the Unity and Unreal wrappers, and for most its member of `FTickchartValue`.
pub(crate) fn type_tag(ty: ValueType) -> &'static str {
    match ty {
        ValueType::Bool => "Bool",
        ValueType::Int | ValueType::Enum(_) => "Int",
        ValueType::Float => "Float",
        ValueType::String => "String",
        ValueType::Entity => "Entity",
        ValueType::Vec2 => "Vec2",
        ValueType::Vec3 => "Vec3",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_an_identifier() {
        let names = ["door.jammed", "HTTPPort", "pressed[2]", "Größe", "速度", "2fast", "_ 1", "*", ""];
        let expected = ["DoorJammed", "HttpPort", "Pressed2", "Grosse", "U901fU5ea6", "N2fast", "N1", "Unnamed"];
        assert_eq!(names.map(|name| Case::Pascal.apply(name))[..8], expected);
        assert_eq!(Case::Screaming.apply("Alive.onFire"), "ALIVE_ON_FIRE");
        assert_eq!(Case::Camel.apply(""), "unnamed");
    }

    #[test]
    fn a_scope_gives_each_identifier_once() {
        let mut scope = Scope::default().reserve(keywords::C);
        let names = ["class", "Class", "maxHealth", "max_health", "max_health_2"];
        let expected = ["class_", "class_2", "max_health", "max_health_2", "max_health_2_2"];
        assert_eq!(names.map(|name| scope.claim(name, Case::Snake)), expected);
        assert_eq!(scope.claim("setSpeed", Case::Snake), "set_speed");
        assert_eq!(scope.claim_family("speed", Case::Snake, &["{}", "set_{}"]), "speed_2");

        let mut scope = Scope::ignoring_case().reserve("owner");
        assert_eq!(["Owner", "ab", "aB"].map(|name| scope.claim(name, Case::Pascal)), ["Owner_", "Ab", "AB2"]);
    }
}
