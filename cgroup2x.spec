# rpmbuild -tb cgroup2x-VERSION.tar.gz --define 'slurm_source DIR'
#
#   slurm_source      a configured source tree of the Slurm that the nodes run
#   slurm_build       where it was configured, if not in that tree
#   slurm_package     the package that has slurmd
#   slurm_plugindir   Slurm's PluginDir
#   slurm_sysconfdir  the folder of slurm.conf

%{!?slurm_source:%{error:Pass --define 'slurm_source DIR'; see doc/guide.md}}
%{!?slurm_build:%global slurm_build %{slurm_source}}
%{!?slurm_package:%global slurm_package slurm-slurmd}
%{!?slurm_plugindir:%global slurm_plugindir %{_libdir}/slurm}
%{!?slurm_sysconfdir:%global slurm_sysconfdir %{_sysconfdir}/slurm}

%global slurm_version %(sed -n 's/.*SLURM_VERSION_STRING "\\([0-9.]*\\).*/\\1/p' '%{slurm_build}/config.h')
%if "%{slurm_version}" == ""
%{error:%{slurm_build} is not a configured Slurm tree; run ./configure in it}
%endif

# The plugins name functions that only one of Slurm's two daemons has, so they
# must be bound lazily. They are no libraries for others to depend on.
%undefine _hardened_build
%undefine _strict_symbol_defs_build
%global __provides_exclude_from ^%{slurm_plugindir}/

Name:           cgroup2x
Version:        0.4.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Cgroup plugins for Slurm that explain kills and clean up
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c) >= 0.13
Requires:       %{slurm_package} = %{slurm_version}

%description
proctrack/cgroup2x and task/cgroup2x take the place of Slurm's
proctrack/cgroup and task/cgroup. They report each OOM kill as it happens,
contain runaway jobs, remove what a job leaves behind, and name the stuck
process when a node is drained.

This build loads in Slurm %{slurm_version} only. It is installed beside the
stock plugins, and does nothing until slurm.conf names it.

%prep
%setup -q

%build
%configure --sysconfdir=%{slurm_sysconfdir} --docdir=%{_docdir}/%{name} \
    --with-slurm-source='%{slurm_source}' --with-slurm-build='%{slurm_build}' \
    --with-plugindir=%{slurm_plugindir}
%make_build

%install
%make_install
install -D -m 644 etc/cgroup2x.logrotate \
    %{buildroot}%{_sysconfdir}/logrotate.d/cgroup2x

%files
%license COPYING
%{_bindir}/cgroup2x
%{_libexecdir}/cgroup2x-janitor
%{slurm_plugindir}/proctrack_cgroup2x.so
%{slurm_plugindir}/task_cgroup2x.so
%config %{slurm_sysconfdir}/cgroup2x.conf.example
%config(noreplace) %{_sysconfdir}/logrotate.d/cgroup2x
%{_datadir}/bash-completion/completions/cgroup2x
%{_datadir}/%{name}/
%{_docdir}/%{name}/
%{_mandir}/man5/cgroup2x.conf.5*
%{_mandir}/man8/cgroup2x.8*

%changelog
* Sat Jan 02 2027 Cgroup2x maintainers <maintainers@users.noreply.cgroup2x.example> - 0.4.0-1
- See CHANGELOG.md.

* Tue Dec 29 2026 Cgroup2x maintainers <maintainers@users.noreply.cgroup2x.example> - 0.3.0-1
- See CHANGELOG.md.

* Sun Dec 27 2026 Cgroup2x maintainers <maintainers@users.noreply.cgroup2x.example> - 0.2.0-1
- See CHANGELOG.md.

* Fri Dec 25 2026 Cgroup2x maintainers <maintainers@users.noreply.cgroup2x.example> - 0.1.0-1
- First release.
