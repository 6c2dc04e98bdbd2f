//! "Did you mean" hints for misspelt names.

/// A sentence that suggests the nearest of `known`, or nothing when none is near.
pub fn hint<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let near_enough = (name.len() / 3).max(1);
    known
        .into_iter()
        .map(|candidate| {
            let candidate = candidate.as_ref();
            (strsim::osa_distance(name, candidate), candidate.to_owned())
        })
        .filter(|(distance, _)| *distance <= near_enough)
        .min()
        .map(|(_, nearest)| format!(". Did you mean \"{nearest}\"?"))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::hint;

    #[test]
    fn only_a_near_name_is_suggested() {
        let known = ["arith", "affine", "func"];
        assert_eq!(hint("airth", known), ". Did you mean \"arith\"?");
        assert_eq!(hint("quantum", known), "");
    }
}
