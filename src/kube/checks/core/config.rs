//! ConfigMap and Secret. No message here shows a value.

use std::borrow::Cow;

use crate::go::decode_base64;
use crate::kube::checks::toolkit::formats::DATA_KEY;
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::text::{HashMap, HashSet};
use crate::yaml::Node;

pub const CONFIG_MAP: Kind = Kind::new("ConfigMap").check(config_map).update(config_map_update);
pub const SECRET: Kind =
    Kind::new("Secret").defaults(secret_defaults).check(secret).update(secret_update);

const MOST_BYTES: usize = 1 << 20;
const FROZEN: &str = "once `immutable` is true";

/// One key's value, in plain text or in base64.
#[derive(Clone, Copy)]
struct Datum<'a> {
    field: Field<'a>,
    is_encoded: bool,
}

impl<'a> Datum<'a> {
    fn bytes(self) -> Option<Cow<'a, [u8]>> {
        let text = self.field.str()?;
        if self.is_encoded {
            decode_base64(text).map(Cow::Owned)
        } else {
            Some(text.as_bytes().into())
        }
    }
}

/// The values of an object, which has one map of plain text and one of base64.
#[derive(Clone, Copy)]
struct Data<'a> {
    plain: Field<'a>,
    encoded: Field<'a>,
}

impl<'a> Data<'a> {
    fn of_config_map(map: Field<'a>) -> Self {
        Self { plain: map.get("data"), encoded: map.get("binaryData") }
    }

    fn of_secret(secret: Field<'a>) -> Self {
        Self { plain: secret.get("stringData"), encoded: secret.get("data") }
    }

    /// Plain text comes last, since it wins.
    fn all(self) -> impl Iterator<Item = (&'a str, Datum<'a>)> {
        [(self.encoded, true), (self.plain, false)].into_iter().flat_map(|(map, is_encoded)| {
            map.entries().map(move |(key, field)| (key, Datum { field, is_encoded }))
        })
    }

    /// A key that neither map has is missed in the one that is written.
    fn get(self, key: &'a str) -> Datum<'a> {
        let (plain, encoded) = (self.plain.get(key), self.encoded.get(key));
        if plain.is_unset() && (!encoded.is_unset() || self.plain.is_unset()) {
            Datum { field: encoded, is_encoded: true }
        } else {
            Datum { field: plain, is_encoded: false }
        }
    }

    /// Whether there may be keys that only the cluster knows.
    fn is_open(self) -> bool {
        self.plain.is_open() || self.encoded.is_open()
    }

    fn check(self) {
        self.plain.key_format(DATA_KEY);
        self.encoded.key_format(DATA_KEY);
        let written: usize =
            self.all().filter_map(|(_, datum)| datum.field.str()).map(str::len).sum();
        if written > MOST_BYTES {
            let data: HashMap<_, _> = self.all().collect();
            let bytes: usize =
                data.values().filter_map(|datum| datum.bytes()).map(|b| b.len()).sum();
            if bytes > MOST_BYTES {
                let map = self.plain.given().unwrap_or(self.encoded);
                map.fail(format_args!("must hold at most 1 MiB in all, not {bytes} bytes"));
            }
        }
    }
}

fn config_map(map: Field) {
    let data = Data::of_config_map(map);
    data.check();
    if data.encoded.is_set() {
        let keys: HashSet<_> = data.plain.entries().map(|(key, _)| key).collect();
        for (_, value) in data.encoded.entries().filter(|(key, _)| keys.contains(key)) {
            value.fail("is a key of `data` too");
        }
    }
}

fn config_map_update(new: Field, old: Field) {
    frozen(new, old, Data::of_config_map);
}

fn secret_defaults(secret: &mut Node) {
    secret.default("type", "Opaque");
}

fn secret(secret: Field) {
    let data = Data::of_secret(secret);
    data.check();
    let Some(kind) = secret.get("type").str() else { return };
    let missing = |field: Field| field.fail(format_args!("is required in a Secret of type {kind}"));
    let needs = |key| {
        let datum = data.get(key);
        if datum.field.is_unset() {
            missing(datum.field);
        }
        datum
    };
    match kind.strip_prefix("kubernetes.io/") {
        Some("tls") => _ = ["tls.crt", "tls.key"].map(needs),
        Some("dockercfg") => json_object(needs(".dockercfg")),
        Some("dockerconfigjson") => json_object(needs(".dockerconfigjson")),
        Some("ssh-auth") => _ = needs("ssh-privatekey").field.required(),
        Some("basic-auth") if data.get("password").field.is_unset() => {
            let username = data.get("username").field;
            if username.is_unset() {
                username.fail(format_args!("or `password` is required in a Secret of type {kind}"));
            }
        }
        Some("service-account-token") => {
            let owner =
                secret.at(&["metadata", "annotations", "kubernetes.io/service-account.name"]);
            if owner.is_blank() {
                missing(owner);
            }
        }
        _ => {}
    }
}

fn json_object(datum: Datum) {
    type Object = Option<HashMap<String, serde::de::IgnoredAny>>;
    let is_object =
        |bytes: &[u8]| serde_json::from_str::<Object>(&String::from_utf8_lossy(bytes)).is_ok();
    if datum.bytes().is_some_and(|bytes| !is_object(&bytes)) {
        datum.field.fail("must hold a JSON object");
    }
}

fn secret_update(new: Field, old: Field) {
    new.keeps(old, &["type"]);
    frozen(new, old, Data::of_secret);
}

fn frozen<'a>(new: Field<'a>, old: Field<'a>, data: fn(Field<'a>) -> Data<'a>) {
    if !old.get("immutable").is_true() {
        return;
    }
    new.get("immutable").immutable_when(old.get("immutable"), FROZEN);
    let (new, old) = (data(new), data(old));
    let [now, before] = [new, old].map(|data| data.all().collect::<HashMap<_, _>>());
    for (key, _) in new.all() {
        let datum = now[key];
        match before.get(key).map(|earlier| (datum.bytes(), earlier.bytes())) {
            None if !old.is_open() => datum.field.fail(format_args!("cannot be added {FROZEN}")),
            Some((Some(a), Some(b))) if a != b => {
                datum.field.fail(format_args!("cannot change {FROZEN}"))
            }
            Some((None, _) | (_, None))
                if !datum.is_encoded
                    && !before[key].is_encoded
                    && datum.field.differs(before[key].field) =>
            {
                datum.field.as_known().fail(format_args!("cannot change {FROZEN}"));
            }
            _ => {}
        }
    }
    if let Some((key, _)) =
        old.all().find(|(key, _)| !now.contains_key(key)).filter(|_| !new.is_open())
    {
        new.get(key).field.fail(format_args!("cannot be removed {FROZEN}"));
    }
}
