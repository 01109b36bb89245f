ACLOCAL_AMFLAGS = -I m4
AM_DISTCHECK_CONFIGURE_FLAGS = --with-slurm-source=$(SLURM_SOURCE) \
	--with-slurm-build=$(SLURM_BUILD)

# Slurm's config.h defines PACKAGE_NAME and its kin, so ours stay out.
DEFS = -D_GNU_SOURCE=1 -DCGROUP2X_VERSION='"$(PACKAGE_VERSION)"' \
	-DBUILT_FOR_SLURM='"$(SLURM_VERSION)"' -DPLUGINDIR='"$(plugindir)"' \
	-DSYSCONFDIR='"$(sysconfdir)"' \
	-DJANITOR_PATH='"$(libexecdir)/cgroup2x-janitor"' \
	-DSELFTEST_DIR='"$(selftestdir)"'

# Our headers are "common/..." and Slurm's are "src/common/...". Only what is
# built with slurm_cppflags can see Slurm's.
AM_CPPFLAGS = -I$(top_srcdir)/src $(JSON_C_CFLAGS) $(CMOCKA_CFLAGS)
slurm_cppflags = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WERROR) -Wall -Wextra -Wconversion \
	-Wformat=2 -Wmissing-prototypes -Wold-style-definition -Wshadow \
	-Wstrict-prototypes -Wundef -Wvla -Wwrite-strings \
	-ffunction-sections -fdata-sections
# Of the common code, each plugin and program keeps only what it calls.
AM_LDFLAGS = -Wl,--gc-sections

noinst_LTLIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = COPYING README.md .clang-format .clang-tidy scripts \
	testsuite/bench testsuite/cluster testsuite/lab testsuite/lint \
	testsuite/soak testsuite/storms

include src/common/Makefile.inc
include src/janitor/Makefile.inc
include src/plugins/Makefile.inc
include src/cli/Makefile.inc
include doc/Makefile.inc
include testsuite/unit/Makefile.inc
include testsuite/workloads/Makefile.inc
