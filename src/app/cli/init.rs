//! `bucketproof init`.

use std::path::Path;

use super::output::print;
use crate::app::init::{Language, Starter, init};
use crate::drivers::child::catch_interrupts;

#[derive(clap::Args)]
pub struct Args {
    /// What your limiter is written in
    #[arg(ignore_case = true)]
    language: Language,
    /// Your limiter is client code that keeps its buckets in Redis or Valkey
    #[arg(long)]
    with_redis: bool,
}

pub fn run(Args { language, with_redis }: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let starter = Starter { language, with_redis };
    let written = init(Path::new(""), starter)?;
    let created = written.created.iter().map(|file| format!("created  {file}\n"));
    let files: String = created.chain(written.added_to.map(|config| format!("added to {config}\n"))).collect();
    let steps = next_steps(starter).into_iter().zip(1..).map(|(step, number)| format!("  {number}. {step}\n"));
    print(&format!("{files}\nNext:\n{}", steps.collect::<String>()))?;
    Ok(true)
}

fn next_steps(starter: Starter) -> Vec<String> {
    let file = starter.language.file_to_edit();
    let try_sample = "Run `bucketproof check`, to see it work on a sample limiter.".into();
    let edit = match starter.language {
        Language::Redis => format!("In {file}, point `script` at yours, and describe its arguments and reply."),
        _ => format!("In {file}, plug in your limiter at the mark."),
    };
    let check = "Run `bucketproof check` for its verdict.".into();
    let server = "Put redis-server or valkey-server on your PATH";
    match starter.client_to_install() {
        Some(install) => vec![format!("{server}, and run `{install}` for the sample."), try_sample, edit, check],
        None if starter.with_redis => {
            let connect = "Connect its client to the URL in the environment variable BUCKETPROOF_REDIS_URL.";
            vec![format!("{server}."), edit, connect.into(), check]
        }
        None => vec![try_sample, edit, check],
    }
}
