# SPDX-License-Identifier: GPL-2.0
"""NVIDIA's agents for registers and for a module's memory.

Fields go where mstflint's .adb files say. What frames them is written here from mstflint's
and mlx4's code, as it is in the command: no program can check that part.
"""

import math
import struct

from . import wire
from .adb import Value, layouts
from .firmware import describe
from .plant import Cage, Firmware, Module, Plant
from .topology import Node, Port, Topology

VENDOR_CLASS, VENDOR_DATA, REGISTER = 0x0a, 32, 36
GENERAL_INFO, ACCESS_REGISTER, SMP_GENERAL_INFO, CABLE_INFO = 0x17, 0x51, 0xff17, 0xff60
NO_SUCH_REGISTER = 0x14

LAYOUTS = {"PDDR": "pddr_reg_ext", "PPCNT": "ppcnt_reg_ext", "MTMP": "mtmp_ext",
           "PLIB": "plib_reg_ext"}
_SELECTORS = {"PDDR": "page_select", "PPCNT": "grp"}

Fields = dict[str, Value]


def _reply(request: bytes, status: int = 0, at: int = VENDOR_DATA, data: bytes = b"") -> bytearray:
    reply = wire.empty_reply(request, status)
    if request[1] == VENDOR_CLASS:
        reply[VENDOR_DATA:] = bytes(256 - VENDOR_DATA)
    reply[at:at + len(data)] = data
    return reply[:256]


def _module_info(module: Module | None, microwatts: bool) -> Fields:
    def power(dbm: float) -> int:
        return round(1000 * 10 ** (dbm / 10) if microwatts else dbm)

    if not module:
        return {"cable_type": "Cable_unplugged"}
    fields: Fields = {
        "cable_type": module.cable_type, "cable_identifier": module.identifier,
        "cable_technology": module.technology, "cable_length": module.length,
        "vendor_name": module.vendor.ljust(16), "vendor_pn": module.part.ljust(16),
        "vendor_sn": module.serial.ljust(16), "vendor_rev": module.revision.rjust(4, b"\0"),
        "wavelength": module.wavelength, "temperature": round(256 * module.temperature)}
    for side, limit in zip(("low", "high"), module.temperature_limits):
        fields[f"temperature_{side}_th"] = round(256 * limit)
    for way, lanes, limits in ("rx", module.rx, module.rx_limits), ("tx", module.tx,
                                                                    module.tx_limits):
        fields |= {f"{way}_power_lane{lane}": power(dbm) for lane, dbm in enumerate(lanes)}
        fields |= {f"{way}_power_low_th": power(limits[0]),
                   f"{way}_power_high_th": power(limits[1])}
    return fields


