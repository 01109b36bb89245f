# Programs for the guest. "make workloads" builds them; nothing installs them.
workloads = \
	testsuite/workloads/hog \
	testsuite/workloads/churn \
	testsuite/workloads/slippery \
	testsuite/workloads/spawn \
	testsuite/workloads/hangfs \
	testsuite/workloads/stalls \
	testsuite/workloads/stopwatch

workload_libraries = \
	testsuite/workloads/oldkernel.so \
	testsuite/workloads/spank_hooks.so

EXTRA_PROGRAMS += $(workloads)
CLEANFILES += $(workloads) $(workload_libraries)
EXTRA_DIST += $(workload_libraries:.so=.c) testsuite/workloads/workload.h

.c.so:
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(CC) $(DEFS) $(SLURM_CPPFLAGS) $(AM_CFLAGS) -O2 -shared -fPIC -o $@ $< -ldl

workloads: $(workloads) $(workload_libraries)
.PHONY: workloads
