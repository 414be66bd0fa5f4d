# SPDX-License-Identifier: GPL-2.0
"""Fixtures of the bench. A test that takes `bench` runs once on each kernel."""

from collections.abc import Callable, Iterator

import pytest

from bench import KERNELS, REAL_FABRICS, Bench, Machine, Topology, load_topology


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--kernel", action="append", choices=KERNELS,
                     help="leave out the tests on other kernels; may be repeated")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "kernel" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("kernels")
        metafunc.parametrize("kernel", marker.args if marker else KERNELS)


def _kernel_of(item: pytest.Item) -> str:
    return str(item.callspec.params.get("kernel", "")) if hasattr(item, "callspec") else ""


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Boot each kernel once."""
    wanted = ["", *(config.getoption("kernel") or KERNELS)]
    config.hook.pytest_deselected(items=[i for i in items if _kernel_of(i) not in wanted])
    items[:] = sorted((i for i in items if _kernel_of(i) in wanted), key=_kernel_of)


class Machines:
    """Keeps one guest running, for as long as tests want its kernel and it stays healthy."""

    def __init__(self) -> None:
        self._machine: Machine | None = None

    def get(self, kernel: str) -> Machine:
        if self._machine and self._machine.guest.kernel.name != kernel:
            self.retire()
        if not self._machine:
            self._machine = Machine(kernel)
        return self._machine

    def discard(self) -> None:
        if self._machine:
            self._machine.close()
        self._machine = None

    def retire(self) -> None:
        try:
            if self._machine and self._machine.guest.kernel.debug:
                self._machine.guest.check_leaks()
        finally:
            self.discard()


@pytest.fixture(scope="session")
def machines() -> Iterator[Machines]:
    pool = Machines()
    yield pool
    pool.retire()


@pytest.fixture
def bench(machines: Machines, kernel: str) -> Iterator[Bench]:
    scenario = Bench(machines.get(kernel))
    yield scenario
    try:
        scenario.close()
    except BaseException:
        machines.discard()
        raise


@pytest.fixture
def real_fabric() -> Callable[[str], Topology]:
    """Loads a dump of a real cluster by its file name, or skips the test."""
    def load(name: str) -> Topology:
        if not REAL_FABRICS.is_dir():
            pytest.skip(f"there are no real fabrics in {REAL_FABRICS}")
        return load_topology(REAL_FABRICS / name)

    return load
