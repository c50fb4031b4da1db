//! Many operations in one line.

use serde_json::{Value, json};
use yarn_fair::reference::Engine;

use super::{Client, list, plain, script, sleeping};
use crate::recordings::yarn_fair;

#[test]
fn a_batch_gives_the_answers_of_its_lines() {
    let full_cluster = sleeping::run(Engine::Indexed, 1, true).client.recording;
    for mut lines in (0..4).map(script).chain([full_cluster]) {
        lines.splice(9..9, [json!({"op": "finish", "app": 999}), json!(3), json!({"op": "update", "tt": 1})]);
        let mut single = Client::new(Engine::Indexed);
        let expected: Vec<Value> = lines.iter().map(|line| single.try_send(line.clone())).collect();
        for size in [7, lines.len()] {
            let mut client = Client::new(Engine::Indexed);
            let answers = lines
                .chunks(size)
                .flat_map(|ops| list(&client.send(json!({"op": "batch", "ops": ops})), "answers").to_vec());
            assert_eq!(answers.collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn the_time_of_a_batch_is_that_of_each_operation_without_one() {
    let mut client = plain();
    let ops =
        json!([{"op": "advance", "t": 5}, {"op": "save", "name": "a"}, {"op": "advance"}, {"op": "save", "name": "b"}]);
    client.send(json!({"op": "batch", "t": 70, "ops": ops}));
    assert_eq!(client.send(json!({"op": "restore", "name": "a"})), json!({"t": 5}));
    assert_eq!(client.send(json!({"op": "restore", "name": "b"})), json!({"t": 70}));
}

#[test]
fn a_batch_inside_a_batch_fails_alone() {
    let lines = r#"{"op":"batch","ops":[{"op":"configure"},{"op":"batch","ops":[{"op":"submit","app":1}]},{"op":"submit","app":1,"queue":"a"}]}
{"op":"batch","ops":[]}
{"op":"batch"}"#;
    yarn_fair().arg("drive").stdin(lines).assert().success().stdout_eq(
        r#"{"answers":[{},{"error":"a batch cannot hold a batch"},{"queue":"root.a"}]}
{"answers":[]}
{"error":"missing field `ops`"}
"#,
    );
}
