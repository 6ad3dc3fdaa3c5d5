//! `check --accept`: making a run the one that later runs are held to.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, ensure};
use toml_edit::{DocumentMut, Item, TableLike};

use super::{Config, Judgement, Tested};
use crate::run::NEVER_ACCEPTED;
use crate::text::toml_file::{MAX_BYTES, TomlFile};
use crate::text::{excerpt, stage};

/// Lists the run's failures as known, drops stale entries, and writes the baseline. Says what it did.
///
/// The rest of the config stays as it is, with its comments and reasons.
pub fn accept(judgement: &Judgement<'_>, config: &Config) -> anyhow::Result<String> {
    let checked = judgement.tested.iter().filter_map(|tested| Some((tested, tested.attempt.as_ref().ok()?)));
    let (broken, sound): (Vec<_>, Vec<_>) = checked.partition(|(_, checked)| checked.breaks());
    let names: Vec<_> = broken.iter().map(|(tested, _)| tested.name.as_str()).collect();
    let refused =
        (!names.is_empty()).then(|| format!("Nothing was accepted for {}: {NEVER_ACCEPTED}.", names.join(", ")));
    let sound: Vec<_> = sound.into_iter().map(|(tested, _)| tested).collect();
    if sound.is_empty() {
        return Ok(refused.unwrap_or("Nothing was accepted, since nothing could be checked.".to_owned()));
    }
    let text = TomlFile::open(&config.path)?.text;
    let mut document: DocumentMut = text.parse()?;
    let (mut added, mut removed) = (0, 0);
    for tested in &sound {
        let (new, stale) = (unlisted_failures(tested), &tested.known.stale);
        if new.is_empty() && stale.is_empty() {
            continue;
        }
        (added, removed) = (added + new.len(), removed + stale.len());
        let list = known_failures(&mut document, &tested.name).context("the config changed during the run")?;
        let table = list.as_table_like_mut().context("the config changed during the run")?;
        for (id, reason) in new {
            table.insert(id, toml_edit::value(reason));
        }
        remove(list, &stale.iter().map(|(entry, _)| entry.key.as_str()).collect());
    }
    let baseline = config.baseline.updated(&sound, &config.names, judgement.is_usual);
    let mut files = vec![(baseline.path.as_path(), baseline.to_toml()?)];
    let mut done = format!("Wrote {}; commit it.", baseline.path.display());
    if added + removed > 0 {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        files.push((&config.path, document.to_string().replace("\r\n", "\n").replace('\n', line_end)));
        done += &format!(" Known failures in {}: {added} added, {removed} removed.", config.path.display());
    }
    write_together(&files)?;
    Ok(refused.into_iter().fold(done, |done, refused| done + "\n" + &refused))
}

/// Changes no file unless all can be written, and read again.
fn write_together(files: &[(&Path, String)]) -> anyhow::Result<()> {
    let mut staged = Vec::new();
    for (path, text) in files {
        let failed = format!("cannot write {}", path.display());
        ensure!(text.len() as u64 <= MAX_BYTES, "{failed}: it would be over the limit of {} MiB", MAX_BYTES >> 20);
        staged.push((stage(path, text.as_bytes()).context(failed.clone())?, failed));
    }
    staged.into_iter().try_for_each(|(rename, failed)| rename().context(failed))
}

/// The failures that no entry will cover once the stale ones are gone, each with the best reason to hand.
fn unlisted_failures<'a>(tested: &Tested<'a>) -> Vec<(&'a str, String)> {
    let Ok(checked) = tested.attempt else { return Vec::new() };
    let stale: HashSet<_> = tested.known.stale.iter().map(|(entry, _)| &entry.key).collect();
    let causes = checked.findings.iter().rev().flat_map(|finding| finding.cases.iter().map(|id| (id, &finding.cause)));
    let causes: HashMap<_, _> = causes.collect();
    let unlisted = checked.failures().filter_map(|graded| {
        let id = &graded.case.id;
        let reason = match (tested.known.listed.get(id.as_str()), causes.get(id)) {
            (Some(entry), _) => stale.contains(&entry.key).then(|| entry.reason.clone())?,
            (None, Some(&cause)) => cause.clone(),
            (None, None) => Some(excerpt(&graded.failure()?.to_string()))
                .filter(|text| !text.trim().is_empty())
                .unwrap_or("an error".to_owned()),
        };
        Some((id.as_str(), reason))
    });
    unlisted.collect()
}

fn known_failures<'a>(document: &'a mut DocumentMut, name: &str) -> Option<&'a mut Item> {
    let all = document.get_mut("implementation")?;
    let index = (0..)
        .map_while(|index| all.get(index))
        .position(|entry| entry.get("name").and_then(Item::as_str) == Some(name))?;
    let entry = all.get_mut(index)?;
    let empty = if entry.is_table() { toml_edit::table() } else { toml_edit::value(toml_edit::InlineTable::new()) };
    Some(entry.as_table_like_mut()?.entry("known_failures").or_insert(empty))
}

/// Removes entries. A comment above one may head those below it too, so it moves down, or else above the table.
fn remove(list: &mut Item, stale: &HashSet<&str>) {
    let Some(table) = list.as_table_like_mut() else { return };
    let keys: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).collect();
    let mut orphaned = String::new();
    for key in keys {
        let above = lines_above(table, &key);
        if stale.contains(key.as_str()) {
            orphaned += if above.contains('#') { above.trim_end_matches([' ', '\t']) } else { "" };
            table.remove(&key);
        } else if let Some(mut key) = table.key_mut(&key).filter(|_| !orphaned.is_empty()) {
            key.leaf_decor_mut().set_prefix(std::mem::take(&mut orphaned) + &above);
        }
    }
    if let Some(table) = list.as_table_mut().filter(|_| !orphaned.is_empty()) {
        let above = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
        table.decor_mut().set_prefix(above + &orphaned);
    }
}

fn lines_above(table: &dyn TableLike, key: &str) -> String {
    table.key(key).and_then(|key| key.leaf_decor().prefix()?.as_str()).unwrap_or_default().to_owned()
}
