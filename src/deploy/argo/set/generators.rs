//! Runs one generator, whatever its kind, and the `list` generator itself.

use sha2::{Digest, Sha256};

use super::dialect::{Dialect, flat_value, flattened};
use super::{Seen, SetError, Surroundings};
use crate::deploy::selector::selects;
use crate::limits;
use crate::repo::{Origin, Tree};
use crate::template::{self, Budget};
use crate::text::HashSet;
use crate::yaml::{self, Entry, Node, Source};

pub type Results = Result<Vec<Parameters>, SetError>;

/// One result of a generator.
#[derive(Clone)]
pub struct Parameters {
    pub values: Node,
    /// The element, file or pattern that gave them.
    pub origin: Origin,
    /// What they cannot exist without: a line of the set, and a file or another line.
    pub anchors: [Origin; 2],
    /// Git does not prove that the generator gives them.
    pub is_possible: bool,
}

pub struct Generators<'a> {
    pub around: Surroundings<'a>,
    pub dialect: Dialect,
    pub budget: Budget,
    pub seen: Seen,
    /// Where the generators of [`Seen::outside`] are written.
    noted: HashSet<Origin>,
}

pub const KINDS: [&str; 9] = [
    "list",
    "git",
    "clusters",
    "matrix",
    "merge",
    "plugin",
    "pullRequest",
    "scmProvider",
    "clusterDecisionResource",
];

impl Parameters {
    pub fn new(entries: Vec<Entry>, origin: Origin) -> Self {
        Self {
            values: Node::map(entries, Origin::NONE),
            origin,
            anchors: [origin; 2],
            is_possible: false,
        }
    }
}

impl<'a> Generators<'a> {
    pub fn new(around: Surroundings<'a>, dialect: Dialect) -> Self {
        Self {
            around,
            dialect,
            budget: Budget::default(),
            seen: Seen::default(),
            noted: HashSet::default(),
        }
    }

    /// `outer` is a result of the first child of the matrix that this is the second child of.
    pub fn run(&mut self, generator: &Node, outer: Option<&Node>) -> Results {
        let mut results = Vec::new();
        for entry in generator.entries().iter().filter(|entry| is_generator(entry)) {
            results.extend(match entry.key.as_str() {
                "matrix" => self.matrix(entry, outer)?,
                "merge" => self.merge(entry, outer)?,
                _ => self.leaf(entry, outer)?,
            });
            check_count(results.len(), entry.origin())?;
        }
        if let Some(selector) = generator.get("selector") {
            results.retain_mut(|result| {
                let flat = Node::map(flattened(&result.values), Origin::NONE);
                let selected = selects(selector, &|key| flat_value(&flat, key));
                result.is_possible |= selected.is_none();
                selected != Some(false)
            });
        }
        Ok(results)
    }

    fn leaf(&mut self, written: &Entry, outer: Option<&Node>) -> Results {
        let mut entry = written.clone();
        let values = entry.value.take("values");
        entry.value.take("template");
        if let Some(outer) = outer {
            entry.value = self.render(&entry.value, outer)?;
        }
        let mut results = match entry.key.as_str() {
            _ if entry.value.is_unknown() => self.outside(&entry),
            "list" => self.list(&entry)?,
            "git" => self.git(&entry)?,
            "clusters" => self.clusters(&entry),
            _ => self.outside(&entry),
        };
        for result in &mut results {
            self.budget.spend_on(&result.values).map_err(|fault| fault.at(entry.origin()))?;
        }
        let Some(values) = values.filter(|_| entry.key != "list") else { return Ok(results) };
        let parsed = self.dialect.parse(&values, self.around.snapshot.files())?;
        for result in &mut results {
            let own = result.values.entries();
            let known = Entry::overlay(outer.map_or(&[], Node::entries), own);
            let rendered = parsed.render(&Node::map(known, Origin::NONE), &mut self.budget);
            let rendered = rendered.map_err(|error| error.for_parameters(result))?;
            let added = Node::map(vec![Entry::new("values", rendered)], Origin::NONE);
            result.values =
                Node::map(Entry::overlay(own, &self.dialect.parameters(&added)), Origin::NONE);
        }
        Ok(results)
    }

    fn render(&mut self, written: &Node, parameters: &Node) -> Result<Node, SetError> {
        self.dialect
            .parse(written, self.around.snapshot.files())?
            .render(parameters, &mut self.budget)
    }

    fn list(&mut self, list: &Entry) -> Results {
        let mut results = Vec::new();
        let mut elements = list.value.get("elements").map_or(&[][..], Node::items).to_vec();
        let text = list.value.get("elementsYaml").filter(|text| !text.is_vacant());
        match text {
            Some(text) if text.is_unknown() => results = self.outside(list),
            Some(text) => {
                let source =
                    Source::inline(text.written(), text.origin, self.around.snapshot.files());
                let fail = |why| SetError::new(text.origin, format!("`elementsYaml` {why}"));
                let loaded =
                    source.first(yaml::Dialect::Config).map_err(|_| fail("is not YAML"))?;
                for document in loaded.documents.iter().filter(|document| !document.is_null()) {
                    elements.extend_from_slice(
                        document.as_list().ok_or_else(|| fail("is not a list"))?,
                    );
                }
            }
            None => {}
        }
        for element in &elements {
            if element.as_map().is_none() {
                return Err(SetError::new(element.origin, "an element of a list must be a map"));
            }
            if self.dialect == Dialect::Flat && text.is_none() {
                check_strings(element)?;
            }
            let origin = element.entries().first().map_or(element.origin, Entry::origin);
            results.push(Parameters::new(self.dialect.parameters(element), origin));
        }
        Ok(results)
    }

    /// One possible result, of which nothing is known.
    pub fn outside(&mut self, generator: &Entry) -> Vec<Parameters> {
        let values = template::open(Vec::new(), &self.name_unknown(generator));
        vec![Parameters {
            values,
            is_possible: true,
            ..Parameters::new(Vec::new(), generator.origin())
        }]
    }

    /// Notes that only the cluster knows a generator's results, and gives them a name. Generators
    /// that ask the same get the same.
    pub fn name_unknown(&mut self, generator: &Entry) -> String {
        if self.noted.insert(generator.key_origin) {
            self.seen.outside.push(generator.clone());
        }
        let mut question = generator.value.clone();
        question.take("requeueAfterSeconds");
        let digest = Sha256::digest(template::printed(&question).as_bytes());
        format!("{}-{:02x}{:02x}", generator.key, digest[0], digest[1])
    }
}

pub fn is_generator(entry: &Entry) -> bool {
    KINDS.contains(&entry.key.as_str()) && !entry.value.is_null()
}

pub fn check_count(count: usize, origin: Origin) -> Result<(), SetError> {
    let most = limits::SET_APPLICATIONS;
    let message =
        || format!("the generators give more than {most} results, which is kcheck's limit");
    if count > most { Err(SetError::new(origin, message())) } else { Ok(()) }
}

fn check_strings(element: &Node) -> Result<(), SetError> {
    let fields = element.entries().iter().flat_map(|entry| match entry.value.as_map() {
        Some(map) if entry.key == "values" => map.entries.as_slice(),
        _ => std::slice::from_ref(entry),
    });
    match fields
        .into_iter()
        .find(|field| field.value.as_str().is_none() && !field.value.is_unknown())
    {
        None => Ok(()),
        Some(field) => {
            let message =
                format!("`{}` is {}, and must be a string", field.key, field.value.described());
            let help = Some("Put it in quotes, or set `goTemplate: true`.".into());
            Err(SetError { help, ..SetError::new(field.origin(), message) })
        }
    }
}
