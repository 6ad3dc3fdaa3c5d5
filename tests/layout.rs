//! The order of the source's folders, which `CONTRIBUTING.md` gives.

const ORDER: [&str; 9] = ["text", "core", "grade", "corpus", "drivers", "faults", "run", "traffic", "app"];

#[test]
fn each_folder_imports_only_from_those_above_it() {
    for (place, folder) in ORDER.iter().enumerate() {
        let files: Vec<_> = glob::glob(&format!("src/{folder}/**/*.rs")).unwrap().map(Result::unwrap).collect();
        assert!(!files.is_empty(), "{folder}");
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            let below = ORDER[place + 1..].iter().find(|below| text.contains(&format!("crate::{below}::")));
            assert_eq!(below, None, "{}", file.display());
        }
    }
}
