//! Runs a ResourceSet's templates, each once for each input.

use super::inputs::{self, Input, Provider};
use super::set::ResourceSet;
use super::{marks, omissions};
use crate::deploy::{flux, unknown};
use crate::fleet::{Failure, Object, Render, State};
use crate::kube::ObjectId;
use crate::kustomize::BuildError;
use crate::repo::{Files, Origin};
use crate::template::{self, Budget, Fault, Language, Template, Tree};
use crate::text::HashMap;
use crate::yaml::{Dialect, Node, Source};

pub fn render(set: &ResourceSet, providers: &[Provider], files: &Files) -> Render {
    if let Some(omission) = omissions::variable_list(set) {
        return Render::unrendered(omission);
    }
    let mut run = Run { set, files, budget: Budget::default(), made: Made::default() };
    let outside = providers.iter().filter_map(|provider| match provider {
        Provider::Outside { wanted, is_named } => {
            Some((omissions::not_in_git(set, wanted), *is_named))
        }
        Provider::InGit(_) => None,
    });
    let mut omissions = Vec::new();
    for (omission, is_named) in outside {
        // If it is nowhere, the set fails. Under `Permute`, every input has a part of it.
        if is_named && set.items("inputs").is_empty() || run.permutes() {
            return Render::unrendered(omission);
        }
        omissions.push(omission);
    }
    if let Err(error) = inputs::combine(set, providers).and_then(|inputs| run.steps(&inputs)) {
        return Render::failed(Failure::Build(error));
    }
    let Made { objects, gaps, .. } = run.made;
    omissions.extend(omissions::from_services(providers, &objects));
    omissions.extend(gaps.first().map(|origin| omissions::gap_in_template(set, *origin)));
    let state = if omissions.is_empty() { State::Complete } else { State::Partial };
    Render { objects, omissions, ..Render::without_objects(state) }
}

struct Run<'a> {
    set: &'a ResourceSet,
    files: &'a Files,
    budget: Budget,
    made: Made,
}

#[derive(Default)]
struct Made {
    objects: Vec<Object>,
    /// The step that makes each.
    steps: HashMap<ObjectId, usize>,
    /// Where templates do something that is not known.
    gaps: Vec<Origin>,
}

