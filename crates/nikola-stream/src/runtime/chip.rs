//! The task that streams a hardware node's queues through its top.

use super::queue::{Reader, Writer};
use super::task::{Step, Task};
use crate::hardware::Chip;
use crate::network::Network;
use crate::packed::{pack, unpack};
use crate::work::element_bytes;
use nikola_lang::Result;
use nikola_rtl::circuit::flow::{Flow, Progress};

/// The clocks in a step, in which no port can pass more elements than this.
const CLOCKS: usize = 1024;

struct ChipTask<'r> {
    network: &'r Network,
    chip: &'r Chip,
    flow: Flow<'r>,
    readers: Vec<Reader>,
    writers: Vec<Writer>,
    packed: Vec<u8>,
}

/// There is a reader for each of the chip's inputs, and a writer for each of its outputs.
pub(super) fn start<'r>(
    network: &'r Network,
    chip: &'r Chip,
    (readers, writers): (Vec<Reader>, Vec<Writer>),
) -> Result<Box<dyn Task + 'r>> {
    Ok(Box::new(ChipTask {
        network,
        chip,
        flow: chip.start()?,
        readers,
        writers,
        packed: Vec::new(),
    }))
}

impl Task for ChipTask<'_> {
    fn step(&mut self) -> Result<Step> {
        let Self { network, chip, flow, readers, writers, packed } = self;
        let mut has_read = false;
        for ((inlet, reader), &edge) in flow.inlets.iter_mut().zip(readers).zip(&chip.inputs) {
            let fields = &network.fields[edge];
            let count = reader.ready().min(CLOCKS - inlet.bytes.len() / element_bytes(fields));
            if count > 0 {
                inlet.bytes.extend(pack(&reader.peek(count).collect::<Vec<_>>(), fields, packed));
                reader.release(count);
                has_read = true;
            }
            inlet.is_last = reader.has_ended();
        }
        flow.outlets
            .iter_mut()
            .zip(&*writers)
            .for_each(|(outlet, writer)| outlet.room = writer.room());
        let progress = flow.run(CLOCKS)?;
        for ((outlet, writer), &edge) in flow.outlets.iter_mut().zip(writers).zip(&chip.outputs) {
            let fields = &network.fields[edge];
            let count = outlet.bytes.len() / element_bytes(fields);
            if count > 0 {
                unpack(&outlet.bytes, fields, writer.lend(count));
                writer.commit(count);
                outlet.bytes.clear();
            }
            if outlet.has_ended && progress != Progress::Waiting {
                writer.close();
            }
        }
        Ok(match progress {
            Progress::Ended => Step::Ended,
            Progress::Waiting if !has_read => Step::Waiting,
            _ => Step::Worked,
        })
    }
}
