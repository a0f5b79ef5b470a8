//! JSON patches, with the `json-patch` crate as the judge of what RFC 6902 says.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::kustomize::object::json::write;
use crate::kustomize::patch_objects;
use crate::repo::{Disk, Files, Origin};
use crate::yaml::Node;

fn object(spec: &Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": spec})
}

fn by_rfc(spec: &Value, operations: &Value) -> Option<Value> {
    let patch: json_patch::Patch = serde_json::from_value(operations.clone()).ok()?;
    let mut object = object(spec);
    json_patch::patch(&mut object, &patch).ok().map(|()| object)
}

fn by_builder(spec: &Value, operations: &Value) -> Option<Value> {
    let entry = json!({"target": {"kind": "Thing"}, "patch": operations.to_string()});
    let [object, entry] = [object(spec), entry].map(|json| Node::from_json(&json, Origin::NONE));
    let patched =
        patch_objects(&Disk::new(&Files::default(), None), vec![object], &[entry]).ok()?;
    let mut text = String::new();
    write(&patched[0], None, &mut text);
    Some(serde_json::from_str(&text).unwrap())
}

fn value() -> impl Strategy<Value = Value> {
    let key = prop::sample::select(vec!["a", "b", "0", "-", "x/y", "~"]).prop_map(String::from);
    let scalars = [json!(null), json!(true), json!(-3), json!(1.5), json!("yes"), json!("1")];
    prop::sample::select(scalars.to_vec()).prop_recursive(3, 16, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::vec((key.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The pointer to everything in `value`, and to the places where something could be added.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    if let Some(items) = value.as_array() {
        found.extend([format!("{at}/-"), format!("{at}/{}", items.len())]);
        for (index, item) in items.iter().enumerate() {
            pointers(item, &format!("{at}/{index}"), found);
        }
    } else if let Some(map) = value.as_object() {
        found.push(format!("{at}/new"));
        for (key, child) in map {
            pointers(child, &format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")), found);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6902), ..Default::default() })]

    /// Each operation is drawn for what the earlier ones leave, and kept if the RFC accepts it.
    #[test]
    fn agrees_wherever_the_rfc_accepts_a_patch(
        spec in value(),
        draws in prop::collection::vec((0..6_usize, any::<[prop::sample::Index; 2]>(), value()), 1..12),
    ) {
        let (mut operations, mut expected) = (Vec::new(), object(&spec));
        for (op, [path, from], value) in draws {
            let mut places = Vec::new();
            pointers(&expected["spec"], "/spec", &mut places);
            let (path, from) = (path.get(&places), from.get(&places));
            let op = ["add", "remove", "replace", "move", "copy", "test"][op];
            let value = expected.pointer(path).filter(|_| op == "test").unwrap_or(&value);
            operations.push(json!({"op": op, "path": path, "from": from, "value": value}));
            match by_rfc(&spec, &json!(operations)) {
                Some(patched) => expected = patched,
                None => drop(operations.pop()),
            }
        }
        prop_assert_eq!(by_builder(&spec, &json!(operations)), Some(expected));
    }
}

#[test]
fn quirks_that_the_rfc_refuses() {
    let spec = json!({"list": [1, 2]});
    for (operation, result) in [
        (json!({"op": "replace", "path": "/spec/a", "value": 0}), json!({"list": [1, 2], "a": 0})),
        (json!({"op": "add", "path": "/spec/a"}), json!({"list": [1, 2], "a": null})),
        (json!({"op": "copy", "from": "/spec/a", "path": "/spec/list"}), json!({"list": null})),
        (json!({"op": "test", "path": "/spec/a", "value": null}), spec.clone()),
        (json!({"op": "remove", "path": "/spec/list/-2"}), json!({"list": [2]})),
        (json!({"op": "remove", "path": "/spec/list/01"}), json!({"list": [1]})),
        (json!({"op": "add", "path": "/spec/list/-1", "value": 3}), json!({"list": [1, 2, 3]})),
        (json!({"op": "remove", "path": "ignored/spec/list"}), json!({})),
    ] {
        let operations = json!([operation]);
        assert_eq!(by_rfc(&spec, &operations), None, "{operations}");
        assert_eq!(by_builder(&spec, &operations), Some(object(&result)), "{operations}");
    }
}

#[test]
fn quirks_that_give_another_result() {
    let add = |path, value| json!([{"op": "add", "path": path, "value": value}]);
    for (operations, field, result) in [
        (add("/spec", json!(9007199254740993_u64)), "/spec", json!(9007199254740992_u64)),
        (add("/metadata/annotations", json!({"a": 1})), "/metadata/annotations/a", json!("1")),
    ] {
        let at_field = |object: Option<Value>| object.unwrap().pointer(field).cloned().unwrap();
        assert_ne!(at_field(by_rfc(&json!({}), &operations)), result);
        assert_eq!(at_field(by_builder(&json!({}), &operations)), result);
    }
}
