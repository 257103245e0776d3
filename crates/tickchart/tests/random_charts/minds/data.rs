//! The interpreter's variables and lists, and what expressions and effects do with them.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{Change, Effect, Int, LISTS, List, Test};

pub const OWN_ENTITY: u64 = 77;

#[derive(Clone, Default)]
pub struct Data {
    pub flags: [bool; 3],
    pub ping: bool,
    pub friend: u64,
    pub ints: BTreeMap<String, i32>,
    pub lists: BTreeMap<List, Vec<i32>>,
    /// The calls and the changes of state since the last tick, in order.
    pub log: Vec<String>,
    pub faults: BTreeSet<String>,
    /// The kinds of behaviour that have come up.
    pub notes: Vec<&'static str>,
}

fn capacity(list: List) -> usize {
    LISTS.iter().find(|(name, _)| *name == list).unwrap().1
}

impl Data {
    pub fn new() -> Self {
        let ints = ["level", "x", "y"].map(|name| (name.to_owned(), 0)).into();
        Self { ints, lists: LISTS.map(|(name, _)| (name, Vec::new())).into(), ..Self::default() }
    }

    pub fn note_if(&mut self, condition: bool, behaviour: &'static str) -> bool {
        self.notes.extend(condition.then_some(behaviour));
        condition
    }

    fn fault(&mut self, kind: &'static str) {
        self.notes.push(kind);
        self.faults.insert(kind.to_owned());
    }

    fn index(&mut self, index: &Int, bound: usize) -> Option<usize> {
        let index = usize::try_from(self.int(index)).ok().filter(|index| *index < bound);
        if index.is_none() {
            self.fault("IndexOutOfRange");
        }
        index
    }

    pub fn int(&mut self, int: &Int) -> i32 {
        match int {
            Int::Literal(value) => *value,
            Int::Read(name) => self.ints[name],
            Int::Sum(both) => (self.int(&both[0]) + self.int(&both[1])) % 5,
            Int::Length(list) => self.lists[list].len() as i32,
            Int::Capacity(list) => capacity(list) as i32,
            Int::Element(list, index) => {
                let index = self.index(index, self.lists[list].len());
                self.note_if(index.is_some(), "elements read");
                index.map_or(0, |index| self.lists[list][index])
            }
            Int::IndexOf(list, value) => self.find(list, value, "indexOf").map_or(-1, |index| index as i32),
            Int::Total(list) => {
                self.note_if(self.lists[list].len() > 1, "lists that a method reads");
                self.lists[list].iter().sum()
            }
        }
    }

    fn find(&mut self, list: List, value: &Int, method: &'static str) -> Option<usize> {
        let value = self.int(value);
        self.lists[list].iter().position(|it| *it == value).inspect(|_| self.notes.push(method))
    }

    pub fn holds(&mut self, test: &Test) -> bool {
        match test {
            Test::Flag(flag, is_set) => self.flags[*flag] == *is_set,
            Test::Ping => self.ping,
            Test::Less(left, right) => self.int(left) < self.int(right),
            Test::Contains(list, value) => self.find(list, value, "contains").is_some(),
        }
    }

    pub fn apply(&mut self, effects: &[Effect]) {
        for effect in effects {
            match effect {
                Effect::Note(value) => {
                    let value = self.int(value);
                    self.log.push(format!("note {value}"));
                }
                Effect::Send(value) => {
                    let value = self.int(value);
                    self.notes.push("messages");
                    self.log.push(format!("send hail {} {value} {OWN_ENTITY}", self.friend));
                }
                Effect::Set(name, value) => {
                    let value = self.int(value) % 5;
                    self.ints.insert(name.clone(), value);
                }
                Effect::Change(list, change) => self.change(list, change),
            }
        }
    }

    fn change(&mut self, list: List, change: &Change) {
        let mut items = self.lists[list].clone();
        let behaviour = match change {
            Change::Add(value) | Change::Push(value) => {
                items.push(self.int(value) % 5);
                if matches!(change, Change::Add(_)) { "add" } else { "lists that a method changes" }
            }
            Change::Insert(index, value) => {
                let (index, value) = (self.index(index, items.len() + 1), self.int(value) % 5);
                index.inspect(|index| items.insert(*index, value));
                "insert"
            }
            Change::Store(index, value) => {
                let (index, value) = (self.index(index, items.len()), self.int(value) % 5);
                index.inspect(|index| items[*index] = value);
                "elements assigned"
            }
            Change::Remove(value) => {
                let value = self.int(value) % 5;
                items.retain(|it| *it != value);
                "remove"
            }
            Change::RemoveAt(index) => {
                self.index(index, items.len()).inspect(|index| _ = items.remove(*index));
                "removeAt"
            }
            Change::Clear => {
                items.clear();
                "clear"
            }
            Change::Fill(values) => {
                items = values.iter().map(|value| self.int(value) % 5).collect();
                "lists assigned their elements"
            }
            Change::Copy(source) => {
                items.clone_from(&self.lists[source]);
                "lists assigned a list"
            }
        };
        if items.len() > capacity(list) {
            return self.fault("ListFull");
        }
        self.note_if(items != self.lists[list], behaviour);
        self.lists.insert(list, items);
    }
}
