//! A core's model in this process, and the pins of its instances.

use super::lock;
use super::noise::Noise;
use super::verilator::{Key, Verilator};
use crate::ports::{Handshake, Port, PortId};
use nikola_core::loader::Loaded;
use nikola_lang::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Mutex;
use std::{ptr, slice};

/// Every list of ports starts with the clock.
const CLOCK: PortId = 0;

/// Where Verilator keeps a port: little-endian, with zeros above its width.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pin {
    place: *mut u8,
    size: usize,
}

/// As in `model.cpp`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Functions {
    create: unsafe extern "C" fn(c_int, *mut Pin) -> *mut c_void,
    evaluate: unsafe extern "C" fn(*mut c_void) -> *const c_char,
    destroy: unsafe extern "C" fn(*mut c_void),
}

pub struct Model(Functions);

impl Model {
    /// Threads keep hold of Verilator's runtime until they end, so a model is never unloaded.
    pub fn of(source: &str, ports: &[Port]) -> Result<&'static Self> {
        type Slot = Mutex<Option<&'static Model>>;
        static LOADED: Mutex<BTreeMap<Key, &Slot>> = Mutex::new(BTreeMap::new());

        let verilator = Verilator::find()?;
        let recipe = verilator.recipe(source, ports);
        let slot = *lock(&LOADED).entry(recipe.key()).or_insert_with(|| Box::leak(Box::default()));
        let mut slot = lock(slot);
        if let Some(model) = *slot {
            return Ok(model);
        }
        // SAFETY: it is built with `model.cpp`, whose `nk_model` is a `Functions`.
        let functions = unsafe {
            let library = Loaded::<*const Functions>::load(&recipe.library()?, "nk_model")?;
            *Box::leak(Box::new(library)).entry
        };
        Ok(slot.insert(Box::leak(Box::new(Self(functions)))))
    }

    /// A core whose registers are random. `ports` are those that the model was built with.
    pub fn instance(&self, ports: &[Port], seed: u64) -> Result<Instance> {
        let mut pins = vec![Pin { place: ptr::null_mut(), size: 0 }; ports.len()];
        // Verilator takes zero to mean a seed that never repeats.
        let seed = (seed % c_int::MAX as u64) as c_int + 1;
        // SAFETY: it writes one pin for each port.
        let handle = unsafe { (self.0.create)(seed, pins.as_mut_ptr()) };
        let bits = ports.iter().map(|port| port.bits).collect();
        let instance = Instance { functions: self.0, handle, pins, bits };
        let storage = |bits: usize| match bits {
            ..=64 => bits.div_ceil(8).next_power_of_two(),
            _ => bits.div_ceil(32) * 4,
        };
        match ports.iter().zip(&instance.pins).find(|(port, pin)| storage(port.bits) != pin.size) {
            Some((port, _)) => Err(Error::new(
                ErrorKind::Internal,
                format!("the design's port `{}` does not have {} bits", port.name, port.bits),
            )),
            None => Ok(instance),
        }
    }
}

pub struct Instance {
    functions: Functions,
    handle: *mut c_void,
    pins: Vec<Pin>,
    bits: Vec<usize>,
}

// SAFETY: it owns all that it points to, and `model.cpp` enters its context on each call.
unsafe impl Send for Instance {}

impl Instance {
    pub fn bytes(&self, port: PortId) -> &[u8] {
        // SAFETY: the pin has this many bytes, which change only through `&mut self`.
        unsafe { slice::from_raw_parts(self.pins[port].place, self.bits[port].div_ceil(8)) }
    }

    pub fn bytes_mut(&mut self, port: PortId) -> &mut [u8] {
        // SAFETY: as in `bytes`.
        unsafe { slice::from_raw_parts_mut(self.pins[port].place, self.bits[port].div_ceil(8)) }
    }

    pub fn get(&self, port: PortId) -> u64 {
        self.bytes(port).iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))
    }

    pub fn is_high(&self, port: PortId) -> bool {
        self.bytes(port)[0] != 0
    }

    pub fn passes(&self, handshake: Handshake) -> bool {
        self.is_high(handshake.valid) && self.is_high(handshake.ready)
    }

    pub fn set(&mut self, port: PortId, value: impl Into<u64>) {
        let bytes = self.bytes_mut(port);
        bytes.copy_from_slice(&value.into().to_le_bytes()[..bytes.len()]);
    }

    /// The same for a port of one bit, but quicker where nothing is optimised.
    pub fn set_bit(&mut self, port: PortId, is_high: bool) {
        self.bytes_mut(port)[0] = is_high as u8;
    }

    /// Puts junk on a port, if the noise is on.
    pub fn scramble(&mut self, port: PortId, noise: &mut Noise) {
        if noise.is_on() {
            let spare_bits = self.bits[port].wrapping_neg() % 8;
            let bytes = self.bytes_mut(port);
            for chunk in bytes.chunks_mut(8) {
                chunk.copy_from_slice(&noise.junk().to_le_bytes()[..chunk.len()]);
            }
            bytes[bytes.len() - 1] >>= spare_bits;
        }
    }

    /// Lowers the clock, and lets the outputs follow the inputs.
    pub fn settle(&mut self) {
        self.evaluate(false).expect("generated Verilog never stops");
    }

    /// Raises the clock.
    pub fn tick(&mut self) {
        self.evaluate(true).expect("generated Verilog never stops");
    }

    /// Either of those. It fails, with `FILE:LINE: WHY`, where Verilog stops the simulation.
    pub fn evaluate(&mut self, clock: bool) -> Result<(), String> {
        self.set(CLOCK, clock);
        // SAFETY: the handle is live, and only this thread has it.
        let stop = unsafe { (self.functions.evaluate)(self.handle) };
        if stop.is_null() {
            return Ok(());
        }
        // SAFETY: it is a string that the instance keeps.
        Err(unsafe { CStr::from_ptr(stop) }.to_string_lossy().into_owned())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.functions.destroy)(self.handle) }
    }
}
