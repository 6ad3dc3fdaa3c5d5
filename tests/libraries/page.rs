//! docs/libraries.md, which `cargo xtask libraries` writes.

use bucketproof::internals::corpus::Corpus;
use bucketproof::internals::run::{Checked, Counts, describe_failure};

use crate::catalogue::{Bug, LIBRARIES, Library};
use crate::run::findings;

const INTRODUCTION: &str = "\
# Real libraries

`cargo xtask libraries` writes this page from a run of the corpus on each library, at the version shown. The Go and Java
versions are those of Debian 12, which are old: each bug comes with the release that fixed it. The other libraries are
checked at their newest release. The adapters are in [`tests/libraries`](../tests/libraries), and the bindings in
[`tests/redis/third_party`](../tests/redis/third_party). Most skips are the suites that a library does not take.

A design choice is declared as a [trait](grading.md#traits), and is no failure. A bug is what no trait excuses.
Where a library takes `acquire`, the tests also plant a bug in its waiting path, and require that copy to fail.
";

const BUGS: &str = "\
## Bugs

Each comes with a minimal case, and with the cause that `check` names on the whole corpus, where it names one. The tests
also mend each library's bugs in a copy, and require the copy to pass every case: no failure has another cause.
";

pub fn render() -> String {
    let corpus = Corpus::embedded();
    let cases = corpus.select(&[]).unwrap();
    let mut matrix =
        String::from("| library | suites | passed | failed | skipped | verdict |\n|---|---|--:|--:|--:|---|\n");
    let mut designs = String::from("| library | traits | notes |\n|---|---|---|\n");
    let mut bugs = String::from(BUGS);
    for library @ Library { release, design, .. } in LIBRARIES {
        let checked = library.check(&cases, &[]);
        assert_eq!(checked.conforms(), library.bugs.is_empty(), "the verdict on {release} has changed");
        let Counts { passed, failed, skipped, .. } = checked.summary();
        let suites: Vec<_> = checked.hello.suites.iter().map(|suite| suite.name()).collect();
        let summaries: Vec<_> =
            library.bugs.iter().map(|bug| format!("**{}** ({})", bug.summary, bug.upstream)).collect();
        let verdict = if summaries.is_empty() { "conforms".into() } else { summaries.join("; ") };
        matrix += &format!("| {release} | {} | {passed} | {failed} | {skipped} | {verdict} |\n", suites.join(", "));
        designs += &format!("| {release} | {} | {design} |\n", traits(&checked));
        for bug @ Bug { summary, cause, upstream, .. } in library.bugs {
            let finding = checked.findings.iter().find(|finding| finding.id == bug.fault);
            let report = reproduction(library, bug) + &finding.map(|it| format!("\n{it}")).unwrap_or_default();
            bugs += &format!(
                "\n### {release}: {summary}\n\n{cause}\n\nUpstream: {upstream}.\n\n```text\n{}\n```\n",
                report.trim_end()
            );
        }
    }
    format!("{INTRODUCTION}\n{matrix}\n{bugs}\n## Design choices\n\n{designs}")
}

/// How the library fails the bug's minimal case, which it must.
fn reproduction(library: &Library, bug: &Bug) -> String {
    let findings = findings();
    let case = findings.get(bug.case).expect("every bug has a minimal case");
    describe_failure(library.check(&[case], &[]).failures().next().expect("the minimal case must fail"))
}

fn traits(checked: &Checked<'_>) -> String {
    let declared = checked.hello.traits.declared().into_iter();
    let declared = declared.map(|(name, value)| format!("`{name} = {}`", value.to_string().trim_end_matches(".0")));
    declared.collect::<Vec<_>>().join(", ")
}
