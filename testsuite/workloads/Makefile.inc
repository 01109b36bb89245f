# Programs for the guest. "make workloads" builds them; nothing installs them.
workloads = \
	testsuite/workloads/hog \
	testsuite/workloads/churn \
	testsuite/workloads/slippery \
	testsuite/workloads/spawn \
	testsuite/workloads/hangfs \
	testsuite/workloads/stopwatch

EXTRA_PROGRAMS += $(workloads)
CLEANFILES += $(workloads) testsuite/workloads/oldkernel.so
EXTRA_DIST += testsuite/workloads/oldkernel.c testsuite/workloads/workload.h

testsuite/workloads/oldkernel.so: testsuite/workloads/oldkernel.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(CC) $(DEFS) $(AM_CFLAGS) -O2 -shared -fPIC -o $@ $< -ldl

workloads: $(workloads) testsuite/workloads/oldkernel.so
.PHONY: workloads
