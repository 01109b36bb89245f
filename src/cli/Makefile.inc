# The cgroup2x command.
bin_PROGRAMS = cgroup2x
cgroup2x_LDADD = libcli.la
cgroup2x_SOURCES = src/cli/main.c

# All but main(), so that the fuzzers can link it.
noinst_LTLIBRARIES += libcli.la
libcli_la_LIBADD = libcommon.la -ldl
libcli_la_SOURCES = \
	src/cli/check.c \
	src/cli/commands.h \
	src/cli/drain_words.c \
	src/cli/drain_words.h \
	src/cli/drains.c \
	src/cli/filter.c \
	src/cli/filter.h \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/log/drain_finder.c \
	src/cli/log/drain_finder.h \
	src/cli/log/exits.c \
	src/cli/log/exits.h \
	src/cli/log/hostlist.c \
	src/cli/log/hostlist.h \
	src/cli/log/incidents.c \
	src/cli/log/incidents.h \
	src/cli/log/input.c \
	src/cli/log/input.h \
	src/cli/log/job_counter.c \
	src/cli/log/job_counter.h \
	src/cli/log/job_id.c \
	src/cli/log/job_id.h \
	src/cli/log/leftover_sums.c \
	src/cli/log/leftover_sums.h \
	src/cli/log/node_drains.c \
	src/cli/log/node_drains.h \
	src/cli/log/reader.c \
	src/cli/log/reader.h \
	src/cli/log/record.c \
	src/cli/log/record.h \
	src/cli/log/scanner.c \
	src/cli/log/scanner.h \
	src/cli/log/selection.c \
	src/cli/log/selection.h \
	src/cli/log/sorter.c \
	src/cli/log/sorter.h \
	src/cli/log/sources.c \
	src/cli/log/sources.h \
	src/cli/log/tally.c \
	src/cli/log/tally.h \
	src/cli/log/thresholds.h \
	src/cli/log/timeline.c \
	src/cli/log/timeline.h \
	src/cli/log/trial.c \
	src/cli/log/trial.h \
	src/cli/metrics.c \
	src/cli/next_step.c \
	src/cli/next_step.h \
	src/cli/node/check_events.c \
	src/cli/node/check_install.c \
	src/cli/node/check_kernel.c \
	src/cli/node/check_logind.c \
	src/cli/node/check_pam.c \
	src/cli/node/check_slurm_conf.c \
	src/cli/node/checks.h \
	src/cli/node/findings.c \
	src/cli/node/install.c \
	src/cli/node/install.h \
	src/cli/node/leftovers.c \
	src/cli/node/leftovers.h \
	src/cli/node/node.c \
	src/cli/node/node.h \
	src/cli/node/running.c \
	src/cli/node/running.h \
	src/cli/node/sinfo.c \
	src/cli/node/sinfo.h \
	src/cli/node/slurm_conf.c \
	src/cli/node/slurm_conf.h \
	src/cli/node/snapshot.c \
	src/cli/node/snapshot.h \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output.c \
	src/cli/output.h \
	src/cli/parse_time.c \
	src/cli/parse_time.h \
	src/cli/report.c \
	src/cli/selftest.c \
	src/cli/status.c \
	src/cli/status_text.c \
	src/cli/status_text.h \
	src/cli/summary.h \
	src/cli/summary_json.c \
	src/cli/summary_text.c \
	src/cli/table.c \
	src/cli/table.h \
	src/cli/terminal.c \
	src/cli/terminal.h \
	src/cli/thresholds.h \
	src/cli/time_limit.c \
	src/cli/time_limit.h \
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
