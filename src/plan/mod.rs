//! Base and head fleets to what happens to each object, and why. Knows nothing of wording.
//!
//! A plan covers the units that the change reaches: those that render differently, or under
//! another policy or API server.

mod absence;
mod apply;
mod blocking;
mod collateral;
mod diff;
mod fate;
mod finalizer;
mod force;
mod hidden;
mod loss;
mod namesakes;
mod order;
mod pairing;
mod removal;
mod servers;
mod stale;
mod stateful;
mod supply;
mod uninstall;
mod waiting;
mod waves;

pub use absence::{Absence, Grounds, Search};
pub use apply::{Apply, Effect};
pub use blocking::Block;
pub use collateral::{Casualty, Collateral};
pub use diff::differences;
pub use fate::{Fate, Odds};
pub use force::Forced;
pub use loss::Loss;
pub use order::{EarlyRun, Lag, When, runs_after};
pub use removal::{Removal, Wipe};
pub use servers::Schemas;
pub use stale::Doubt;
pub use stateful::Stateful;
pub use supply::Supply;
pub use uninstall::Uninstall;

use rayon::prelude::*;

use crate::fleet::{Cluster, Fleet, Unit};

pub struct Plan<'a> {
    pub base: Option<&'a Fleet>,
    pub head: &'a Fleet,
    /// Only those with a unit that is reached.
    pub clusters: Vec<ClusterPlan<'a>>,
}

pub struct ClusterPlan<'a> {
    pub base: Option<&'a Cluster>,
    pub head: &'a Cluster,
    pub units: Vec<UnitPlan<'a>>,
    pub collateral: Collateral<'a>,
}

pub struct UnitPlan<'a> {
    pub base: Option<&'a Unit>,
    pub head: Option<&'a Unit>,
    /// The head's unit or, if it is gone, the base's.
    pub unit: &'a Unit,
    pub applies: Vec<Apply<'a>>,
    /// Where the change redefines or removes it, and nothing makes it wait for that.
    pub early: Option<EarlyRun<'a>>,
    pub removals: Vec<Removal<'a>>,
    pub wipe: Option<Wipe<'a>>,
    /// All that it has applied is deleted, as far as nothing protects it.
    pub is_wiped: bool,
    pub block: Option<Block<'a>>,
    /// The base does not show what the unit has applied, as it or an ancestor does not build there.
    pub has_unknown_past: bool,
    /// It may delete more than `removals`, or less than it seems to: something is not known.
    pub has_unknown_removals: bool,
    /// Judging its objects met a fault of kcheck's own.
    pub has_crashed: bool,
}

pub struct Request<'a> {
    pub schemas: Schemas<'a>,
    pub stateful: Stateful<'a>,
    /// Leaves out the units that it is false for.
    pub filter: &'a (dyn Fn(&Cluster, &Unit) -> bool + Sync),
}

impl<'a> Plan<'a> {
    /// With no base, every unit is reached and every object is new.
    pub fn new(base: Option<&'a Fleet>, head: &'a Fleet, request: &Request<'a>) -> Self {
        let plan = |head: &'a Cluster| {
            ClusterPlan::new(base.and_then(|base| base.counterpart(head)), head, request)
        };
        let clusters = head.clusters.par_iter().map(plan).filter(|plan| !plan.units.is_empty());
        Self { base, head, clusters: clusters.collect() }
    }

    pub fn units(&self) -> impl Iterator<Item = (&ClusterPlan<'a>, &UnitPlan<'a>)> {
        self.clusters
            .iter()
            .flat_map(|cluster| cluster.units.iter().map(move |unit| (cluster, unit)))
    }
}

impl<'a> ClusterPlan<'a> {
    fn new(base: Option<&'a Cluster>, head: &'a Cluster, request: &Request<'a>) -> Self {
        let mut plan = Self { base, head, units: Vec::new(), collateral: Collateral::default() };
        let pairs = pairing::reached(base, head, request);
        if pairs.is_empty() {
            return plan;
        }
        let context = pairing::Context::new(base, head, request);
        plan.units =
            pairs.into_par_iter().filter_map(|pair| UnitPlan::new(pair, &context)).collect();
        let blocked = blocking::mark(&mut plan);
        removal::plan(&mut plan, &context, &blocked);
        finalizer::run(&mut plan, &context, &blocked);
        plan.collateral = Collateral::new(&plan, &context);
        blocking::mark_bereft(&mut plan);
        loss::classify(&mut plan, request.stateful);
        plan
    }
}

impl<'a> UnitPlan<'a> {
    fn new((base, head): pairing::Pair<'a>, context: &pairing::Context<'a>) -> Option<Self> {
        let mut plan = Self::empty(base, head)?;
        plan.has_unknown_past = context.has_unknown_past(base, plan.unit);
        let mut judge = |unit| {
            let judge = std::panic::AssertUnwindSafe(|| apply::plan(base, unit, context));
            let applies = std::panic::catch_unwind(judge);
            plan.has_crashed |= applies.is_err();
            applies.unwrap_or_default()
        };
        let applies = head.map(&mut judge).unwrap_or_default();
        let early = base.zip(context.base).and_then(|(old, cluster)| {
            let lag = order::lag(cluster, old, head)?;
            // With no holdover, the old definition builds what it built before.
            let holdover = context.head.holdovers.get(&old.name);
            let applies = holdover.map(judge).unwrap_or_default();
            Some(EarlyRun { unit: holdover.unwrap_or(old), applies, block: None, lag })
        });
        (plan.applies, plan.early) = (applies, early);
        Some(plan)
    }

    fn empty(base: Option<&'a Unit>, head: Option<&'a Unit>) -> Option<Self> {
        Some(Self {
            base,
            head,
            unit: head.or(base)?,
            applies: Vec::new(),
            early: None,
            removals: Vec::new(),
            wipe: None,
            is_wiped: false,
            block: None,
            has_unknown_past: false,
            has_unknown_removals: false,
            has_crashed: false,
        })
    }
}