impl Run<'_> {
    fn permutes(&self) -> bool {
        self.set
            .field("inputStrategy")
            .is_some_and(|strategy| strategy.text_at(&["name"]) == "Permute")
    }

    fn steps(&mut self, inputs: &[Input]) -> Result<(), BuildError> {
        let set = self.set;
        let (steps, spec) = (set.items("steps"), set.0.node.get("spec"));
        let has_own =
            !set.items("resources").is_empty() || set.field("resourcesTemplate").is_some();
        if !steps.is_empty() && has_own {
            let message = "`steps` cannot stand beside `resources` or `resourcesTemplate`";
            return Err(
                BuildError::new(set.origin_of("steps"), message).help("Move those into a step.")
            );
        }
        // With providers and no inputs, the set is empty. With neither, each template runs once.
        let nothing = [Input { values: Node::map(Vec::new(), Origin::NONE), is_open: false }];
        let inputs =
            if inputs.is_empty() && set.items("inputsFrom").is_empty() { &nothing } else { inputs };
        for (index, step) in steps.iter().chain(spec.filter(|_| steps.is_empty())).enumerate() {
            for written in step.get("resources").map_or(&[][..], Node::items) {
                self.resource(written, inputs, index)?;
            }
            if let Some(text) = step.get("resourcesTemplate").filter(|text| text.as_str().is_some())
            {
                self.documents(text, inputs, index)?;
            }
        }
        Ok(())
    }

    fn resource(
        &mut self,
        written: &Node,
        inputs: &[Input],
        step: usize,
    ) -> Result<(), BuildError> {
        let tree = Tree::parse(written, Language::ResourceSet, self.files)
            .map_err(|error| failure(error, None))?;
        for input in inputs {
            let node = tree
                .render(&input.values, &mut self.budget)
                .map_err(|error| failure(error, Some(input)))?;
            if let Some(key) = missing_key(&node) {
                let message = format!("this entry of `resources` has no `{key}`");
                return Err(
                    BuildError::new(written.origin, message).help(format!("Add its `{key}`."))
                );
            }
            self.add(node, input, step)?;
        }
        Ok(())
    }

    fn documents(&mut self, text: &Node, inputs: &[Input], step: usize) -> Result<(), BuildError> {
        let source = Source::inline(text.written(), text.origin, self.files);
        let template =
            Template::parse(source, Language::ResourceSet).map_err(|error| failure(error, None))?;
        for input in inputs {
            let output = template.render(&input.values, &mut self.budget);
            let documents = match output.and_then(|output| output.into_documents(Dialect::Config)) {
                Ok(documents) => documents,
                // A variable that the parent left in the text may well be what breaks it.
                Err(template::Error { fault: Fault::NotYaml(_), origin }) if text.is_unknown() => {
                    self.made.gaps.push(origin);
                    continue;
                }
                Err(error) => return Err(failure(error, Some(input))),
            };
            self.made.gaps.extend(documents.unknown);
            for document in documents.known {
                let listed =
                    document.get("items").filter(|_| document.text_at(&["kind"]).ends_with("List"));
                let objects = listed.map_or(std::slice::from_ref(&document), Node::items).iter();
                // The operator passes over a document that is no object.
                for mut node in objects.filter(|node| missing_key(node).is_none()).cloned() {
                    if text.is_unknown() {
                        unknown::mark(&mut node, &unknown::is_placeholder);
                    }
                    self.add(node, input, step)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, node: Node, input: &Input, step: usize) -> Result<(), BuildError> {
        let mut object = Object::new(node);
        self.budget
            .spend_on(&object.node)
            .map_err(|fault| failure(fault.at(object.origin()), None))?;
        if marks::is_disabled(&object.node).is_some() {
            return Ok(());
        }
        match self.made.steps.insert(object.id.clone(), step) {
            None => {}
            Some(earlier) if earlier == step || object.has_unknown_id() => return Ok(()),
            Some(_) => {
                let message = format!("two steps make {}", object.id.in_words());
                return Err(BuildError::new(object.origin(), message).help("Keep it in one step."));
            }
        }
        flux::set_common_metadata(&mut object.node, self.set.field("commonMetadata"));
        if marks::copied_from(&object.node).is_some() {
            let copied = Node { origin: object.origin(), ..template::unknown("copyFrom") };
            if object.id.kind == "Secret" && object.node.get("type").is_none() {
                object.node.put("type", copied.clone());
            }
            object.node.put("data", copied);
        }
        object.marks = marks::of(&object, step);
        object.marks.is_possible = input.is_open;
        self.made.objects.push(object);
        Ok(())
    }
}

fn missing_key(node: &Node) -> Option<&'static str> {
    let keys = ["apiVersion", "kind", "metadata.name"];
    keys.into_iter().find(|key| node.text_at(&key.split('.').collect::<Vec<_>>()).is_empty())
}

fn failure(
    template::Error { fault, origin }: template::Error,
    input: Option<&Input>,
) -> BuildError {
    let help = match &fault {
        Fault::NoKey { nearest: Some(near), .. } => format!("Did you mean `{near}`?"),
        Fault::NoKey { key, .. } => {
            format!(
                "Give every input that key, or read it with `get inputs \"{key}\"`, which lets it be absent."
            )
        }
        Fault::TooMuchWork | Fault::TooDeep => "Split the set.".to_owned(),
        _ => "Correct the template.".to_owned(),
    };
    let mut error = BuildError::new(origin, fault.to_string()).help(help);
    let first_key =
        input.and_then(|input| input.values.entries().first()).map(|entry| entry.key_origin);
    error
        .related
        .extend(first_key.filter(|at| !at.is_none()).map(|at| (at, "for this input".into())));
    error
}
