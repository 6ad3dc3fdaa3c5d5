use crate::support::{repo, run};

fn transcript(commands: &[&str]) -> String {
    commands
        .iter()
        .map(|command| format!("$ bucketproof {command}\n{}\n\n", run(&repo(""), command.split(' ')).transcript()))
        .collect()
}

#[test]
fn help() {
    insta::assert_snapshot!(transcript(&["--help", "list --help", "show --help", "fuzz --help"]));
}

#[test]
fn show_gives_the_working_and_the_faults_caught() {
    insta::assert_snapshot!(transcript(&["show partial-refill/fast-polling", "show fast-polling", "faults stalls"]));
}

#[test]
fn list_filters() {
    insta::assert_snapshot!(transcript(&[
        "list race",
        "list */fast-polling --suite trace",
        "list no-such-group",
        "list --tag none"
    ]));
}

#[test]
fn every_case_can_be_described() {
    for case in bucketproof::internals::corpus::Corpus::embedded().cases() {
        assert!(bucketproof::internals::run::describe_case(case).starts_with(&case.id));
    }
}
