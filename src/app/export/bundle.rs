//! Writing every file of an export into an empty folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::case::ExportedCase;
use super::manifest::{FORMAT, Generated, MANIFEST, Manifest, sha256};
use super::table::TABLES;
use crate::core::Traits;
use crate::corpus::{Case, Generator, Suite};
use crate::drivers::child::check_interrupt;

pub(super) const GENERATED: &str = "generated.jsonl";
pub(super) const SCHEMA_FOLDER: &str = "schemas";
const LINES: &str = "cases.jsonl";
const SCHEMAS: [(&str, &str); 5] = [
    ("case", include_str!("../../../goldens/schemas/case.schema.json")),
    ("golden", include_str!("../../../goldens/schemas/golden.schema.json")),
    ("manifest", include_str!("../../../goldens/schemas/manifest.schema.json")),
    ("protocol", include_str!("../../../goldens/schemas/protocol.schema.json")),
    ("scenarios", include_str!("../../../goldens/schemas/scenarios.schema.json")),
];

pub(super) fn write(folder: &Path, cases: &[Case], generated: Option<Generated>) -> Result<Manifest> {
    // The long forms of scenarios could take gigabytes.
    let cases: &Vec<_> = &cases.iter().filter(|case| !case.is_for_unit_cost_alone()).cloned().collect();
    let mut sums = BTreeMap::new();
    let mut file = |name: &str, fill: &dyn Fn(&mut BufWriter<File>) -> Result<()>| -> Result<()> {
        let path = folder.join(name);
        let mut out = BufWriter::new(File::create_new(&path)?);
        fill(&mut out)?;
        out.flush()?;
        sums.insert(name.to_owned(), sha256(&path)?);
        Ok(())
    };
    file(LINES, &|out| cases.iter().try_for_each(|case| write_line(case, out)))?;
    file("cases.json", &|out| {
        write!(out, "[")?;
        for (index, line) in BufReader::new(File::open(folder.join(LINES))?).lines().enumerate() {
            write!(out, "{}\n{}", if index == 0 { "" } else { "," }, line?)?;
        }
        Ok(writeln!(out, "\n]")?)
    })?;
    for table in &TABLES {
        file(table.file, &|out| table.write(cases, out))?;
    }
    fs::create_dir(folder.join(SCHEMA_FOLDER))?;
    for (name, schema) in SCHEMAS {
        // Built from a Windows checkout, the text has CRLF.
        file(&format!("{SCHEMA_FOLDER}/{name}.schema.json"), &|out| Ok(write!(out, "{}", schema.replace('\r', ""))?))?;
    }
    let quota = cases.iter().find(|case| case.is_scenario()).and_then(|case| Some(case.trace()?.quota));
    if let Some(Generated { cases, seed }) = generated {
        file(GENERATED, &|out| {
            Generator::new(seed, &[Suite::Step, Suite::Trace], Traits::default())
                .at_quotas(quota.as_slice())
                .take(cases)
                .try_for_each(|case| write_line(&case, out))
        })?;
    }
    let manifest = Manifest {
        format: FORMAT,
        written_by: concat!("bucketproof ", env!("CARGO_PKG_VERSION")).to_owned(),
        corpus_version: sums[LINES][..12].to_owned(),
        cases: cases.len(),
        suites: Suite::ALL.map(|suite| (suite, cases.iter().filter(|case| case.suite == suite).count())).into(),
        generated,
        sha256: sums,
    };
    fs::write(folder.join(MANIFEST), serde_json::to_string_pretty(&manifest)? + "\n")?;
    Ok(manifest)
}

fn write_line(case: &Case, out: &mut impl Write) -> Result<()> {
    check_interrupt()?;
    serde_json::to_writer(&mut *out, &ExportedCase::from(case))?;
    Ok(writeln!(out)?)
}
