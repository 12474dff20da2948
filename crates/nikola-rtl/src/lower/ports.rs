//! The ports of a core's parameters and results.

use super::floats::exponent_bits;
use super::{Array, Job, Lowerer};
use crate::design::Latency;
use crate::graph::{NodeId, Port, Range};
use crate::netlist::Logic;
use crate::parts::{INPUT, OUTPUT};
use nikola_core::ir::{Def, OpId, ScalarOp, ScalarType, ValueId};
use nikola_lang::Result;

const EXTENT_BITS: u32 = 32;

impl Lowerer<'_> {
    /// The value that a port had when the job started.
    fn argument(&mut self, job: &Job, name: String, bits: u32, range: Range) -> NodeId {
        let (port, node) =
            (self.graph.netlist.input(name, bits), self.graph.steady_input(range, None));
        let kept = self.graph.netlist.register("given", &job.idle, port.slice(0, range.bits()));
        self.graph.connect(Port::Reads(kept), self.graph.gives(&[node]));
        node
    }

    fn stream_ports(
        &mut self,
        job: &mut Job,
        name: &str,
        ty: ScalarType,
        is_input: bool,
    ) -> Vec<(&'static str, Port)> {
        let bytes = (ty.size() * self.settings.lanes) as u32;
        let port = |(signal, width): (&'static str, u32)| match is_input == (signal != "tready") {
            true => {
                (signal, Port::Reads(self.graph.netlist.input(format!("{name}_{signal}"), width)))
            }
            false => {
                (signal, Port::Drives(self.graph.netlist.output(format!("{name}_{signal}"), width)))
            }
        };
        let mut ports = Vec::from(
            [("tvalid", 1), ("tready", 1), ("tdata", 8 * bytes), ("tkeep", bytes), ("tlast", 1)]
                .map(port),
        );
        let closed = self.graph.netlist.wire("closed", 1);
        job.closed.push(closed.clone());
        ports.extend([("idle", Port::Reads(job.idle.clone())), ("closed", Port::Drives(closed))]);
        ports
    }

    pub(super) fn parameters(&mut self, job: &mut Job) {
        for (number, &param) in self.function.body().params.iter().enumerate() {
            let (name, ty) = (format!("arg{number}"), self.function.ty(param));
            if !ty.is_array() {
                let value = self.argument(job, name, ty.scalar.bits(), Range::of(ty.scalar));
                self.bind(param, vec![value]);
                continue;
            }
            let extent = |axis| {
                self.argument(
                    job,
                    format!("{name}_shape{axis}"),
                    EXTENT_BITS,
                    Range::of_bits(EXTENT_BITS, false),
                )
            };
            let (extents, domain) = ((0..ty.rank()).map(extent).collect(), self.rates.domain(None));
            let (stream, ports) = (
                self.new_stream(ty.scalar.bits(), Range::of(ty.scalar), domain),
                self.stream_ports(job, &name, ty.scalar, true),
            );
            let unit = self
                .graph
                .unit(&INPUT)
                .set("LEVEL", self.settings.lanes.ilog2())
                .set("BYTES", ty.scalar.size());
            unit.feeds(&self.streams[stream.index()].channel)
                .drives("out_data", &self.streams[stream.index()].beat)
                .ports
                .extend(ports);
            self.bind_array(param, Array { extents, stream: Some(stream), ..Array::default() });
        }
    }

    fn answer(&mut self, job: &mut Job, name: String, bits: u32, value: NodeId) {
        let port = self.graph.netlist.output(name, bits);
        job.awaits.extend(&self.graph[value].events);
        self.graph.connect(Port::Takes(vec![(value, bits)]), Port::Drives(port));
    }

    pub(super) fn results(&mut self, job: &mut Job) -> Result<()> {
        for (number, &result) in self.function.body().yields.iter().enumerate() {
            let (name, ty) = (format!("result{number}"), self.function.ty(result));
            if ty.is_array() {
                self.array_result(job, &name, result)?;
                continue;
            }
            let mut value = self.scalar(result)[0];
            if ty.scalar.is_float() {
                value = super::scalars::apply(
                    &mut self.graph,
                    ScalarOp::CanonicalNan,
                    ty.scalar,
                    &[value],
                );
            }
            self.answer(job, name, ty.scalar.bits(), value);
        }
        Ok(())
    }

    fn array_result(&mut self, job: &mut Job, name: &str, result: ValueId) -> Result<()> {
        let (ty, lanes) = (self.function.ty(result).scalar, self.settings.lanes as u32);
        for (axis, extent) in self.extents(result).into_iter().enumerate() {
            self.answer(job, format!("{name}_shape{axis}"), EXTENT_BITS, extent);
        }
        let maker =
            if let Def::Result(maker) = self.function.def(result) { maker } else { OpId(0) };
        let stream = self.stream(maker, result)?;
        let (channel, beat) = self.subscribe(None, stream, self.settings.lanes, Latency::default());
        let (width, is_signed) =
            (self.streams[stream.index()].width, self.streams[stream.index()].range.is_signed());
        let elements =
            (0..lanes).map(|lane| beat.slice(lane * width, width).resize(ty.bits(), is_signed));
        let wide =
            Logic::join(elements.chain([beat.slice(lanes * width, beat.width() - lanes * width)]));
        let (ports, sent) =
            (self.stream_ports(job, name, ty, false), self.graph.netlist.wire("sent", 1));
        let unit = self
            .graph
            .unit(&OUTPUT)
            .set("LEVEL", lanes.ilog2())
            .set("BYTES", ty.size())
            .set("EXPONENT", exponent_bits(ty));
        unit.reads("closing", &job.closing)
            .fed_by(&channel)
            .reads("in_data", &wide)
            .drives("sent", &sent)
            .ports
            .extend(ports);
        job.sent.push(sent);
        Ok(())
    }
}
