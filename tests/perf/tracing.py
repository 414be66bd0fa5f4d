# SPDX-License-Identifier: GPL-2.0
"""Counting allocations and changes to sysfs in the guest, with the kernel's own tracing."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench import BenchError

from .rig import Rig

_TRACING = "/sys/kernel/tracing"
_KERNFS = ("kernfs_add_one", "kernfs_remove", "kernfs_remove_by_name_ns")
_HISTOGRAM = "hist:keys=call_site.sym:vals=bytes_alloc"


@dataclass
class Activity:
    """allocations and allocated (bytes) go by the caller's module; "" is the kernel itself."""

    sysfs_changes: int = 0
    allocations: Counter[str] = field(default_factory=Counter)
    allocated: Counter[str] = field(default_factory=Counter)


@contextmanager
def _trace(rig: Rig) -> Iterator[Activity]:
    guest, seen = rig.guest, Activity()
    trigger = f"{_TRACING}/events/kmem/kmalloc/trigger"
    guest.run(f"mountpoint -q {_TRACING} || mount -t tracefs tracefs {_TRACING}")
    guest.write(f"{_TRACING}/kprobe_events", "".join(f"p:sysfs/{f} {f}\n" for f in _KERNFS))
    guest.write(f"{_TRACING}/events/sysfs/enable", 1)
    guest.write(trigger, _HISTOGRAM)
    yield seen
    for function, module, hits, size in re.findall(
            r"call_site: \[\w+\] (\S+)(?: \[(\w+)\])? *} hitcount: *(\d+) +bytes_alloc: *(\d+)",
            guest.read(f"{_TRACING}/events/kmem/kmalloc/hist")):
        # kvmalloc() hides its caller, so all of it is charged to the module.
        owner = "ib_fabric" if "kvmalloc" in function else module
        seen.allocations[owner] += int(hits)
        seen.allocated[owner] += int(size)
    seen.sysfs_changes = sum(int(line.split()[1])
                             for line in guest.read(f"{_TRACING}/kprobe_profile").splitlines())
    guest.write(trigger, f"!{_HISTOGRAM}")
    guest.write(f"{_TRACING}/events/sysfs/enable", 0)
    guest.write(f"{_TRACING}/kprobe_events", "")


@contextmanager
def trace(rig: Rig) -> Iterator[Activity]:
    """The result is filled in when the block ends."""
    # Loading another module shows that the probes can see what they look for.
    with _trace(rig) as control:
        rig.rate(1, False, count=10)
    if not control.sysfs_changes or control.allocations["ib_core"] < 10:
        raise BenchError(f"tracing is blind: {control}")
    with _trace(rig) as seen:
        yield seen
