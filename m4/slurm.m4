# CGROUP2X_SLURM_SOURCE
# ---------------------
# Find the configured Slurm source tree, and check that we support its release.
# Sets SLURM_CPPFLAGS and SLURM_VERSION.
AC_DEFUN([CGROUP2X_SLURM_SOURCE], [
AC_ARG_WITH([slurm-source],
  [AS_HELP_STRING([--with-slurm-source=DIR],
    [a configured source tree of the exact Slurm release that the nodes run])])
AC_ARG_WITH([slurm-build],
  [AS_HELP_STRING([--with-slurm-build=DIR],
    [where Slurm's configure was run, if not in its source tree])])
AC_ARG_ENABLE([untested-slurm],
  [AS_HELP_STRING([--enable-untested-slurm],
    [accept a Slurm that is newer than any that cgroup2x supports])])

AS_CASE([$with_slurm_source], [""|yes|no], [AC_MSG_ERROR(
[cgroup2x needs Slurm's internal headers, which no -dev package has.
Unpack the source of the exact release that the nodes run (see "slurmd -V"),
run ./configure in it, and pass it as --with-slurm-source=DIR.])])

AS_IF([test ! -f "$with_slurm_source/src/slurmd/slurmstepd/slurmstepd_job.h"],
  [AC_MSG_ERROR(
[$with_slurm_source is not a Slurm source tree: it has no
src/slurmd/slurmstepd/slurmstepd_job.h. An installed Slurm will not do. Unpack
the source of the exact release that the nodes run, run ./configure in it, and
pass its top folder as --with-slurm-source=DIR.])])

slurm_build=${with_slurm_build:-$with_slurm_source}
AS_IF([test ! -f "$slurm_build/config.h" ||
       test ! -f "$slurm_build/slurm/slurm_version.h"],
  [AC_MSG_ERROR(
[the Slurm tree is not configured: $slurm_build has no config.h or no
slurm/slurm_version.h. Run ./configure in it; it need not be compiled. If it was
configured in another folder, pass that as --with-slurm-build=DIR.])])

SLURM_SOURCE=$(cd "$with_slurm_source" && pwd)
SLURM_BUILD=$(cd "$slurm_build" && pwd)
AC_MSG_CHECKING([the Slurm release])
SLURM_VERSION=$(sed -n 's/^@%:@define SLURM_VERSION_STRING "\(.*\)"/\1/p' \
  "$SLURM_BUILD/config.h")
AC_MSG_RESULT([${SLURM_VERSION:-unknown}])
AS_CASE([$SLURM_VERSION,$enable_untested_slurm],
  [22.05.*|23.02.*|23.11.*|24.05.*|24.11.*|25.05.*|25.11.*|26.05.*], [],
  [26.11.*,yes|2@<:@7-9@:>@.*,yes|@<:@3-9@:>@?.*,yes], [AC_MSG_WARN(
[cgroup2x on Slurm $SLURM_VERSION is untested. Run the guest tests
before you deploy it; see doc/internals/support.md.])],
  [AC_MSG_ERROR(
[Slurm ${SLURM_VERSION:-of an unknown release} is not supported. This cgroup2x builds for 22.05, 23.02,
23.11, 24.05, 24.11, 25.05, 25.11 and 26.05. Each release changes the plugin
interface, so a newer Slurm needs a newer cgroup2x. To try one all the same, pass
--enable-untested-slurm.])])

SLURM_CPPFLAGS="-isystem $SLURM_BUILD -isystem $SLURM_SOURCE"
AC_SUBST([SLURM_SOURCE])
AC_SUBST([SLURM_BUILD])
AC_SUBST([SLURM_CPPFLAGS])
AC_SUBST([SLURM_VERSION])
])
