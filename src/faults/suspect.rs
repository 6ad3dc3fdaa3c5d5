//! Everything that diagnosis can name, as a change to the model.

use super::catalogue::{all, rare};
use super::distortion::Distortion;
use super::fault::Fault;
use super::finding::Finding;
use super::model::Model;
use super::quantities::distortions;
use super::state::Tweak;
use super::windows::Window;
use crate::core::{Positive, Refill, Remaining, Starts, Traits};

#[derive(Clone, Copy)]
pub(super) enum Suspect {
    Design(&'static Design),
    Window(Window),
    Fault(&'static Fault, &'static [Tweak]),
    Distortion(Distortion),
}

/// Something that is right once it is declared, or once a trait that denies it is dropped.
pub(super) struct Design {
    /// The trait's name.
    pub id: &'static str,
    pub cause: &'static str,
    pub declare: fn(&mut Traits),
}

const fn design(id: &'static str, cause: &'static str, declare: fn(&mut Traits)) -> Design {
    Design { id, cause, declare }
}

const CLOCK: &str = "clock_resolution_ns";
const WAIT: &str = "wait_resolution_ns";

#[rustfmt::skip]
pub(super) static DESIGNS: &[Design] = &[
    design("remaining", "balances are reported as whole tokens", |traits| traits.remaining = Remaining::Floor),
    design("balance_resolution", "balances are reported cut to thousandths of a token", |traits| traits.balance_resolution = Positive::new(1e-3)),
    design("balance_resolution", "balances are reported cut to hundredths of a token", |traits| traits.balance_resolution = Positive::new(1e-2)),
    design(WAIT, "waits are rounded up to whole milliseconds", |traits| traits.wait_resolution_ns = Some(1_000_000)),
    design(WAIT, "waits are rounded up to whole seconds", |traits| traits.wait_resolution_ns = Some(1_000_000_000)),
    design(CLOCK, "the clock is read in whole milliseconds", |traits| traits.clock_resolution_ns = Some(1_000_000)),
    design(CLOCK, "the clock is read in ticks of 10 ms", |traits| traits.clock_resolution_ns = Some(10_000_000)),
    design(CLOCK, "the clock is read in ticks of 100 ms", |traits| traits.clock_resolution_ns = Some(100_000_000)),
    design(CLOCK, "the clock is read in whole seconds", |traits| traits.clock_resolution_ns = Some(1_000_000_000)),
    design("refill", "tokens arrive in a batch once per period", |traits| traits.refill = Refill::Interval),
    design("refill", "tokens arrive whole, on a steady tick", |traits| traits.refill = Refill::Ticked),
    design("starts", "it declares that a new bucket is empty, but a new bucket is full", |traits| traits.starts = Starts::Full),
    design("lends", "it declares that it lends, but a request passes only if the balance covers it", |traits| traits.lends = false),
];

impl Suspect {
    /// Of two that fit alike, the earlier is named.
    pub fn all() -> impl Iterator<Item = Self> {
        // An error at a rate of 0 does not show what raised it, so the trait is all that can be named.
        let faults = all().chain(rare::FAULTS).filter(|fault| fault.id != "zero-rate-throws");
        let faults = faults.flat_map(|fault| fault.forms.iter().map(move |form| Self::Fault(fault, form)));
        let designs = DESIGNS.iter().map(Self::Design);
        // One that needs no number assumes less.
        let (numbered, plain): (Vec<_>, Vec<_>) = distortions().partition(Distortion::takes_a_number);
        let distortions = plain.into_iter().chain(numbered);
        designs.chain(Window::all().map(Self::Window)).chain(faults).chain(distortions.map(Self::Distortion))
    }

    pub fn added_to(&self, mut model: Model) -> Model {
        match *self {
            Self::Design(design) => (design.declare)(&mut model.traits),
            Self::Window(window) => model.window = Some(window),
            Self::Fault(_, form) => return model.with(form),
            Self::Distortion(distortion) => return model.bent(distortion.places, distortion.bend),
        }
        model
    }

    pub fn finding(&self) -> Finding {
        match *self {
            Self::Design(design) => Finding::new(design.id, design.cause, ""),
            Self::Window(window) => {
                let (id, cause) = window.name();
                Finding::new(
                    id,
                    cause,
                    "keep a balance, and add elapsed * rate on each call; a window is another algorithm",
                )
            }
            Self::Fault(fault, _) => Finding::new(fault.id, fault.description, fault.fix),
            Self::Distortion(distortion) => {
                let (id, what) = distortion.name();
                match all().find(|fault| Some(fault.id) == distortion.fault_id()) {
                    // How long it is does not matter: it should be renewed.
                    Some(fault) if distortion.quantity.id == "first-lifetime" => Self::Fault(fault, &[]).finding(),
                    Some(fault) => Finding::new(fault.id, format!("{}: {what}", fault.description), fault.fix),
                    None => Finding::new(id, what, distortion.quantity.fix),
                }
            }
        }
    }
}
