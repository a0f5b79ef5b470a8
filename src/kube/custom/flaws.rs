//! What the walks over a custom resource find, before each is traced to the line that wrote it.

use super::Drift;
use super::budget::Budget;
use super::schema::Type;
use crate::kube::checks::toolkit::{Review, quote};
use crate::kube::{Doubt, FaultKind, Verdict};
use crate::limits::FAULTS_PER_OBJECT;
use crate::text::Text;
use crate::yaml::{Node, Scalar};

/// Most flaws are thrown away again, in a branch of `oneOf` or by ratcheting, so the costly part of
/// making a fault is left for last.
pub struct Flaw<'a> {
    pub node: &'a Node,
    /// The keys from the node to the field at fault, which need not exist.
    pub below: &'a [Text],
    pub kind: FaultKind,
    pub problem: String,
    pub advice: Option<String>,
    /// It stands even where the value has not changed.
    pub firm: bool,
    /// Another release of the schema may well allow it.
    pub doubtful: bool,
}

/// The state of judging one object.
pub struct Flaws<'a, 'b> {
    pub found: Vec<Flaw<'a>>,
    /// The first thing that could not be judged.
    pub unchecked: Option<String>,
    /// How often a check was passed for want of knowledge.
    pub doubts: usize,
    pub budget: &'b Budget,
    pub drift: Drift,
}

impl<'a> Flaw<'a> {
    pub fn new(kind: FaultKind, node: &'a Node, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { node, below: &[], kind, problem, advice: None, firm: false, doubtful: false }
    }

    pub fn invalid(node: &'a Node, problem: impl Into<String>) -> Self {
        Self::new(FaultKind::Invalid, node, problem)
    }

    pub fn advising(self, advice: Option<String>) -> Self {
        Self { advice, ..self }
    }
}

impl<'a, 'b> Flaws<'a, 'b> {
    pub fn new(budget: &'b Budget, drift: Drift) -> Self {
        Self { found: Vec::new(), unchecked: None, doubts: 0, budget, drift }
    }

    pub fn add(&mut self, mut flaw: Flaw<'a>) {
        // Some clusters have a webhook that turns substitution on, or a step before the apply.
        let has_variable = |scalar: &Scalar| !scalar.unknown && scalar.text.contains("${");
        if self.drift == Drift::Published && !flaw.doubtful && flaw.node.any_scalar(&has_variable) {
            flaw.doubtful = true;
            if flaw.node.as_scalar().is_some() {
                flaw.problem =
                    "holds a variable that nothing here substitutes, and is not valid as it stands"
                        .into();
                flaw.advice = Some("Have the variable substituted, or write its value.".into());
            }
        }
        // Wording a flaw takes as long as many steps. Running out is noticed at the next node.
        let _ = self.budget.spend(flaw.problem.len());
        self.found.push(flaw);
    }

    pub fn give_up(&mut self, why: impl FnOnce() -> String) {
        self.doubts += 1;
        self.unchecked.get_or_insert_with(why);
    }

    /// Pays for a visit to a node; false once the budget is gone.
    pub fn can_visit(&mut self, node: &Node) -> bool {
        let paid = self.budget.spend(1 + node.entries().len()).is_ok();
        if !paid {
            self.give_up(|| "its CRD's schema and rules take too many steps to evaluate".into());
        }
        paid
    }

    /// The faults in `object`, which was made from `written`.
    pub fn verdict(self, object: &Node, written: &Node) -> Verdict {
        if self.found.is_empty() {
            return Verdict::default();
        }
        let [certain, doubtful] = [(); 2].map(|()| Review::new(object, written));
        for flaw in self.found.into_iter().take(FAULTS_PER_OBJECT) {
            let is_doubtful = flaw.doubtful && self.drift == Drift::Published;
            let holder = if is_doubtful { &doubtful } else { &certain }.root().over(flaw.node);
            let field = flaw.below.iter().fold(holder, |field, key| field.get(key));
            let field = if field.is_unknown() { holder } else { field };
            field.as_known().report(flaw.kind, flaw.problem, flaw.advice);
        }
        let doubts = doubtful.finish().into_iter().map(|fault| (fault, Doubt::Schema)).collect();
        Verdict { faults: certain.finish(), doubts, ..Verdict::default() }
    }
}

/// A value for a message: a scalar in backticks, unless it is secret, or else its type.
pub fn shown(node: &Node) -> String {
    match (Type::of(node), node.as_scalar()) {
        (None, _) => "null".into(),
        (Some(kind), None) => kind.in_words().into(),
        (_, Some(scalar)) => quote(scalar),
    }
}
