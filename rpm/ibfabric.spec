# SPDX-License-Identifier: GPL-2.0
# This uses none of systemd's macros, so that any rpmbuild makes the same scripts.
%global module ib-fabric
%global units %{_prefix}/lib/systemd/system

Name:           ibfabric
Version:        0.2.0
Release:        1%{?dist}
Summary:        InfiniBand fabric monitor (command, metrics and udev rules)
License:        GPL-2.0-only
Group:          Applications/System
Source0:        %{module}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  libcsv-devel
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibumad)
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  pkgconfig(sqlite3)
Requires(post): systemd
Recommends:     %{module}-dkms

%description
The ibfabric command tells which links of an InfiniBand fabric are down, slow,
flapping or busy, from the cache of the ib_fabric kernel module.

This package also holds a timer that writes Prometheus metrics, alert rules
for them, and a udev rule that logs the fabric's events to the journal.

%package -n %{module}-dkms
Summary:        InfiniBand fabric monitor (kernel module source for DKMS)
Group:          System Environment/Kernel
BuildArch:      noarch
Requires:       dkms
Requires(preun): dkms
Recommends:     %{name}

%description -n %{module}-dkms
The ib_fabric module discovers an InfiniBand subnet, follows its links and
port counters, and shows them in sysfs, uevents and netlink.

Installing this package does not load the module. It belongs on one or two
management hosts of a fabric.

%prep
%setup -q -n %{module}-%{version}

%build
%make_build tool CFLAGS="%{optflags} -fPIE" LDFLAGS="%{?build_ldflags} -pie"

%install
make install-tool install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix}
# Debian's rpmbuild does neither by itself.
gzip -9n %{buildroot}%{_mandir}/man1/ibfabric.1
%{!?_enable_debug_packages:strip %{buildroot}%{_bindir}/ibfabric}

%check
tools/ibfabric/ibfabric --version | grep -F %{version}

%post
systemd-sysusers ibfabric.conf
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%preun
if [ "$1" -eq 0 ]; then
    set -- ibfabric-metrics.timer ibfabric-cables.timer ibfabric-keys.path \
        ibfabric-drain-unmuted.timer ibfabric-snapshot.timer
    systemctl --no-reload disable "$@" || :
    [ ! -d /run/systemd/system ] || systemctl stop "$@" || :
fi

%preun -n %{module}-dkms
if [ -n "$(dkms status -m %{module} -v %{version})" ]; then
    dkms remove -m %{module} -v %{version} --all || :
fi

# Only now has an older package, which may have this version too, left DKMS.
%posttrans -n %{module}-dkms
[ -n "$(dkms status -m %{module} -v %{version})" ] || dkms add -m %{module} -v %{version}
status=0
for headers in /lib/modules/*/build; do
    [ -d "$headers" ] || continue
    dkms install -m %{module} -v %{version} -k "$(basename "$(dirname "$headers")")" || status=1
done
exit $status

%files
%license COPYING
%doc Documentation/*
%{_bindir}/ibfabric
%{_prefix}/libexec/ibfabric/
%{_datadir}/ibfabric/
%{_datadir}/bash-completion/completions/ibfabric
%{_mandir}/man1/ibfabric.1*
%{units}/ibfabric-*
%{_prefix}/lib/sysusers.d/ibfabric.conf
%{_prefix}/lib/udev/rules.d/90-ib-fabric*.rules
%ghost %verify(not user group) %dir %attr(0755, root, root) %{_localstatedir}/lib/ibfabric
%ghost %verify(not user group) %attr(0644, root, root) %{_localstatedir}/lib/ibfabric/ibfabric.prom

%files -n %{module}-dkms
%license COPYING
%doc Documentation/install.md Documentation/platforms.md
%{_usrsrc}/%{module}-%{version}/

%changelog
* Fri Dec 25 2026 Ibfabric maintainers <maintainers@users.noreply.ibfabric.example> - 0.2.0-1
- First RPM packages.
