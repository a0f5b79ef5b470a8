//! How a unit is applied. The default is that of a folder with which nobody knows what is done.

use super::Guard;
use crate::kube::Client;
use crate::repo::Origin;

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub client: Client,
    /// Objects that leave the build are deleted.
    pub prune: Switch,
    /// Its objects are deleted when the unit itself is.
    pub prune_on_removal: Switch,
    /// It holds back a build that has no objects, rather than prune them all.
    pub never_empties: bool,
    /// It applies nothing but the definitions of other units, so only they can lose anything.
    pub only_defines_units: bool,
    /// Objects that the server refuses to update are deleted and created again.
    pub force: Switch,
    /// What SOPS encrypted is decrypted before it is applied.
    pub decrypts: Switch,
    /// It does nothing until this setting is taken away.
    pub suspend: Option<Origin>,
    /// What left the build while it did not prune is still its own, and goes once it does.
    pub remembers_stale: bool,
    /// It builds each commit as that arrives, with the definition that it has at the time.
    pub follows_commits: bool,
    /// It notices a commit in its own time, so that its parent is as likely to be first.
    pub polls_alone: bool,
    /// It is ready only once all that it applies is healthy.
    pub awaits_health: Option<Origin>,
    /// An object of a namespaced kind is refused unless it names its namespace.
    pub needs_namespace: bool,
    /// It is a package that its definition stands for. Its removal is reported as that of its
    /// definition, and it is taken to supply nothing that other units wait for.
    pub is_package: bool,
    /// It creates the namespace that it is set to, if that is absent.
    pub creates_namespace: bool,
    /// Its removal is reported as that of its definition, whatever goes with it.
    pub is_removed_as_one: bool,
    pub on_refusal: OnRefusal,
    pub guards: &'static [Guard],
    /// The name of the files that keep other files out of its sight.
    pub ignore_file: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Switch {
    Off,
    /// Holds the place where it was turned on.
    On(Origin),
    /// A variable from outside decides, or a tool that the repository does not name.
    #[default]
    Unknown,
}

/// What becomes of the rest of a unit when the server refuses one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnRefusal {
    /// Nothing more is applied from that object's stage on, and nothing is pruned.
    Stops,
    /// The same, and then this setting has all that it lists deleted and applied afresh.
    Uninstalls(Origin),
    /// That object's stage is pruned and applied all the same. Later ones are not.
    FinishesStage,
    #[default]
    Unknown,
}

impl Switch {
    /// Where it is turned on, if it is known to be.
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::On(origin) => Some(origin),
            Self::Off | Self::Unknown => None,
        }
    }

    pub fn is_on(self) -> bool {
        matches!(self, Self::On(_))
    }

    pub fn may_be_on(self) -> bool {
        self != Self::Off
    }
}

impl From<Option<Origin>> for Switch {
    fn from(origin: Option<Origin>) -> Self {
        origin.map_or(Self::Off, Self::On)
    }
}
