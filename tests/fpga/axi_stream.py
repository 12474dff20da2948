"""Drives a design in Icarus with cocotbext-axi, knowing only its JSON description.

Usage: axi_stream.py NAME, in the design's folder. There, jobs.json lists jobs. Each maps the name
of every argument and result to an integer, or to nested lists of them; a float is its bits. A job
that fails has "fault", with its cause, in place of the results.

The jobs run at full rate, with stalls, one at a time after a pause, and after a reset in
mid-stream. All their packets are queued at once, so the core must find the end of each.
"""

import json
import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

Job = dict[str, Any]
Group = dict[str, Any]

PERIOD_NS = 10
MAX_JOB_CLOCKS = 5000


def size_of(group: Group) -> int:
    return 1 if group["type"] == "bool" else int(group["type"][1:]) // 8


def words(group: Group, value: Any) -> dict[str, int]:
    """What passes at the start or the end: a scalar, or an array's extents."""
    if group["rank"] == 0:
        return {group["name"]: value % 256 ** size_of(group)}
    extents = {}
    for axis in range(group["rank"]):
        extents[f"{group['name']}_shape{axis}"] = len(value)
        value = value[0] if value else []
    return extents


def packet(group: Group, value: Any, lanes: int) -> list[int | None]:
    """The bytes of an array's beats, with None for those that are not kept."""
    size, rows = size_of(group), [value]
    for _ in range(group["rank"] - 1):
        rows = [row for plane in rows for row in plane]
    content: list[int | None] = []
    for row in rows:
        for element in row:
            content += (element % 256**size).to_bytes(size, "little")
        content += [None] * (-len(content) % (lanes * size))
    return content or [None] * (lanes * size)


def stalls(seed: int, longest: int) -> Iterator[bool]:
    generator = random.Random(seed)
    while True:
        yield from [generator.random() < 0.5] * generator.choice([1, 1, 2, longest])


class Bench:
    def __init__(self, dut: Any) -> None:
        self.dut = dut
        self.design = json.loads(Path(f"{dut._name}.json").read_text())
        self.sources = self.ends("arguments", AxiStreamSource)
        self.sinks = self.ends("results", AxiStreamSink)
        self.done_stalls: Iterator[bool] | None = None

    def ends(self, side: str, kind: Any) -> list[tuple[Group, Any]]:
        dut, arrays = self.dut, [group for group in self.design[side] if group["rank"]]
        buses = [AxiStreamBus.from_prefix(dut, group["name"]) for group in arrays]
        ends = [kind(bus, dut.aclk, dut.aresetn, reset_active_level=False) for bus in buses]
        return list(zip(arrays, ends, strict=True))

    def stall(self, longest: int) -> None:
        for seed, (_, end) in enumerate(self.sources + self.sinks, 1):
            end.set_pause_generator(stalls(seed, longest))
        self.done_stalls = stalls(0, longest)

    async def reset(self) -> None:
        dut = self.dut
        dut.aresetn.value = dut.start_valid.value = dut.done_ready.value = 0
        await ClockCycles(dut.aclk, 2)
        for port in self.design["ports"]:
            if port["direction"] == "output" and port["name"].endswith(("valid", "ready")):
                assert dut[port["name"]].value == 0, f"{port['name']} is high in reset"
        for _, end in self.sources + self.sinks:
            end.clear()
        dut.aresetn.value = 1
        await RisingEdge(dut.aclk)

    def queue(self, job: Job) -> None:
        for group, source in self.sources:
            content = packet(group, job[group["name"]], self.design["lanes"])
            data = bytes(0xA5 if byte is None else byte for byte in content)
            keep = [int(byte is not None) for byte in content]
            source.send_nowait(AxiStreamFrame(data, tkeep=keep))

    async def start(self, jobs: list[Job]) -> None:
        dut = self.dut
        for job in jobs:
            for group in self.design["arguments"]:
                for port, word in words(group, job[group["name"]]).items():
                    dut[port].value = word
            dut.start_valid.value = 1
            await RisingEdge(dut.aclk)
            while not dut.start_ready.value:
                await RisingEdge(dut.aclk)
        dut.start_valid.value = 0

    async def check(self, job: Job) -> None:
        dut = self.dut
        while True:
            dut.done_ready.value = not (self.done_stalls and next(self.done_stalls))
            await RisingEdge(dut.aclk)
            if dut.done_valid.value and dut.done_ready.value:
                break
        dut.done_ready.value = 0
        cause = None
        if dut.fault.value:
            cause = self.design["faults"][int(dut.fault_number.value)]["cause"]
        assert cause == job.get("fault"), f"the job's fault is {cause}"
        for group in [] if cause else self.design["results"]:
            for port, word in words(group, job[group["name"]]).items():
                assert int(dut[port].value) == word, f"{port} is wrong"
        for group, sink in self.sinks:
            assert not sink.empty(), f"{group['name']} has had no tlast"
            frame = sink.recv_nowait(compact=False)
            if not cause:
                pairs = zip(frame.tdata, frame.tkeep, strict=True)
                content = [byte if keep else None for byte, keep in pairs]
                due = packet(group, job[group["name"]], self.design["lanes"])
                assert content == due, f"{group['name']} has the wrong beats"

    async def run(self, jobs: list[Job]) -> None:
        for job in jobs:
            self.queue(job)
        cocotb.start_soon(self.start(jobs))
        for job in jobs:
            await with_timeout(self.check(job), MAX_JOB_CLOCKS * PERIOD_NS, "ns")
        await ClockCycles(self.dut.aclk, 50)
        assert all(source.idle() for _, source in self.sources), "an input was not drained"
        assert all(sink.empty() and sink.idle() for _, sink in self.sinks), "a stray beat came"

    async def interrupt(self, job: Job, clocks: int) -> None:
        """Resets in the middle of a job whose results are backing up."""
        for _, sink in self.sinks:
            sink.pause = True
        self.queue(job)
        await self.start([job])
        await ClockCycles(self.dut.aclk, clocks)
        await self.reset()
        for _, sink in self.sinks:
            sink.pause = False


async def drive(dut: Any) -> None:
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")
    jobs = json.loads(Path("jobs.json").read_text())
    dut.aresetn.value = 0
    Clock(dut.aclk, PERIOD_NS, unit="ns").start(start_high=False)
    bench = Bench(dut)
    await bench.reset()
    await bench.run(jobs)
    for job in jobs:
        await bench.run([job])
    for clocks in [2, 9, 60]:
        await bench.interrupt(max(jobs, key=lambda job: len(str(job))), clocks)
        await bench.run(jobs[:2])
    for longest in [3, 80]:
        bench.stall(longest)
        await bench.run(jobs)


ports_follow_the_rules = cocotb.test()(drive)


def main(name: str) -> None:
    files = json.loads(Path(f"{name}.json").read_text())["files"]
    runner = get_runner("icarus")
    runner.build(sources=files, hdl_toplevel=name, timescale=("1ns", "1ps"))
    quiet = {"COCOTB_LOG_LEVEL": "WARNING", "GPI_LOG_LEVEL": "ERROR"}
    results = runner.test(Path(__file__).stem, name, test_dir=Path.cwd(), extra_env=quiet)
    sys.exit(get_results(results) != (1, 0))


if __name__ == "__main__":
    main(sys.argv[1])
