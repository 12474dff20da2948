//! A core written by hand, with flaws to plant, which shows that the checkers catch them.

use nikola::Array;
use nikola::prelude::*;
use nikola_core::backend::{Artifact, Backend, Executable, Options};
use nikola_core::interface::Interface;
use nikola_core::ir::{Check, Function, SiteId};
use nikola_rtl::design::{Cause, Design, Fault, Latency};
use nikola_rtl::plan::Reference;
use nikola_rtl::{Bench, Plan, RtlBackend};

const VERILOG: &str = include_str!("planted.v");

/// What the core's last argument plants.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    None,
    LosesABeat,
    DoublesABeat,
    WithdrawsABeat,
    NoLast,
    FullKeep,
    BeatAfterLast,
    LongShape,
    EarlyDone,
    LocksUp,
    DoneFalls,
    ResultChanges,
    BadBool,
    UnknownFault,
    UnlatchedScalar,
    ReadsUnkeptBytes,
    UnknownData,
}

/// An old text of the Verilog and its new one, for flaws that no argument can plant.
pub type Edit = (&'static str, &'static str);

pub const HANDSHAKE_IN_RESET: Edit = ("live = aresetn", "live = 1");
/// The buffer starts empty, but a reset leaves a beat in it.
pub const STALE_AFTER_RESET: Edit = (
    "{is_busy, is_full, flaw} <= 0;\n  end",
    "{is_busy, flaw} <= 0;\n  end\n  initial is_full = 0;",
);

pub type Divider = Compiled<Fpga, fn(Array<u16, 1>, u16, u8) -> (Array<u16, 1>, bool)>;

struct Planted {
    backend: RtlBackend,
    verilog: String,
}

impl Backend for Planted {
    fn build(&self, function: Function, _: &Options) -> nikola::Result<Artifact> {
        let (heading, top) = self.verilog.split_once("module planted").unwrap();
        let design = Design {
            heading: heading.into(),
            top: top.into(),
            modules: Vec::new(),
            lanes: 2,
            faults: vec![Fault { cause: Cause::Check(0), details: 0 }],
            latency: Latency { clocks: 2, ..Latency::default() },
        };
        let checks = vec![(Check::Divisor, SiteId(0))];
        let interface = Interface { checks, ..Interface::of(&function, false) };
        let reference = Some(Reference::of(&function));
        Ok(Plan { design, reference }.into_artifact(interface, String::new()))
    }

    unsafe fn load(
        &self,
        built: &Artifact,
        options: &Options,
    ) -> nikola::Result<Box<dyn Executable>> {
        // SAFETY: the artifact is one of that back end's.
        unsafe { self.backend.load(built, options) }
    }
}

pub fn divider(bench: &Bench, edit: Option<Edit>) -> Divider {
    let verilog = edit.map_or(VERILOG.into(), |(old, new)| {
        assert_eq!(VERILOG.matches(old).count(), 1, "{old}");
        VERILOG.replace(old, new)
    });
    let device =
        Device::<Fpga>::new(Planted { backend: RtlBackend { bench: bench.clone() }, verilog });
    let program = |xs: Vector<Fpga, u16>, by: Exp<Fpga, u16>, _: Exp<Fpga, u8>| {
        (xs.map(|x| x / by), xs.len().eq(0))
    };
    device.compile(program).unwrap()
}
