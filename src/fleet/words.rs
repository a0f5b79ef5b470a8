//! What a deployer is called, what it does and what mends it, for rules that all deployers share.

/// Each deployer has one `static` of these. They are whole clauses and sentences, since ones that
/// are assembled from parts read badly.
pub struct Words {
    /// The `kind` of its units in JSON.
    pub kind: &'static str,
    /// What a sentence calls one of its units.
    pub noun: &'static str,
    /// Who applies them, as the subject of a clause.
    pub actor: &'static str,
    /// What comes between `kcheck build` and a unit's name.
    pub build_option: &'static str,

    /// These three start a sentence that goes on with a verb.
    pub will: &'static str,
    pub will_once_resumed: &'static str,
    pub will_if_it_prunes: &'static str,

    /// What follows from a fault, in a message about the unit.
    pub stops: &'static str,
    /// The same, in a message about one of its objects.
    pub stops_at_object: &'static str,
    /// The same, for a build that fails.
    pub stops_at_build: &'static str,
    /// What goes with a unit whose objects are not known, as the object of "delete".
    pub inventory: &'static str,
    /// What becomes of a field that its kind does not have.
    pub drops_field: &'static str,
    /// What becomes of the objects named, when the build turns empty and may not be pruned.
    pub leaves: fn(objects: &str) -> String,

    /// How to mend a build that turns empty and may not be pruned.
    pub refill: &'static str,
    /// What to do about an object that leaves git and keeps running.
    pub after_orphaning: &'static str,
    /// How to keep an object that leaves the build.
    pub keep_object: &'static str,
    /// The same, for one that holds data.
    pub keep_data: &'static str,
    /// How to keep the objects of a build that turns empty.
    pub keep_when_emptied: &'static str,
    /// How to keep the objects of a unit that is removed.
    pub keep_on_removal: &'static str,
    /// The step that protects an object, as a clause after "first".
    pub protect: &'static str,
    /// How to change a field that is immutable.
    pub allow_recreate: &'static str,
    /// How to keep force away from what holds data.
    pub narrow_force: &'static str,
    pub set_namespace: &'static str,
}
