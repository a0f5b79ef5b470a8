//! The renders of one snapshot, each with what it was made from. Their objects are counted, so that
//! many large builds cannot exhaust memory where each alone is within its limits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use super::deployer::Inputs;
use crate::fleet::{Failure, Render, State};
use crate::limits;
use crate::text::{HashMap, Text};

/// The folder of a cluster's entry point, and the name of a unit in it.
type Place = (Option<Text>, Text);

type Kept = (Arc<dyn Inputs>, Arc<Render>);

#[derive(Default)]
pub struct Renders {
    kept: RwLock<HashMap<Place, Vec<Kept>>>,
    objects: AtomicUsize,
}

impl Renders {
    pub(super) fn find(&self, place: &Place, inputs: &dyn Inputs) -> Option<Arc<Render>> {
        let kept = self.kept.read().unwrap_or_else(PoisonError::into_inner);
        let (_, render) = kept.get(place)?.iter().find(|(known, _)| inputs.equals(&**known))?;
        Some(Arc::clone(render))
    }

    pub(super) fn keep(&self, place: Place, inputs: Arc<dyn Inputs>, render: Arc<Render>) {
        let mut kept = self.kept.write().unwrap_or_else(PoisonError::into_inner);
        kept.entry(place).or_default().push((inputs, render));
    }

    /// Runs `render` unless the limit is passed. A panic fails one unit, and leaves the others to be
    /// checked.
    pub fn make(&self, render: impl FnOnce() -> Render) -> Arc<Render> {
        if self.are_past_limit() {
            return Arc::new(Render::without_objects(State::PastLimit));
        }
        let render = catch_unwind(AssertUnwindSafe(render))
            .unwrap_or_else(|_| Render::failed(Failure::Crashed));
        self.objects.fetch_add(render.objects.len(), Ordering::Relaxed);
        Arc::new(render)
    }

    pub fn are_past_limit(&self) -> bool {
        self.objects.load(Ordering::Relaxed) > limits::FLEET_OBJECTS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_its_own_render() {
        let render = Renders::default().make(|| panic!("a fault of kcheck's own"));
        assert!(matches!(render.failure(), Some(Failure::Crashed)));
    }
}
