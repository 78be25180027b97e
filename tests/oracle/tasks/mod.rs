//! Systems of tasks: a slow, plain interpreter of them, and the product's agreement with it.

pub mod random;

#[test]
fn random_systems_can_be_read() {
    (0..300).for_each(|seed| assert_eq!(crate::read(&random::design(seed)).properties.len(), 4));
}
