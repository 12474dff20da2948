"""Is the host of a kernel in Icarus, with cocotbext-axi, knowing only layout.json and its files.

Run it in the kernel's folder. There, jobs.json lists jobs. Each maps the name of every argument
and result to an integer, or to a list of them; a float is its bits. A job that fails has "fault"
and "details" in place of the results. The jobs follow each other with no reset, under stalls.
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
from cocotb.triggers import ClockCycles, with_timeout
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam

Job = dict[str, Any]
Value = dict[str, Any]

PERIOD_NS = 10
MAX_JOB_CLOCKS = 20_000


def read_layout() -> Any:
    return json.loads(Path("layout.json").read_text())


def bits_of(value: Value) -> int:
    return 8 if value["type"] == "bool" else int(value["type"][1:])


def stalls(seed: int) -> Iterator[bool]:
    generator = random.Random(seed)
    while True:
        yield from [generator.random() < 0.3] * generator.choice([1, 1, 2, 5])


class Host:
    def __init__(self, dut: Any) -> None:
        self.layout = layout = read_layout()
        assert layout["card"]["beat_bytes"] == 64, "AxiRam keeps no ECC lanes"
        self.map, self.registers, buses = layout["map"], layout["registers"], layout["buses"]
        self.clock, self.reset = dut[buses["clock"]], dut[buses["reset"]]
        timing = {"clock": self.clock, "reset": self.reset, "reset_active_level": False}
        self.control = AxiLiteMaster(AxiLiteBus.from_prefix(dut, buses["control"]), **timing)
        masters = [AxiBus.from_prefix(dut, name) for name in buses["channels"]]
        self.rams = [AxiRam(bus, **timing, size=2**48) for bus in masters]
        self.bases = [(channel + 1) * 2**40 + 4096 for channel in range(len(masters))]
        for channel, ram in enumerate(self.rams):
            reads, writes = ram.read_if, ram.write_if
            ends = [reads.ar_channel, reads.r_channel]
            ends += [writes.aw_channel, writes.w_channel, writes.b_channel]
            for number, end in enumerate(ends):
                end.set_pause_generator(stalls(5 * channel + number))

    def locate(self, address: int) -> tuple[Any, int]:
        """The RAM that holds a logical byte, and its address there."""
        granule, offset = divmod(address, self.map["granule_bytes"])
        turn, channel = divmod(granule, len(self.rams))
        weights = self.map["weight_lines"] * self.layout["card"]["beat_bytes"]
        byte = weights + turn * self.map["granule_bytes"] + offset
        return self.rams[channel], self.bases[channel] + byte

    def write(self, address: int, content: bytes) -> None:
        for offset, byte in enumerate(content):
            ram, place = self.locate(address + offset)
            ram.write_byte(place, byte)

    def read(self, address: int, count: int) -> bytes:
        places = (self.locate(address + offset) for offset in range(count))
        return bytes(ram.read_byte(place) for ram, place in places)

    async def load(self) -> None:
        self.reset.value = 0
        Clock(self.clock, PERIOD_NS, unit="ns").start(start_high=False)
        await ClockCycles(self.clock, 2)
        self.reset.value = 1
        await ClockCycles(self.clock, 1)
        for channel, image in enumerate(self.layout["images"]):
            self.rams[channel].write(self.bases[channel], Path(image["file"]).read_bytes())
            await self.control.write_qword(self.registers["bases"][channel], self.bases[channel])

    async def start(self, job: Job) -> None:
        free, line = self.map["first_free"], self.map["line_bytes"]
        for argument in self.layout["arguments"]:
            given, bits = job[argument["name"]], bits_of(argument)
            if argument["rank"] == 0:
                await self.control.write_qword(argument["register"], given % 2**bits)
                continue
            content = b"".join((x % 2**bits).to_bytes(bits // 8, "little") for x in given)
            self.write(free, content)
            await self.control.write_qwords(argument["register"], [free, len(given)])
            free += len(content) + -len(content) % line
        await self.control.write_qword(self.registers["free"], free)
        await self.control.write_qword(self.registers["limit"], self.map["capacity"])
        await self.control.write_dword(self.registers["control"], self.registers["start_flag"])

    async def elements(self, number: int, result: Value) -> list[int]:
        address, count = await self.control.read_qwords(result["register"], 2)
        step, first, bits = bits_of(result), 0, bits_of(result)
        for record in self.layout["records"]:
            for field in record["fields"]:
                if field["result"] == number:
                    step, first, bits = record["bits"], field["first_bit"], field["bits"]
        size = (count * step + 7) // 8
        assert address + size <= await self.control.read_qword(self.registers["used"])
        stored = int.from_bytes(self.read(address, size), "little")
        return [(stored >> (index * step + first)) % 2**bits for index in range(count)]

    async def check(self, job: Job) -> None:
        control, registers = self.control, self.registers
        while not await control.read_dword(registers["control"]) & registers["done_flag"]:
            await ClockCycles(self.clock, 20)
        if code := await control.read_qword(registers["fault"]):
            fault = self.layout["faults"][code - 1]
            offsets = registers["details"][: fault["details"]]
            found = (fault["cause"], [await control.read_qword(offset) for offset in offsets])
            assert found == (job.get("fault"), job.get("details")), f"its fault is {found}"
            return
        assert "fault" not in job, "the job did not fail"
        for number, result in enumerate(self.layout["results"]):
            wanted, span = job[result["name"]], 2 ** bits_of(result)
            if result["rank"] == 0:
                is_right = await control.read_qword(result["register"]) % span == wanted % span
            else:
                is_right = await self.elements(number, result) == [x % span for x in wanted]
            assert is_right, f"{result['name']} is wrong"


async def drive(dut: Any) -> None:
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")
    host = Host(dut)
    await host.load()
    for job in json.loads(Path("jobs.json").read_text()):
        await host.start(job)
        await with_timeout(host.check(job), MAX_JOB_CLOCKS * PERIOD_NS, "ns")


jobs_give_their_results = cocotb.test()(drive)


def main() -> None:
    layout, runner = read_layout(), get_runner("icarus")
    runner.build(sources=layout["files"], hdl_toplevel=layout["top"], timescale=("1ns", "1ps"))
    quiet = {"COCOTB_LOG_LEVEL": "WARNING", "GPI_LOG_LEVEL": "ERROR"}
    results = runner.test(Path(__file__).stem, layout["top"], test_dir=Path.cwd(), extra_env=quiet)
    sys.exit(get_results(results) != (1, 0))


if __name__ == "__main__":
    main()
