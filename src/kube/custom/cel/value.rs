//! CEL's values. A map in the manifest stays a [`Node`] until a rule reaches into it.

use std::cmp::Ordering;
use std::net::IpAddr;
use std::sync::Arc;

use crate::go::decode_base64;
use crate::kube::checks::toolkit::{Quantity, has_unknown_key};
use crate::kube::custom::budget::{Budget, Exhausted};
use crate::kube::custom::formats;
use crate::kube::custom::schema::{ANYTHING, ListType, Schema, Type, number};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text),
    Bytes(Arc<[u8]>),
    List(Arc<[Value<'a>]>, Order),
    Map(Arc<[(Value<'a>, Value<'a>)]>),
    Object(&'a Node, &'a Schema),
    Optional(Option<Arc<Value<'a>>>),
    Type(&'static str),
    /// In nanoseconds.
    Duration(i128),
    /// In nanoseconds since 1970.
    Timestamp(i128),
    Url(Text),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Quantity(Quantity),
    /// A release without a suffix.
    Semver([i64; 3]),
    /// One of the string formats of the `format` library.
    Format(Text),
}

/// Lists of type `set` and `map` are equal whatever their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Matters,
    Ignored,
}

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It fails on the server too, which refuses the object. The text holds no value of the object.
    Error(String),
    /// It depends on a value that only the cluster knows.
    Unknown,
    /// It needs something that is not implemented here.
    Beyond(String),
    Exhausted,
}

pub type Outcome<'a> = Result<Value<'a>, Stop>;

impl From<Exhausted> for Stop {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

impl Stop {
    pub fn error(what: &str) -> Self {
        Self::Error(what.to_owned())
    }

    pub fn unsupported(operation: &str) -> Self {
        Self::Beyond(format!("kcheck cannot evaluate this use of `{operation}`"))
    }
}

impl<'a> Value<'a> {
    pub fn string(text: impl Into<Text>) -> Self {
        Self::String(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect(), Order::Matters)
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    /// A node as the server shows it to a rule: the schema decides the type.
    pub fn of(node: &'a Node, schema: &'a Schema, budget: &Budget) -> Outcome<'a> {
        budget.spend(1)?;
        if node.is_unknown() {
            return Err(Stop::Unknown);
        }
        let text = node.text().cloned().unwrap_or_default();
        let value = match Type::of(node) {
            None => Some(Self::Null),
            Some(Type::Object) => Some(Self::Object(node, schema)),
            Some(Type::Array) => {
                let items = node.items().iter().map(|item| Self::of(item, schema.item(), budget));
                let order =
                    if schema.list == ListType::Atomic { Order::Matters } else { Order::Ignored };
                Some(Self::List(items.collect::<Result<_, _>>()?, order))
            }
            Some(Type::Boolean) => node.as_bool().map(Self::Bool),
            Some(Type::Integer) if schema.kind != Some(Type::Number) => {
                let exact = node.as_scalar().and_then(|scalar| scalar.as_i64());
                exact.or(number(node).map(|n| n as i64)).map(Self::Int)
            }
            Some(Type::Integer | Type::Number) => number(node).map(Self::Double),
            Some(Type::String | Type::IntOrString) => match schema.format.as_str() {
                "duration" => formats::go_duration(&text).map(Self::Duration),
                "date-time" => formats::timestamp(&text).map(Self::Timestamp),
                "date" => formats::timestamp(&format!("{text}T00:00:00Z")).map(Self::Timestamp),
                "byte" => decode_base64(&text).map(|bytes| Self::Bytes(bytes.into())),
                _ => Some(Self::String(text)),
            },
        };
        value.ok_or_else(|| Stop::Beyond("kcheck cannot read a value in its format".into()))
    }

    /// The node under a key of an object. A property that is null counts as absent.
    pub fn child(
        node: &'a Node,
        schema: &'a Schema,
        key: &str,
        budget: &Budget,
    ) -> Result<Option<(&'a Node, &'a Schema)>, Stop> {
        budget.spend(node.entries().len() / 4)?;
        if node.get(key).is_none() {
            known_keys(node)?;
        }
        let child = node.get(key).filter(|child| !child.is_null() || schema.additional.is_some());
        Ok(child.map(|child| (child, schema.entry(key).unwrap_or(&ANYTHING))))
    }

    /// An item of a list, or the value under a key.
    pub fn get(&self, key: &Self, budget: &Budget) -> Result<Option<Self>, Stop> {
        match (self, key) {
            (Self::Object(node, schema), Self::String(key)) => {
                Self::child(node, schema, key, budget)?
                    .map(|(child, schema)| Self::of(child, schema, budget))
                    .transpose()
            }
            (Self::Map(pairs), _) => {
                let found = key.position_in(pairs.iter().map(|(key, _)| key), budget)?;
                Ok(found.map(|index| pairs[index].1.clone()))
            }
            (Self::List(items, _), Self::Int(index)) => {
                Ok(usize::try_from(*index).ok().and_then(|index| items.get(index)).cloned())
            }
            _ => Err(Stop::unsupported("[]")),
        }
    }

    /// The keys of a map, or the items of a list.
    pub fn members(&self, budget: &Budget) -> Result<Arc<[Self]>, Stop> {
        let members: Arc<[Self]> = match self {
            Self::List(items, _) => return Ok(items.clone()),
            Self::Map(pairs) => pairs.iter().map(|(key, _)| key.clone()).collect(),
            Self::Object(node, _) => {
                known_keys(node)?;
                node.entries().iter().map(|entry| Self::String(entry.key.clone())).collect()
            }
            _ => return Err(Stop::unsupported("in")),
        };
        budget.spend(members.len())?;
        Ok(members)
    }

    pub fn position_in<'v>(
        &self,
        candidates: impl IntoIterator<Item = &'v Self>,
        budget: &Budget,
    ) -> Result<Option<usize>, Stop>
    where
        'a: 'v,
    {
        for (index, candidate) in candidates.into_iter().enumerate() {
            if self.equals(candidate, budget)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn equals(&self, other: &Self, budget: &Budget) -> Result<bool, Stop> {
        budget.spend(1 + self.bulk() / 16)?;
        Ok(match (self, other) {
            (Self::Object(a, _), Self::Object(b, _)) if a.shares(b) => true,
            (Self::Object(..) | Self::Map(_), Self::Object(..) | Self::Map(_)) => {
                let keys = self.members(budget)?;
                keys.len() == other.members(budget)?.len()
                    && all(keys.iter(), |key| {
                        let (ours, theirs) = (self.get(key, budget)?, other.get(key, budget)?);
                        Self::optional(ours).equals(&Self::optional(theirs), budget)
                    })?
            }
            (Self::List(a, _), Self::List(b, _)) if a.len() != b.len() => false,
            (Self::List(a, Order::Ignored), Self::List(b, _)) => {
                all(b.iter(), |item| Ok(item.position_in(a.iter(), budget)?.is_some()))?
            }
            (Self::List(a, _), Self::List(b, _)) => {
                all(a.iter().zip(b.iter()), |(a, b)| a.equals(b, budget))?
            }
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.equals(b, budget)?,
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Url(a), Self::Url(b)) | (Self::Format(a), Self::Format(b)) => a == b,
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a, a_bits), Self::Cidr(b, b_bits)) => (a, a_bits) == (b, b_bits),
            _ => self.order(other) == Some(Ordering::Equal),
        })
    }

    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Uint(a), Self::Uint(b)) => Some(a.cmp(b)),
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::String(a), Self::String(b)) => Some(a.cmp(b)),
            (Self::Bytes(a), Self::Bytes(b)) => Some(a.cmp(b)),
            (Self::Semver(a), Self::Semver(b)) => Some(a.cmp(b)),
            (Self::Quantity(a), Self::Quantity(b)) => Some(a.cmp(b)),
            (Self::Duration(a), Self::Duration(b)) | (Self::Timestamp(a), Self::Timestamp(b)) => {
                Some(a.cmp(b))
            }
            _ => self.as_f64()?.partial_cmp(&other.as_f64()?),
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(n) => Some(n as f64),
            Self::Uint(n) => Some(n as f64),
            Self::Double(n) => Some(n),
            _ => None,
        }
    }

    /// How many bytes or items an operation on this value may have to touch.
    pub fn bulk(&self) -> usize {
        match self {
            Self::String(text) | Self::Url(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items, _) => items.len(),
            _ => 0,
        }
    }
}

/// A key that holds a variable may turn out to be any key.
fn known_keys(map: &Node) -> Result<(), Stop> {
    let is_open = map.entries().iter().any(has_unknown_key);
    if is_open { Err(Stop::Unknown) } else { Ok(()) }
}

pub fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool, Stop>,
) -> Result<bool, Stop> {
    items.into_iter().map(&mut test).find(|outcome| outcome != &Ok(true)).unwrap_or(Ok(true))
}
