//! Mutates CBOR as a tree. Changing its bytes would rarely get past the decoder.

use ciborium::Value;
use fastrand::Rng;

fn children(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

fn any_node<'a>(mut value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    while rng.u8(..12) != 0 && !children(value).is_empty() {
        value = rng.choice(children(value)).unwrap();
    }
    value
}

fn mutate_node(node: &mut Value, donors: Vec<Value>, rng: &mut Rng) {
    match node {
        Value::Integer(number) => {
            let near = i64::try_from(*number).unwrap_or(0).wrapping_add(rng.i64(-2..3));
            let edge = rng.choice([0, -1, 1024, 65_536, i32::MAX.into(), u32::MAX.into()]).unwrap();
            *number = rng.choice([near, near, rng.clone().i64(0..40), edge]).unwrap().into();
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Float(number) => *number = rng.choice([f64::NAN, f64::INFINITY, -1.0, 0.0, 1e300]).unwrap(),
        Value::Null => *node = rng.choice([rng.clone().u8(..4).into(), Value::Array(Vec::new())]).unwrap(),
        Value::Array(items) if !items.is_empty() => {
            match (rng.u8(..3), rng.usize(..items.len()), rng.usize(..items.len())) {
                (0, at, _) => drop(items.remove(at)),
                (1, from, to) => items.insert(to, items[from].clone()),
                (_, a, b) => items.swap(a, b),
            }
        }
        Value::Text(text) if rng.u8(..4) == 0 => {
            *text = rng.choice(["", "*", "a.x", "a[1]", "#", "\0"]).unwrap().into()
        }
        _ => {
            let is_alike = |donor: &Value| std::mem::discriminant(donor) == std::mem::discriminant(node);
            *node = donors.into_iter().find(is_alike).unwrap_or(Value::Null);
        }
    }
}

/// `None` if the bytes are no CBOR.
pub fn mutated(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut root: Value = ciborium::from_reader(bytes).ok()?;
    let mut result = Vec::new();
    for _ in 0..rng.u8(1..3) {
        // Donors come from nearby, where they are likely to be of the same type.
        let around = if rng.bool() { &mut root } else { rng.choice(children(&mut root))? };
        let donors = (0..6).map(|_| any_node(around, rng).clone()).collect();
        mutate_node(any_node(around, rng), donors, rng);
    }
    ciborium::into_writer(&root, &mut result).ok().map(|()| result)
}

/// Hands `bytes` to libFuzzer as the result of a mutator, or else has it mutate the input itself.
pub fn offer(bytes: Option<Vec<u8>>, data: &mut [u8], size: usize, max_size: usize) -> usize {
    let Some(bytes) = bytes.filter(|bytes| bytes.len() <= max_size) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
}
