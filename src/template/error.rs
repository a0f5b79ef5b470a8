//! Why a template gives no result. No message holds a value, which may be secret.

use crate::limits;
use crate::repo::Origin;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct Error {
    pub fault: Fault,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the template does not parse: {0}")]
    Syntax(Text),
    #[error("`{0}` is not a function, and a Go template needs a dot before a parameter")]
    NoFunction(Text),
    #[error("the variable `{0}` is not defined")]
    NoVariable(Text),
    #[error("the template `{0}` is not defined")]
    NoTemplate(Text),
    #[error("there is no key `{key}`")]
    NoKey { key: Text, nearest: Option<Text> },
    #[error("{of} has no field `{key}`")]
    NoField { key: Text, of: &'static str },
    #[error("`{function}` needs {wanted}, and gets {given}")]
    WrongArgument { function: Text, wanted: &'static str, given: &'static str },
    #[error("`{0}` gets the wrong number of arguments")]
    ArgumentCount(Text),
    #[error("only a function takes arguments")]
    NotCallable,
    #[error("the template calls `fail`")]
    Failed,
    #[error("what the template writes is not YAML: {0}")]
    NotYaml(Text),
    #[error(
        "the templates take more than {} steps, which is kcheck's limit",
        limits::TEMPLATE_STEPS
    )]
    TooMuchWork,
    #[error("the template nests more than {} deep, which is kcheck's limit", limits::NESTING)]
    TooDeep,
}

impl Fault {
    pub fn at(self, origin: Origin) -> Error {
        Error { fault: self, origin }
    }
}
