# SPDX-License-Identifier: GPL-2.0
"""The real systemd, journald and udevd in the guest, with only our units and rules.

They run in namespaces of their own, so nothing of them outlives a test.
"""

import json
import shlex
from pathlib import Path

from bench import wait_for
from bench.guest import Guest, Result

# $1 is the installed tree. systemd has to be process 1, and trusts only clients that it can see.
_BOOT = r"""
set -e
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/units /run/tree /run/etc /run/work
cp -a "$1/." /run/tree
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/work overlay /etc
for dir in /lib/udev/rules.d /var/lib /var/log /var/cache; do
    mount -t tmpfs -o mode=755 tmpfs $dir
done
mount --bind /run/tree/usr/local /usr/local
cd /lib/systemd/system
cp systemd-journald.service systemd-journald.socket systemd-udevd.service \
    systemd-udevd-kernel.socket systemd-udevd-control.socket /run/units
cd /run/units
for name in sysinit basic timers; do echo '[Unit]' >$name.target; done
printf '[Unit]\nWants=systemd-journald.service systemd-udevd.service\nAfter=%s\n' \
    'systemd-journald.service systemd-udevd.service' >default.target
printf '[Journal]\nReadKMsg=no\nAudit=no\n' >/etc/systemd/journald.conf
systemd-sysusers /usr/local/lib/sysusers.d/ibfabric.conf
systemd-sysusers --inline 'u slurm -'
exec env -i container=bench SYSTEMD_GENERATOR_PATH=/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/none \
    SYSTEMD_UNIT_PATH=/run/units:/usr/local/lib/systemd/system /lib/systemd/systemd
"""


class Systemd:
    def __init__(self, guest: Guest, tree: Path) -> None:
        """tree is a DESTDIR of "make install", in guest.shared."""
        self.guest = guest
        job = guest.spawn(["unshare", "--pid", "--mount-proc", "--cgroup", "--kill-child",
                           "sh", "-c", _BOOT, "sh", tree])
        job.started.wait(60)

        def ready() -> bool:
            if not job.running:
                raise AssertionError(f"systemd ended: {job.wait()}")
            return guest.exists(f"{self.root}/run/udev/control")

        children = f"/proc/{job.pid}/task/{job.pid}/children"
        self.pid = wait_for(lambda: guest.read(children).strip(), "unshare")
        self.root = f"/proc/{self.pid}/root"
        wait_for(lambda: guest.exists(f"{self.root}/run/systemd/private") or not job.running,
                 "systemd", interval=0.2)
        wait_for(ready, "udevd", interval=0.2)
        self.run("systemctl start default.target")

    def run(self, command: str, check: bool = True) -> Result:
        return self.guest.run(["nsenter", "--all", "--target", self.pid, "sh", "-ec", command],
                              check)

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        self.guest.write(self.root + path, text, mode)

    def journal(self, *options: str) -> list[dict[str, str]]:
        text = self.run(f"journalctl --quiet --output=json {shlex.join(options)}").stdout
        return [json.loads(line) for line in text.splitlines()]

    def wait_messages(self, identifier: str, count: int) -> list[dict[str, str]]:
        def enough() -> list[dict[str, str]] | None:
            entries = self.journal("-t", identifier)
            return entries if len(entries) >= count else None

        return wait_for(enough, f"{count} messages of {identifier}", interval=0.3)
