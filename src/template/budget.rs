//! What is left of the work that one set may spend on its templates.

use super::Fault;
use crate::limits;
use crate::yaml::Node;

#[derive(Debug)]
pub struct Budget {
    steps: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: limits::TEMPLATE_STEPS }
    }
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        let left = self.steps.checked_sub(steps);
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Fault::TooMuchWork)
    }

    /// Pays for text before it is built.
    pub fn spend_on_text(&mut self, bytes: usize) -> Result<(), Fault> {
        self.spend(1 + bytes / 16)
    }

    /// Pays for a value as if nothing in it were shared, since it may be printed.
    pub fn spend_on(&mut self, value: &Node) -> Result<(), Fault> {
        let size = value.size();
        if size.height > limits::NESTING {
            return Err(Fault::TooDeep);
        }
        self.spend(size.weight)
    }
}
