# SPDX-License-Identifier: GPL-2.0
"""The physical plant of a model: modules, light and bit errors. registers.py tells of it."""

from dataclasses import dataclass, field

from .topology import MELLANOX, Node, Port, Topology

# Signalling, in bits a second on one lane
LANE_RATES = {"SDR": 2.5e9, "DDR": 5e9, "QDR": 10e9, "FDR10": 10.3125e9, "FDR": 14.0625e9,
              "EDR": 25.78125e9, "HDR": 53.125e9, "NDR": 106.25e9, "XDR": 212.5e9}


@dataclass
class Module:
    """By default an NDR transceiver. Names of kinds are those of the .adb files."""

    serial: bytes
    vendor: bytes = b"NVIDIA"
    part: bytes = b"MMS4X00-NS"
    revision: bytes = b"A3"
    cable_type: str = "Optical_Module"
    identifier: str = "OSFP"
    technology: int = 0x04
    length: int = 0  # as the module codes it
    wavelength: int = 1311
    temperature: float = 52
    temperature_limits: tuple[float, float] = -10, 80
    rx: list[float] = field(default_factory=lambda: [1.5, 1.2, 1.4, 0.9])  # dBm
    rx_limits: tuple[float, float] = -9.9, 7
    tx: list[float] = field(default_factory=lambda: [2.2, 1.8, 1.7, 1.9])
    tx_limits: tuple[float, float] = -6.9, 7
    eeprom: bytes = b""  # the lower page, then the upper pages from 0


@dataclass
class Cage:
    """One port's side of a cable."""

    module: Module | None = None
    ber: dict[str, float] = field(default_factory=lambda: {"raw": 1e-9})  # effective, symbol
    ms: int = 0  # the counters, since they were cleared
    bits: int = 0
    errors: dict[str, int] = field(default_factory=dict)
    fec: int = 12
    status: tuple[int, bytes] | None = None  # else what the link's state suggests
    last_down: tuple[str, int, int] = "Unknown", 0, 0  # whose receiver; the reasons here and there

    def clear(self) -> None:
        self.ms, self.bits, self.errors = 0, 0, {}


@dataclass
class Firmware:
    """What a device offers, and its quirks."""

    registers: bool = True
    cable_info: bool = False
    lacks: tuple[str, ...] = ()  # registers, by name
    takes_ib_numbers: bool = True
    takes_unit: bool = True
    counts_effective: bool = True
    uptime: int = 5_804_356
    temperature: float = 47


class Plant:
    """Every cable of the model gets two transceivers, which have run well for an hour."""

    def __init__(self, topology: Topology) -> None:
        self.firmware: dict[Node, Firmware] = {
            node: Firmware() for node in topology if node.vendor_id == MELLANOX}
        self.topology = topology
        self.cages = {port: Cage() for node in topology for port in node.ports.values()}
        for index, port in enumerate(port for link in topology.links() for port in link):
            self.cages[port].module = Module(b"MT2400FT%05d" % index)
        self.run(3600)

    def __getitem__(self, port: str | Port) -> Cage:
        return self.cages[self.topology.port(port)]

    def run(self, seconds: float) -> None:
        """The devices' clocks stand still but for this."""
        for port, cage in self.cages.items():
            bits = int(seconds * int(port.width[:-1]) * LANE_RATES[port.speed]) if port.peer else 0
            cage.ms += int(seconds * 1000)
            cage.bits = (cage.bits + bits) % 2**64
            for kind, ratio in cage.ber.items():
                cage.errors[kind] = cage.errors.get(kind, 0) + round(ratio * bits)
