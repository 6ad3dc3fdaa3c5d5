//! A command as a client sent it.

use std::collections::BTreeSet;

use redis::{Connection, RedisResult, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// The first word, in capitals.
    pub name: String,
    pub words: Vec<Vec<u8>>,
}

impl Command {
    pub fn from_value(value: Value) -> Option<Self> {
        let word = |word| if let Value::BulkString(bytes) = word { Some(bytes) } else { None };
        let words: Vec<_> = value.into_sequence().ok()?.into_iter().map(word).collect::<Option<_>>()?;
        Some(Self { name: String::from_utf8_lossy(words.first()?).to_ascii_uppercase(), words })
    }

    /// Empty if there is none.
    pub fn word(&self, index: usize) -> &[u8] {
        self.words.get(index).map_or(&[], Vec::as_slice)
    }

    pub fn number(&self, index: usize) -> Option<usize> {
        str::from_utf8(self.word(index)).ok()?.parse().ok()
    }

    pub fn subcommand(&self) -> String {
        String::from_utf8_lossy(self.word(1)).to_ascii_uppercase()
    }

    /// Whether it sets up a connection or asks about the server, and so is no part of a limiter's work.
    pub fn is_setup(&self) -> bool {
        const NAMES: [&str; 17] = [
            "AUTH", "CLIENT", "CLUSTER", "COMMAND", "CONFIG", "ECHO", "FUNCTION", "HELLO", "INFO", "PING", "QUIT",
            "READONLY", "RESET", "ROLE", "SCRIPT", "SELECT", "SENTINEL",
        ];
        NAMES.contains(&self.name.as_str())
    }

    /// Its name and first argument: the same for each try at one thing.
    pub fn signature(&self) -> Signature {
        (self.name.clone(), self.word(1).to_vec())
    }

    /// Its words for people, with a script's text left out.
    pub fn values(&self) -> Vec<Value> {
        let is_script = |index| index == 1 && self.name.starts_with("EVAL");
        let word =
            |(index, word): (usize, &Vec<u8>)| if is_script(index) { b"(script)".to_vec() } else { word.clone() };
        self.words.iter().enumerate().map(word).map(Value::BulkString).collect()
    }
}

pub type Signature = (String, Vec<u8>);

/// The names of the commands that change nothing.
pub struct Reads(BTreeSet<String>);

impl Reads {
    pub fn of(connection: &mut Connection) -> RedisResult<Self> {
        let names: Vec<String> = redis::cmd("ACL").arg("CAT").arg("read").query(connection)?;
        let others = ["TIME", "MULTI", "EXEC", "EVAL_RO", "EVALSHA_RO", "FCALL_RO"].map(str::to_owned);
        Ok(Self(names.iter().map(|name| name.to_ascii_uppercase()).chain(others).collect()))
    }

    /// Whether these commands change nothing, and leave no transaction open.
    pub fn cover(&self, commands: &[Command]) -> bool {
        let count = |name| commands.iter().filter(|command| command.name == name).count();
        commands.iter().all(|command| self.0.contains(&command.name)) && count("MULTI") == count("EXEC")
    }
}
