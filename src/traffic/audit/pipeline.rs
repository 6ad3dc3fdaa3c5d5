//! Reading and grading take about as long as each other, so each gets a thread.

use std::sync::mpsc;

use super::books::{Books, Entry, Findings};
use super::fit::Sample;
use crate::traffic::Error;

const BATCH: usize = 4096;
const BATCHES_AHEAD: usize = 3;

/// Enters all that `next` gives into the books.
pub(super) fn grade_all(
    mut books: Books<'_>,
    mut next: impl FnMut() -> Result<Option<Entry>, Error>,
) -> Result<(Findings, Sample), Error> {
    let ((to_grade, read), (to_keep, graded)) = (mpsc::channel::<Vec<Entry>>(), mpsc::channel());
    std::thread::scope(|scope| {
        let grader = scope.spawn(move || {
            for batch in read {
                let violated = batch.iter().fold(false, |violated, entry| books.push(entry) | violated);
                let _ = to_keep.send((batch, violated));
            }
            books.finish(u64::MAX)
        });
        let mut sample = Sample::default();
        let mut keep = |(mut batch, violated): (Vec<Entry>, bool)| {
            batch.drain(..).for_each(|entry| sample.push(entry, violated));
            batch
        };
        for sent in 0.. {
            let mut batch =
                graded.iter().take(usize::from(sent >= BATCHES_AHEAD)).map(&mut keep).next().unwrap_or_default();
            while batch.len() < BATCH
                && let Some(entry) = next()?
            {
                batch.push(entry);
            }
            if batch.is_empty() || to_grade.send(batch).is_err() {
                break;
            }
        }
        drop(to_grade);
        graded.iter().for_each(|batch| drop(keep(batch)));
        Ok((grader.join().expect("grading does not panic"), sample))
    })
}
