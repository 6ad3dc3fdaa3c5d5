//! The report of `fuzz`.

use std::path::Path;

use serde_json::{Value, json};

use super::{Rerun, wording};
use crate::corpus::{Graded, Suite};
use crate::drivers::{Hello, write_request};
use crate::faults::{Diagnosis, Harm};
use crate::run::{Counterexample, Fuzzed, Plan, SAMPLE};
use crate::text::{excerpt, printable};

pub struct FuzzReport<'a> {
    pub hello: &'a Hello,
    /// What its driver has to say.
    pub notes: Vec<String>,
    pub plan: Plan<'a>,
    pub fuzzed: &'a Fuzzed,
    pub saved: Option<&'a Path>,
    /// These rerun the search, and not a saved case.
    pub quota_flags: Vec<String>,
    pub rerun: Rerun,
}

impl FuzzReport<'_> {
    fn failure(&self) -> Option<Graded<'_>> {
        let Counterexample { case, reply, explanation, .. } = self.fuzzed.counterexample.as_ref()?;
        let graded = Graded::new(case, reply.clone(), &self.hello.traits, self.plan.strictness);
        Some(Graded { explanation: explanation.clone(), ..graded })
    }

    fn diagnosis(&self) -> Diagnosis {
        self.fuzzed.counterexample.as_ref().map(|counterexample| counterexample.diagnosis.clone()).unwrap_or_default()
    }

    fn described(&self, graded: &Graded<'_>, rerun: &str) -> String {
        let Diagnosis { symptoms, findings } = self.diagnosis();
        let heading = wording::headline(&self.hello.name, graded);
        format!("{heading}\n\n{}", wording::failure(graded, symptoms.first(), findings.first(), None, rerun))
    }

    /// What the reader should know that does not fail the run.
    fn all_notes(&self) -> Vec<String> {
        let sample = self.hello.sample.then(|| format!("This {SAMPLE}"));
        let ways: Vec<_> = self.fuzzed.known_harms.iter().map(Harm::to_string).collect();
        let known = format!("Passed over, as in its known failures: any case in which it only {}.", ways.join(", or "));
        let known = (self.fuzzed.summary.known_failures > 0).then_some(known);
        let departures = self.hello.traits.departures().into_iter().map(|way| format!("Unlike the spec: {way}"));
        departures.chain(self.notes.iter().cloned()).chain(known).chain(sample).collect()
    }

    pub fn text(&self) -> String {
        let summary = self.fuzzed.summary;
        let (seed, cases) = (
            self.plan.seed.to_string(),
            (summary.passed + summary.failed + summary.skipped + summary.known_failures).to_string(),
        );
        let middle = match (self.failure(), self.saved.map(|file| file.display().to_string())) {
            (Some(graded), Some(file)) => {
                let rerun = self.rerun.command(["check", "--goldens", &file, "--only", &graded.case.id]);
                self.described(&graded, &rerun) + &format!("Saved in {file}.\n\n")
            }
            (Some(graded), None) => {
                let suites = self.plan.suites.iter().filter(|_| self.plan.suites != Suite::ALL);
                let suites = suites
                    .flat_map(|suite| ["--suite", suite.name()])
                    .map(|word| word as &str)
                    .chain(self.quota_flags.iter().map(String::as_str));
                let rerun = self.rerun.command(["fuzz", "--seed", &seed, "--cases", &cases].into_iter().chain(suites));
                self.described(&graded, &rerun) + "Add --save DIR to keep it as a golden.\n\n"
            }
            _ if self.fuzzed.conforms() => {
                self.fuzzed.unchecked.iter().map(|line| format!("Not checked: {line}.\n")).collect()
            }
            _ if !self.fuzzed.gaps.is_empty() => {
                self.fuzzed.gaps.iter().map(|gap| format!("TOO LITTLE RAN {}\n\n", gap.replace('\n', "\n  "))).collect()
            }
            _ => "No case ran, which is no pass: it takes no suite that can be generated, or skipped every case.\n\n"
                .to_owned(),
        };
        let notes: String = self.all_notes().iter().map(|note| printable(note) + "\n").collect();
        format!("{}: {cases} generated cases, seed {seed}\n\n{middle}{notes}{summary}\n", excerpt(&self.hello.name))
    }

    pub fn json(&self) -> Value {
        let counterexample = self.failure().map(|graded| {
            let mut request = Vec::new();
            write_request(0, graded.case, &mut request);
            let mut shown: Value = serde_json::from_slice(&request).expect("a request is JSON");
            if graded.case.trace().is_none() {
                shown["steps"] = json!([shown["input"]]);
            }
            shown["id"] = json!(graded.case.id);
            shown["suite"] = json!(graded.case.suite);
            shown["answers"] = json!(graded.reply.answers());
            shown["message"] = json!(wording::message(&graded));
            shown
        });
        json!({
            "format": 1,
            "ok": self.fuzzed.conforms(),
            "name": self.hello.name,
            "seed": self.plan.seed,
            "summary": self.fuzzed.summary,
            "counterexample": counterexample,
            "symptoms": self.diagnosis().symptoms,
            "findings": self.diagnosis().findings,
            "gaps": self.fuzzed.gaps,
            "not_checked": self.fuzzed.unchecked,
            "sample": self.hello.sample,
            "notes": self.all_notes(),
            "saved": self.saved.map(|file| file.display().to_string()),
        })
    }
}