def _statistics(cage: Cage, lanes: int, firmware: Firmware) -> Fields:
    raw, effective = cage.errors.get("raw", 0), cage.errors.get("effective", 0)
    magnitude = -math.floor(math.log10(effective / cage.bits)) if effective else 255
    fields: Fields = {
        "time_since_last_clear": cage.ms, "phy_received_bits": cage.bits,
        "phy_symbol_errors": cage.errors.get("symbol", 0), "phy_corrected_bits": raw - effective,
        "phy_effective_errors": effective if firmware.counts_effective else 0,
        "effective_ber_magnitude": magnitude,
        "effective_ber_coef": round(effective / cage.bits * 10**magnitude) if effective else 15}
    return fields | {f"phy_raw_errors_lane{lane}": (raw + lane) // lanes for lane in range(lanes)}


class Registers:
    def __init__(self, topology: Topology) -> None:
        """Gives NVIDIA's nodes of the model their agents, and `plant` to tell of."""
        self.plant = Plant(topology)
        for node in self.plant.firmware:
            node.agent = self.answer

    def answer(self, request: bytes, entry: Port) -> bytearray | None:
        """None for a request that is not these agents' business."""
        attribute, modifier = struct.unpack_from(">H2xI", request, 16)
        node, firmware = entry.node, self.plant.firmware[entry.node]
        if request[1] in wire.SMP and attribute == SMP_GENERAL_INFO and modifier == 4:
            return _reply(request, 0, wire.DATA, struct.pack(">I", firmware.cable_info << 6))
        if request[1] in wire.SMP and attribute == CABLE_INFO:
            return self._cable_info(request, node.ports.get(modifier))
        if request[1] != VENDOR_CLASS or attribute == wire.CLASS_PORT_INFO:
            return None
        if attribute == GENERAL_INFO:
            version = zip(("extended_major", "extended_minor", "extended_sub_minor"),
                          map(int, (node.fw_ver or "0.0.0").split(".")))
            info = layouts("switch").build("mgir_ext", "", {
                "uptime": firmware.uptime, "psid": node.board_id, **dict(version)})
            info[128:132] = struct.pack(">I", firmware.registers << 20)
            return _reply(request, data=describe(info, node))
        if attribute == ACCESS_REGISTER and firmware.registers:
            return self._register(request, modifier, node)
        return _reply(request, wire.UNSUPPORTED)

    def _cable_info(self, request: bytes, port: Port | None) -> bytearray:
        page, address, length = struct.unpack_from(">xBH2xH", request, wire.DATA)
        if not port or not (module := self.plant[port].module):
            return _reply(request, 0x300 if port else 0x100)
        # Flat memory has page 0 under every number.
        start = address + (128 * page if address >= 128 and len(module.eeprom) > 256 else 0)
        return _reply(request, 0, wire.DATA + 16, module.eeprom[start:start + length])

    @staticmethod
    def _by_local_number(node: Node, local: int) -> Port | None:
        """A switch's own numbers have gaps, and run the other way."""
        if not node.is_switch:
            return node.ports.get(local)
        number = node.num_ports - local // 2
        return node.ports[number] if local % 2 and number > 0 else None

    def _register(self, request: bytes, number: int, node: Node) -> bytearray:
        adb, firmware = layouts("switch" if node.is_switch else "hca"), self.plant.firmware[node]
        name = next((name for name in LAYOUTS if adb.ids.get(name) == number), "")
        if not name or name in firmware.lacks:
            return _reply(request, NO_SUCH_REGISTER)
        header = adb.fields(LAYOUTS[name])
        asked = {key: field.get(request[REGISTER:]) for key, field in header.items()
                 if field.size < 32}
        choice = next((choice for choice, value in header[_SELECTORS[name]].enum.items()
                       if value == asked[_SELECTORS[name]]), "") if name in _SELECTORS else ""
        fields: Fields | None = None
        if name == "MTMP":
            fields = {"temperature": round(8 * firmware.temperature)}
        elif not asked.get("pnat"):
            fields = self._of_port(self._by_local_number(node, asked["local_port"]), choice, asked)
        elif node.is_switch and firmware.takes_ib_numbers:
            fields = self._of_port(node.ports.get(asked["local_port"]), choice, asked)
        if fields is None:
            return _reply(request, wire.BAD_FIELD)
        return _reply(request, 0, REGISTER, adb.build(LAYOUTS[name], choice, asked | fields))

    def _of_port(self, port: Port | None, choice: str, asked: dict[str, int]) -> Fields | None:
        if not port:
            return None
        cage, firmware = self.plant[port], self.plant.firmware[port.node]
        match choice:
            case "":
                return {"ib_port": port.number}
            case "Module_info_page":
                return _module_info(cage.module,
                                    bool(asked["module_info_ext"]) and firmware.takes_unit)
            case "Operational_info_page":
                return {"fec_mode_active": cage.fec}
            case "Troubleshooting_info_page":
                code, text = cage.status or (0 if port.peer else 57 if cage.module else 1024, b"")
                return {"monitor_opcode": code, "status_message": text}
            case "link_down_info":
                return dict(zip(("down_blame", "local_reason_opcode", "remote_reason_opcode"),
                                cage.last_down))
            case "Physical_Layer_Statistical_Counters":
                return _statistics(cage, min(int(port.width[:-1]), 8), firmware)
        return None
