# `make rpm` defines audit_version.
%global _build_id_links none

Name:           slurm-audit
Version:        %{audit_version}
Release:        1%{?dist}
Summary:        Find Slurm job steps whose accounting is wrong
# rpm demands this field, and no licence has been chosen.
License:        Unspecified
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make libcsv-devel
BuildRequires:  pkgconfig(glib-2.0) >= 2.56
BuildRequires:  pkgconfig(jansson) pkgconfig(libarchive) pkgconfig(libisal) pkgconfig(libmariadb)
Requires:       tzdata

%description
The audit command reads Slurm's accounting database or a sacct listing, checks
it against the slurmd logs, and reports the steps whose memory, energy, disk
use or times were lost or are wrong, with the cause and the node to look at.

%prep
%setup -q

%build
%set_build_flags
%make_build

%install
%make_install PREFIX=%{_prefix}
# Debian's rpmbuild would leave it uncompressed.
gzip -9n %{buildroot}%{_mandir}/man1/audit.1

%files
%{_bindir}/audit
%{_mandir}/man1/audit.1*
%{_datadir}/bash-completion/completions/audit
%doc %{_datadir}/doc/%{name}
