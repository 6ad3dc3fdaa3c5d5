//! Reading what people type into the page's forms.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::{Value, json};

/// What a form holds, by the name of each field.
pub(super) type Typed = BTreeMap<String, String>;

/// A form, and what is wrong with the fields that have been read. A form shows every mistake at once.
pub(super) struct Form<'a> {
    typed: &'a Typed,
    errors: BTreeMap<&'static str, String>,
}

impl<'a> Form<'a> {
    pub fn new(typed: &'a Typed) -> Self {
        Self { typed, errors: BTreeMap::new() }
    }

    /// The field's text, unless it is blank.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        Some(self.untrimmed(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn untrimmed(&self, name: &str) -> &'a str {
        self.typed.get(name).map_or("", String::as_str)
    }

    /// The field's value. If `parse` refuses it, that is noted.
    pub fn read<T, E: Display>(&mut self, name: &'static str, parse: impl Fn(&'a str) -> Result<T, E>) -> Option<T> {
        match self.text(name).map(parse) {
            Some(Ok(value)) => Some(value),
            Some(Err(error)) => self.refuse(name, error),
            None => self.refuse(name, format_args!("{name} is missing")),
        }
    }

    /// As [`read`](Self::read), for a field that may be blank.
    pub fn optional<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&'a str) -> Result<T, E>,
    ) -> Option<Option<T>> {
        if self.text(name).is_none() { Some(None) } else { self.read(name, parse).map(Some) }
    }

    pub fn refuse<T>(&mut self, name: &'static str, problem: impl Display) -> Option<T> {
        self.errors.insert(name, problem.to_string());
        None
    }

    /// The reply that puts each mistake at its field.
    pub fn errors(self) -> Value {
        json!({ "errors": self.errors })
    }

    /// A number in the range of `T`, such as `Positive`.
    pub fn number<T: TryFrom<f64, Error = String>>(&mut self, name: &'static str) -> Option<T> {
        self.read(name, |text| {
            let not_a_number = |_| format!("must be a finite number, not \"{}\"", crate::text::excerpt(text));
            text.parse::<f64>()
                .map_err(not_a_number)
                .and_then(T::try_from)
                .map_err(|problem| format!("{name} {problem}"))
        })
    }
}
