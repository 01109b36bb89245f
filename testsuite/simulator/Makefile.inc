# The real janitor against a model of Slurm. See CONTRIBUTING.md.
check_PROGRAMS += testsuite/simulator/simulate
TESTS += testsuite/simulator/simulate

testsuite_simulator_simulate_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/testsuite
testsuite_simulator_simulate_LDADD = libjanitor.la libcommon.la
testsuite_simulator_simulate_LDFLAGS = \
	-Wl,--wrap=clock_gettime,--wrap=clock_noise,--wrap=openat \
	-Wl,--wrap=unlinkat,--wrap=rmdir,--wrap=file_write \
	-Wl,--wrap=pidfd_watch,--wrap=pidfd_signal,--wrap=evidence_collect \
	-Wl,--wrap=report_log,--wrap=report_event,--wrap=forked_call_start \
	-Wl,--wrap=forked_call_collect,--wrap=forked_call_abandon \
	-Wl,--wrap=inotify_init1
testsuite_simulator_simulate_SOURCES = \
	testsuite/simulator/checks.c \
	testsuite/simulator/controller.c \
	testsuite/simulator/history.c \
	testsuite/simulator/host.c \
	testsuite/simulator/kernel.c \
	testsuite/simulator/simulate.c \
	testsuite/simulator/slurmd.c \
	testsuite/simulator/slurmstepd.c \
	testsuite/simulator/world.c \
	testsuite/simulator/world.h \
	testsuite/unit/support/cred_file.c \
	testsuite/unit/support/scratch.c
