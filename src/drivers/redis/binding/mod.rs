//! The file that says how to call a script.

mod amount;
pub mod call;
pub mod comparison;
pub mod embedded;
mod formula;
mod literals;
mod quantity;
pub mod reading;
pub mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use self::call::{Call, Purpose};
use self::embedded::Lua;
use self::quantity::Quantity;
use self::reading::Reading;
use self::template::Template;
use crate::core::Traits;
use crate::corpus::Suite;
use crate::drivers::Hello;
use crate::text::toml_file::TomlFile;
use crate::text::{read_limited, without_bom};

const MAX_SCRIPT_BYTES: u64 = 4 << 20;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    name: Option<String>,
    pub script: PathBuf,
    /// Which string holds the Lua, if `script` is a source file with several.
    variable: Option<String>,
    pub function: Option<String>,
    #[serde(default)]
    pub keys: Vec<Template>,
    /// Once read, it ends with the values of `params`.
    #[serde(default)]
    pub args: Vec<Template>,
    #[serde(default)]
    pub params: BTreeMap<String, Template>,
    #[serde(default)]
    pub setup: Vec<Vec<Template>>,
    #[serde(default)]
    suites: Vec<Suite>,
    pub reply: Reading,
    #[serde(default)]
    traits: Traits,
    #[serde(skip)]
    declared: BTreeMap<String, IgnoredAny>,
}

/// Which traits the file names, even at their defaults.
#[derive(Deserialize)]
struct Declared {
    #[serde(default)]
    traits: BTreeMap<String, IgnoredAny>,
}

impl Binding {
    pub fn templates(&self, call: &Call<'_>) -> [&[Template]; 2] {
        match call.purpose {
            Purpose::Setup(index) => [&[], &self.setup[index]],
            _ => [&self.keys, &self.args],
        }
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
            let how = "give the TOML file that says how to call it; `bucketproof init redis` writes one to start from";
            return Err(format!("{} is a script, not a binding: {how}", path.display()));
        }
        Self::parse(&TomlFile::open(path).map_err(|error| error.to_string())?)
    }

    pub fn parse(file: &TomlFile) -> Result<Self, String> {
        let path = &file.path;
        let mut binding: Self = file.parse().map_err(|error| error.to_string())?;
        binding.declared = file.parse::<Declared>().map_err(|error| error.to_string())?.traits;
        binding.args.extend(binding.params.values().cloned());
        binding.script = path.parent().unwrap_or(path).join(&binding.script);
        binding.validate().map_err(|problem| format!("{}: {problem}", path.display()))?;
        Ok(binding)
    }

    fn validate(&self) -> Result<(), String> {
        if let Some(suite) = self.suites.iter().find(|suite| !self.can_take(**suite)) {
            return Err(match suite {
                Suite::Step | Suite::Validation | Suite::Queue => format!("a script cannot take the {suite} suite"),
                Suite::Acquire => "the acquire suite needs `granted` under [reply]".to_owned(),
                _ => format!("the {suite} suite needs `allowed` under [reply]"),
            });
        }
        if self.suites.contains(&Suite::Retune) && !self.passes_cost() {
            return Err("the retune suite calls the script with a cost of 0, so it needs {request_count}".to_owned());
        }
        self.traits.validate().and_then(|()| self.reply.validate())
    }

    fn can_take(&self, suite: Suite) -> bool {
        match suite {
            Suite::Step | Suite::Validation | Suite::Queue => false,
            Suite::Acquire => self.reply.gives_slots(),
            _ => self.reply.gives_verdicts(),
        }
    }

    /// A suite is on unless it asks for a promise that only the script's author can make.
    fn takes(&self, suite: Suite) -> bool {
        let by_default = match suite {
            Suite::Rewind | Suite::Retune => false,
            Suite::Keys => self.keys.iter().chain(&self.args).any(Template::has_key),
            _ => true,
        };
        self.can_take(suite) && (by_default || self.suites.contains(&suite))
    }

    fn quantities(&self) -> impl Iterator<Item = Quantity> {
        self.keys.iter().chain(&self.args).chain(self.setup.iter().flatten()).flat_map(Template::quantities)
    }

    fn passes_cost(&self) -> bool {
        self.quantities().any(|quantity| quantity == Quantity::Cost)
    }

    /// The finest tick of the time that it passes to the script, if it passes any.
    pub fn clock_tick_ns(&self) -> Option<u64> {
        let tick_ns = |quantity| match quantity {
            Quantity::Now => Some(1),
            Quantity::NowTicks(tick_ns) => Some(tick_ns),
            _ => None,
        };
        self.quantities().filter_map(tick_ns).min()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    /// What it declares, and the traits that follow from its arguments.
    pub fn hello(&self) -> Hello {
        let divides_by_rate = |quantity| matches!(quantity, Quantity::TokenInterval(_) | Quantity::FillTime(_));
        // Grading allows any clock a microsecond.
        let coarse_tick_ns = self.clock_tick_ns().filter(|&tick_ns| tick_ns > 1000);
        let traits = Traits {
            unit_cost: self.traits.unit_cost || !self.passes_cost(),
            zero_rate: self.traits.zero_rate && !self.quantities().any(divides_by_rate),
            clock_resolution_ns: self.traits.clock_resolution_ns.or(coarse_tick_ns),
            ..self.traits
        };
        let suites = Suite::ALL.into_iter().filter(|suite| self.takes(*suite));
        Hello::new(self.name.clone().unwrap_or_else(|| self.script_name()), &suites.collect::<Vec<_>>(), traits)
    }

    /// The user's Lua, with Unix line ends.
    pub fn read_script(&self) -> Result<Lua, String> {
        let path = &self.script;
        let text =
            read_limited(path, MAX_SCRIPT_BYTES).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let text = without_bom(&text).replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(format!("{} is empty", path.display()));
        }
        Lua::from_file(path, text, self.variable.as_deref()).map_err(|problem| format!("{}{problem}", path.display()))
    }

    pub fn script_name(&self) -> String {
        self.script.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
