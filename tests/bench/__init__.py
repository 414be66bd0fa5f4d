# SPDX-License-Identifier: GPL-2.0
"""The test bench; Documentation/bench.md describes it."""

from . import wire
from .generators import chain, fat_tree, fat_tree3, star
from .kernels import KERNELS, get_kernel
from .scenario import Bench, Machine
from .subnet import Subnet
from .topofile import TopologyError, load_topology, parse_topology
from .topology import SPEEDS, WIDTHS, Redirect, Topology
from .util import REAL_FABRICS, REPO, BenchError, wait_for

__all__ = ["KERNELS", "REAL_FABRICS", "REPO", "SPEEDS", "WIDTHS", "Bench", "BenchError", "Machine",
           "Redirect", "Subnet", "Topology", "TopologyError", "chain", "fat_tree", "fat_tree3",
           "get_kernel", "load_topology", "parse_topology", "star", "wait_for", "wire"]
