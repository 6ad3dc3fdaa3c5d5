//! Answers in input order, from as many threads as the input is worth.
//!
//! Each worker reads a batch, answers it, and waits for the writer, which is handed on from batch to batch like a
//! baton. A worker that cannot write drops it, and that stops the rest.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::{NoInput, Piece, Splitter, write_answer};

const READ_BYTES: usize = 1 << 17;
/// The inputs that one thread answers alone, in about the time that it takes to start the others.
const INPUTS_BEFORE_THREADS: usize = 500;
/// Beyond this many workers, reading and writing are the limit.
const MAX_WORKERS: usize = 16;

/// Why a stream was not answered to its end.
#[derive(Debug, thiserror::Error)]
pub enum StreamError {
    /// The input failed.
    #[error("cannot read the input: {0}")]
    Read(io::Error),
    /// The output failed.
    #[error("cannot write the answers: {0}")]
    Write(io::Error),
}

/// Writes an answer line for each input, as soon as that input has arrived, and says whether all were valid. If the
/// output's reader goes away, it stops with no error.
pub fn answer_all(input: impl Read + Send, output: impl Write + Send) -> Result<bool, StreamError> {
    let (first, baton) = sync_channel(1);
    let _ = first.send(output);
    let source =
        Mutex::new(Source { input: Some(input), chunk: vec![0; READ_BYTES], splitter: Splitter::default(), baton });
    let mut worker = Worker::default();
    if worker.work(&source, INPUTS_BEFORE_THREADS)? == Progress::Done {
        return Ok(!worker.saw_invalid);
    }
    let to_the_end = |mut worker: Worker| worker.work(&source, usize::MAX).map(|_| !worker.saw_invalid);
    let workers = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || to_the_end(Worker::default())).ok();
        let others: Vec<_> = (1..workers).map_while(spawn).collect();
        let all_valid = to_the_end(worker)?;
        others.into_iter().try_fold(all_valid, |all, other| Ok(other.join().expect("no input panics")? && all))
    })
}

struct Source<R, W> {
    /// `None` once it has ended or failed.
    input: Option<R>,
    chunk: Vec<u8>,
    splitter: Splitter,
    /// Gives the writer once the latest batch is written.
    baton: Receiver<W>,
}

/// A batch's place in the output.
struct Turn<W> {
    from_previous: Receiver<W>,
    to_next: SyncSender<W>,
}

impl<R: Read, W> Source<R, W> {
    /// Emits the inputs that one read completes.
    fn next_batch(&mut self, emit: &mut impl FnMut(Piece<'_>)) -> io::Result<Option<Turn<W>>> {
        let Some(mut input) = self.input.take() else { return Ok(None) };
        match input.read(&mut self.chunk) {
            Ok(0) => self.splitter.finish(emit),
            Ok(len) => {
                self.splitter.feed(&self.chunk[..len], emit);
                self.input = Some(input);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => self.input = Some(input),
            Err(error) => return Err(error),
        }
        let (to_next, baton) = sync_channel(1);
        Ok(Some(Turn { from_previous: std::mem::replace(&mut self.baton, baton), to_next }))
    }
}

#[derive(PartialEq)]
enum Progress {
    Done,
    Paused,
}

#[derive(Default)]
struct Worker {
    text: Vec<u8>,
    inputs: Vec<Result<Range<usize>, NoInput>>,
    answers: Vec<u8>,
    saw_invalid: bool,
}

impl Worker {
    fn work(
        &mut self,
        source: &Mutex<Source<impl Read, impl Write>>,
        mut inputs_until_pause: usize,
    ) -> Result<Progress, StreamError> {
        while inputs_until_pause > 0 {
            let batch = source.lock().expect("no input panics").next_batch(&mut |piece| self.keep(piece));
            let Some(turn) = batch.map_err(StreamError::Read)? else { return Ok(Progress::Done) };
            inputs_until_pause = inputs_until_pause.saturating_sub(self.inputs.len());
            self.answer();
            let Ok(mut output) = turn.from_previous.recv() else { return Ok(Progress::Done) };
            match output.write_all(&self.answers).and_then(|()| output.flush()) {
                Ok(()) => drop(turn.to_next.send(output)),
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Progress::Done),
                Err(error) => return Err(StreamError::Write(error)),
            }
        }
        Ok(Progress::Paused)
    }

    fn keep(&mut self, piece: Piece<'_>) {
        let start = self.text.len();
        self.text.extend_from_slice(piece.unwrap_or_default());
        self.inputs.push(piece.map(|_| start..self.text.len()));
    }

    fn answer(&mut self) {
        self.answers.clear();
        for input in self.inputs.drain(..) {
            self.saw_invalid |= write_answer(input.map(|range| &self.text[range]), &mut self.answers).is_err();
            self.answers.push(b'\n');
        }
        self.text.clear();
    }
}
