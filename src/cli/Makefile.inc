# The cgroup2x command.
bin_PROGRAMS = cgroup2x
cgroup2x_LDADD = libcli.la
cgroup2x_SOURCES = src/cli/main.c

# All but main(), so that the fuzzers can link it.
noinst_LTLIBRARIES += libcli.la
libcli_la_LIBADD = libcommon.la -ldl
libcli_la_SOURCES = \
	src/cli/args/hostlist.c \
	src/cli/args/hostlist.h \
	src/cli/args/job_id.c \
	src/cli/args/job_id.h \
	src/cli/args/options.c \
	src/cli/args/options.h \
	src/cli/args/parse_time.c \
	src/cli/args/parse_time.h \
	src/cli/args/selection.c \
	src/cli/args/selection.h \
	src/cli/check.c \
	src/cli/checks/check_events.c \
	src/cli/checks/check_install.c \
	src/cli/checks/check_kernel.c \
	src/cli/checks/check_logins.c \
	src/cli/checks/check_slurm_conf.c \
	src/cli/checks/checks.c \
	src/cli/checks/checks.h \
	src/cli/commands.h \
	src/cli/drain/drain.c \
	src/cli/drain/drain.h \
	src/cli/drain/drain_finder.c \
	src/cli/drain/drain_finder.h \
	src/cli/drain/incidents.c \
	src/cli/drain/incidents.h \
	src/cli/drain/sorter.c \
	src/cli/drain/sorter.h \
	src/cli/drain/thresholds.h \
	src/cli/drains.c \
	src/cli/help.c \
	src/cli/log/reader.c \
	src/cli/log/reader.h \
	src/cli/log/record.c \
	src/cli/log/record.h \
	src/cli/log/scanner.c \
	src/cli/log/scanner.h \
	src/cli/log/sources.c \
	src/cli/log/sources.h \
	src/cli/log/timeline.c \
	src/cli/log/timeline.h \
	src/cli/metrics.c \
	src/cli/node/install.c \
	src/cli/node/install.h \
	src/cli/node/leftovers.c \
	src/cli/node/leftovers.h \
	src/cli/node/node.c \
	src/cli/node/node.h \
	src/cli/node/sinfo.c \
	src/cli/node/sinfo.h \
	src/cli/node/slurm_conf.c \
	src/cli/node/slurm_conf.h \
	src/cli/node/snapshot.c \
	src/cli/node/snapshot.h \
	src/cli/print/output.c \
	src/cli/print/output.h \
	src/cli/print/table.c \
	src/cli/print/table.h \
	src/cli/print/terminal.c \
	src/cli/print/terminal.h \
	src/cli/report.c \
	src/cli/selftest.c \
	src/cli/status.c \
	src/cli/summary/exits.c \
	src/cli/summary/exits.h \
	src/cli/summary/job_counter.c \
	src/cli/summary/job_counter.h \
	src/cli/summary/summary.c \
	src/cli/summary/summary.h \
	src/cli/summary/tally.c \
	src/cli/summary/tally.h \
	src/cli/summary/thresholds.h \
	src/cli/summary/trial.c \
	src/cli/summary/trial.h \
	src/cli/thresholds.h \
	src/cli/util/filter.c \
	src/cli/util/filter.h \
	src/cli/util/must.c \
	src/cli/util/must.h \
	src/cli/util/outcome.h \
	src/cli/why.c

selftestdir = $(pkgdatadir)/selftest
dist_selftest_DATA = \
	src/selftest/drain.bash \
	src/selftest/jobs.bash \
	src/selftest/main.bash \
	src/selftest/on_node.bash \
	src/selftest/results.bash \
	src/selftest/tests.bash

dist_man8_MANS = doc/cgroup2x.8
alerts_exampledir = $(docdir)/examples
dist_alerts_example_DATA = etc/cgroup2x-alerts.yml \
	etc/cgroup2x-metrics.service etc/cgroup2x-metrics.timer

# bash looks a completion up by the command's name, which the program has here.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/cgroup2x
CLEANFILES += completion/cgroup2x
completion/cgroup2x: etc/cgroup2x.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@

TESTS += testsuite/cli/run
EXTRA_DIST += \
	etc/cgroup2x.bash \
	testsuite/cli/command.bats \
	testsuite/cli/common.bash \
	testsuite/cli/drains.bats \
	testsuite/cli/gathered.bats \
	testsuite/cli/ids.bats \
	testsuite/cli/kinds.bats \
	testsuite/cli/run \
	testsuite/cli/terminal.bats \
	testsuite/cli/seeds

# Built as those of testsuite/fuzz are.
cli_fuzzers = testsuite/cli/fuzz_conf testsuite/cli/fuzz_record
EXTRA_PROGRAMS += $(cli_fuzzers)
CLEANFILES += $(cli_fuzzers)
testsuite_cli_fuzz_conf_LDADD = libcli.la
testsuite_cli_fuzz_conf_LDFLAGS = -fsanitize=fuzzer
testsuite_cli_fuzz_record_LDADD = libcli.la
testsuite_cli_fuzz_record_LDFLAGS = -fsanitize=fuzzer
