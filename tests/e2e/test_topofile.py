# SPDX-License-Identifier: GPL-2.0
"""The loader behind `make demo FABRIC=file`."""

import pytest

from bench import TopologyError, load_topology

DUMP = """\
# Initiated from node 0000000000000b00 port 0000000000000b02

vendid=0x2c9
devid=0xcb20
switchguid=0xa00(a00)
Switch\t4 "S-0000000000000a00"\t\t# "a "quoted" lid 9" enhanced port 0 lid 3 lmc 0
[4]\t"H-0000000000000b00"[2](b02) \t\t# "gpu1 1xSDR" lid 8 4xNDR

caguid=0xb00
Ca\t2 "H-0000000000000b00"\t\t# "gpu1 1xSDR"
[2](b02) \t"S-0000000000000a00"[4]\t\t# lid 8 lmc 1 "a "quoted" lid 9" lid 3 4xNDR
"""


def load(tmp_path, data):
    (tmp_path / "dump").write_bytes(data)
    return load_topology(tmp_path / "dump")


@pytest.mark.parametrize("data", [
    DUMP.encode(), DUMP.encode("utf-8-sig"), DUMP.encode("utf-16"), DUMP.upper().encode(),
    DUMP.replace("\n", "\r\n\r\n").encode(), DUMP.replace("\t", "   ").encode(),
    b"ibwarn: [12] mad_rpc: _do_madrpc failed\n" + DUMP.rstrip().encode(),
], ids=["clean", "bom", "utf-16", "upper", "crlf", "spaces", "warning"])
def test_files_as_people_keep_them(tmp_path, data):
    topology = load(tmp_path, data)
    host = topology.default_port()
    switch = host.peer.node
    assert (host.node.guid, host.number, host.guid, host.lid, host.lmc) == (0xb00, 2, 0xb02, 8, 1)
    assert (host.width, host.speed, host.peer.number, host.peer.speed) == ("4X", "NDR", 4, "NDR")
    assert (switch.guid, switch.device_id, switch[0].lid, switch.enhanced_port0) == (
        0xa00, 0xcb20, 3, True)
    assert switch.description.lower() == b'a "quoted" lid 9'


@pytest.mark.parametrize("text, message", [
    ("", "dump: no Switch or Ca line"),
    ("SW 3 4 0x0a00 4x NDR - CA 8 2 0x0b02 ( 'a' - 'b' )", "without -p or -l"),
    (DUMP[:DUMP.index("caguid")], "dump:7: the file does not describe H-0000000000000b00"),
    (DUMP[:DUMP.rindex('a00"[4]')], "dump:11: a port line should read"),
    (DUMP.replace("Switch\t4", "Switch\t3"), "dump:7: the node has no port 4"),
    (DUMP.replace("Switch\t4", "Switch\t255"), "dump:6: a node has 1 to 254 ports"),
    (DUMP.replace('"[4]', '"[3]'), "dump:7: .* is cabled elsewhere"),
    (DUMP.replace("4xNDR", "4xZDR"), "dump:7: 4xZDR is no known width and speed"),
    (DUMP.replace("0xcb20", "big"), "dump:4: devid is not a hexadecimal number"),
    (DUMP * 2, "dump:17: there is a node S-0000000000000a00 already"),
], ids=range(10))
def test_a_wrong_file_gets_its_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(TopologyError, match=message):
        load(tmp_path, text.encode())
