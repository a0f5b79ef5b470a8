//! A setting by which users tell a deployer to spare or to force an object.

/// Each deployer has a table of these, so that a guard that it would not read can be told.
#[derive(Debug)]
pub struct Guard {
    pub place: Place,
    /// The values that have an effect.
    pub values: &'static [&'static str],
    /// The values that ask for what happens anyway.
    pub idle: &'static [&'static str],
    /// Its idle values ask for no force, which a unit that forces everything overrides.
    pub is_force: bool,
    pub ignores_case: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// A label or an annotation with one value.
    Mark(&'static str),
    /// An annotation with options between commas, of which `values` may lack some.
    Options(&'static str),
    /// A list of such options in the definition of the unit.
    OwnOptions(&'static [&'static str]),
}
