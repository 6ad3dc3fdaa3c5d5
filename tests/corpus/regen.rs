use bucketproof::internals::corpus::regen::Regeneration;

use crate::{STEP, folder_with, golden};

#[test]
fn fills_in_a_new_case_once() {
    let trace = r#""id":"mine/b","why":"Why.","capacity":2,"refill_rate":"100/60","steps":[
        {"at_s":0,"request_count":2},{"at_s":0.1,"request_count":1,"repeat":20,"every_s":0.1},{"at_s":2,"request_count":1}]"#;
    let folder = folder_with(&[("step.json", &golden("step", STEP)), ("trace.json", &golden("trace", trace))]);
    let plan = Regeneration::plan(folder.path()).unwrap();
    assert_eq!(plan.changes, ["mine/a: expected values filled in", "mine/b: expected values filled in"]);
    plan.write().unwrap();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    insta::assert_snapshot!(read("step.json") + &read("trace.json"));
    assert_eq!(Regeneration::plan(folder.path()).unwrap().changes, [""; 0]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "no temporary file is left");
}

#[test]
fn rewrites_a_wrong_value_but_not_in_an_anchor() {
    let wrong = r#""id":"mine/b","why":"Why.","capacity":2,"refill_rate":1,"steps":[{"at_s":0,"request_count":1,"expect":{"tokens_remaining":2}}]"#;
    let difference = "mine/b: step 1: tokens_remaining is stored as 2, and the core gives 1";
    let folder = folder_with(&[("b.json", &golden("trace", wrong))]);
    assert_eq!(Regeneration::plan(folder.path()).unwrap().changes, [difference]);

    let (unfilled, anchor) = (golden("step", STEP), golden("trace", &format!(r#""anchor":true,{wrong}"#)));
    let folder = folder_with(&[("a.json", &unfilled), ("b.json", &anchor)]);
    let plan = Regeneration::plan(folder.path()).unwrap();
    assert_eq!(plan.broken_anchors, [difference]);
    plan.write().unwrap();
    assert_eq!(
        ["a.json", "b.json"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap()),
        [unfilled, anchor]
    );
}
