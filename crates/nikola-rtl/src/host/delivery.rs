//! From where a job left its results to where the caller wants them.

use super::CardPlan;
use super::buffers::SimulatedCard;
use super::contents::Contents;
use super::space::Handle;
use crate::layout::Placed;
use crate::value::Value;
use nikola_lang::Result;
use nikola_lang::host::{Home, Outcome, Results};

/// The buffer that the caller offers, and its length.
fn offered(outcome: &Outcome) -> Option<(Handle, usize)> {
    outcome.offer.map(|(data, len)| (data.addr() as Handle, len))
}

/// # Safety
/// `results` lists the plan's results, and the storage offered there is in no other use.
pub unsafe fn deliver(
    plan: &CardPlan,
    card: &SimulatedCard,
    contents: &mut Contents,
    all: &[Placed],
    results: &mut Results,
) -> Result<()> {
    let (layout, interface) = (&plan.layout, &plan.kernel.interface);
    let mut delivery = Delivery { card, contents, results };
    // A result may lie in free space, or in another's storage, so all are read before any is written.
    let mut fetched = Vec::new();
    for (group, record) in layout.result_groups() {
        for number in group.clone().filter(|&number| all[number].ty.is_array()) {
            let shaped = delivery.results.set_shape(number, &all[number].shape());
            shaped.map_err(|error| interface.place_error(number, error))?;
        }
        if record.is_some() || !delivery.leave_in_place(group.start, &all[group.start]) {
            let read = &mut |run, bytes: &mut [u8]| delivery.contents.read_run(run, bytes);
            fetched.extend(group.clone().zip(layout.fetch(&all[group], record, read)?));
        }
    }
    fetched.iter().try_for_each(|(number, value)| {
        // SAFETY: `fetch` fills each shape with valid elements.
        unsafe { delivery.write(*number, value) }
            .map_err(|error| interface.place_error(*number, error))
    })
}

struct Delivery<'a> {
    card: &'a SimulatedCard,
    contents: &'a mut Contents,
    results: &'a mut Results,
}

impl Delivery<'_> {
    /// Whether the result can be a buffer where it lies, which it then is.
    fn leave_in_place(&mut self, number: usize, placed: &Placed) -> bool {
        let (outcome, len) = (&self.results.outcomes()[number], placed.count() as usize);
        if !placed.ty.is_array() || outcome.home == Home::HOST {
            return false;
        }
        match offered(outcome) {
            Some((array, _)) if self.contents.space.address(array) == placed.address => true,
            // The rest of a longer buffer stays as it is.
            Some((_, room)) if room != len => false,
            _ => {
                let claimed = self.contents.space.claim(placed.address, placed.bytes());
                let remote = claimed.map(|array| self.card.adopt(array, placed.ty.scalar, len));
                remote.map(|remote| self.results.set_remote(number, remote)).is_some()
            }
        }
    }

    /// # Safety
    /// As [`Value::deliver`].
    unsafe fn write(&mut self, number: usize, value: &Value) -> Result<()> {
        let (outcome, ty) = (&self.results.outcomes()[number], value.ty);
        if !ty.is_array() || outcome.home == Home::HOST {
            // SAFETY: the caller's promise.
            return unsafe { value.deliver(number, self.results) };
        }
        let array = match offered(outcome) {
            Some((array, _)) => array,
            None => {
                let array = self.contents.allocate(value.bytes.len() as u64)?;
                let len = value.bytes.len() / ty.scalar.size();
                self.results.set_remote(number, self.card.adopt(array, ty.scalar, len));
                array
            }
        };
        self.contents.write(array, 0, &value.bytes);
        Ok(())
    }
}
