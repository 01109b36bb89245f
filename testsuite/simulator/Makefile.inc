# The real janitor against a model of Slurm. See CONTRIBUTING.md.
check_PROGRAMS += testsuite/simulator/simulate
TESTS += testsuite/simulator/simulate

testsuite_simulator_simulate_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/testsuite
testsuite_simulator_simulate_LDADD = libjanitor.la libcommon.la
testsuite_simulator_simulate_LDFLAGS = \
	-Wl,--wrap=clock_gettime,--wrap=clock_noise,--wrap=openat \
	-Wl,--wrap=unlinkat,--wrap=rmdir,--wrap=file_write \
	-Wl,--wrap=pidfd_watch,--wrap=pidfd_signal,--wrap=forked_call_cut_short \
	-Wl,--wrap=report_log,--wrap=report_event,--wrap=forked_call_start \
	-Wl,--wrap=forked_call_collect,--wrap=forked_call_abandon \
	-Wl,--wrap=inotify_init1,--wrap=close,--wrap=fsetxattr
simulator_sources = \
	testsuite/simulator/checks.c \
	testsuite/simulator/controller.c \
	testsuite/simulator/deadlines.c \
	testsuite/simulator/history.c \
	testsuite/simulator/host.c \
	testsuite/simulator/kernel.c \
	testsuite/simulator/slurmd.c \
	testsuite/simulator/slurmstepd.c \
	testsuite/simulator/world.c \
	testsuite/simulator/world.h \
	testsuite/unit/support/cred_file.c \
	testsuite/unit/support/scratch.c
testsuite_simulator_simulate_SOURCES = \
	testsuite/simulator/simulate.c $(simulator_sources)

check_PROGRAMS += testsuite/simulator/outage
TESTS += testsuite/simulator/outage
testsuite_simulator_outage_CPPFLAGS = $(testsuite_simulator_simulate_CPPFLAGS) \
	-DJOBS=256 -DRUNS_MAX=256 -DSTEPS_MAX=512 -DACTIONS_MAX=1024 \
	-DMESSAGES_MAX=1024
testsuite_simulator_outage_LDADD = $(testsuite_simulator_simulate_LDADD)
testsuite_simulator_outage_LDFLAGS = $(testsuite_simulator_simulate_LDFLAGS)
testsuite_simulator_outage_SOURCES = \
	testsuite/simulator/outage.c $(simulator_sources)

# For the benchmark.
EXTRA_PROGRAMS += testsuite/simulator/crowd
testsuite_simulator_crowd_CPPFLAGS = $(testsuite_simulator_simulate_CPPFLAGS) \
	-DJOBS=10000 -DRUNS_MAX=10000 -DSTEPS_MAX=10100
testsuite_simulator_crowd_LDADD = $(testsuite_simulator_simulate_LDADD)
testsuite_simulator_crowd_LDFLAGS = $(testsuite_simulator_simulate_LDFLAGS)
testsuite_simulator_crowd_SOURCES = \
	testsuite/simulator/crowd.c $(simulator_sources)

EXTRA_DIST += testsuite/simulator/plant-faults
