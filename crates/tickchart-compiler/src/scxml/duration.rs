//! Delays as SCXML writes them.

/// The seconds in one of a unit.
pub fn unit(name: &str) -> Option<f64> {
    Some(match name.trim().to_ascii_lowercase().as_str() {
        "ms" => 0.001,
        "s" => 1.0,
        "m" => 60.0,
        "h" => 3600.0,
        "d" => 86_400.0,
        _ => return None,
    })
}

/// The seconds in a text such as `250ms` or `.5s`.
pub fn seconds(text: &str) -> Option<f64> {
    let text = text.trim();
    let (number, name) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    Some(number.parse::<f64>().ok()? * unit(name)?).filter(|seconds| seconds.is_finite())
}
