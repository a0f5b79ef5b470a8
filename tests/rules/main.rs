//! What kcheck makes of a change: each rule, the Flux model and the plan.

mod architecture;
mod argo;
mod clusters;
mod discovery;
mod equivalence;
mod faults;
mod files;
mod graph;
mod helm;
mod kinds;
mod limits;
mod novelty;
mod operator;
mod pages;
mod patches;
mod pruning;
mod races;
mod references;
mod remedies;
mod rendering;
mod report;
mod scenarios;
mod sources;
mod tree;
mod unseen;
