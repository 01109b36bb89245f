# The janitor. What needs no Slurm header is a library, for the tests.
libexec_PROGRAMS = cgroup2x-janitor
cgroup2x_janitor_CPPFLAGS = $(slurm_cppflags)
cgroup2x_janitor_LDADD = libjanitor.la libcommon.la -ldl
cgroup2x_janitor_SOURCES = \
	src/janitor/main.c \
	src/janitor/priority.c \
	src/janitor/priority.h \
	src/janitor/slurm/controller.c \
	src/janitor/slurm/controller.h \
	src/janitor/slurm/ids.c \
	src/janitor/slurm/ids.h

noinst_LTLIBRARIES += libjanitor.la
libjanitor_la_SOURCES = \
	src/janitor/context.h \
	src/janitor/drain/node_state.c \
	src/janitor/drain/node_state.h \
	src/janitor/drain/rule.c \
	src/janitor/drain/rule.h \
	src/janitor/drain/schedule.c \
	src/janitor/drain/schedule.h \
	src/janitor/drain/state_file.c \
	src/janitor/drain/state_file.h \
	src/janitor/drain/stuck_steps.c \
	src/janitor/drain/stuck_steps.h \
	src/janitor/drain/thresholds.h \
	src/janitor/event_program/event_program.c \
	src/janitor/event_program/event_program.h \
	src/janitor/event_program/run.c \
	src/janitor/event_program/run.h \
	src/janitor/event_program/thresholds.h \
	src/janitor/forked_call.c \
	src/janitor/forked_call.h \
	src/janitor/janitor.c \
	src/janitor/janitor.h \
	src/janitor/leftovers/dead_mounts.c \
	src/janitor/leftovers/dead_mounts.h \
	src/janitor/leftovers/escapes.c \
	src/janitor/leftovers/escapes.h \
	src/janitor/leftovers/report.c \
	src/janitor/leftovers/report.h \
	src/janitor/leftovers/search.c \
	src/janitor/leftovers/search.h \
	src/janitor/leftovers/thresholds.h \
	src/janitor/report.c \
	src/janitor/report.h \
	src/janitor/steps/cleanup.c \
	src/janitor/steps/cleanup.h \
	src/janitor/steps/cred_state.c \
	src/janitor/steps/cred_state.h \
	src/janitor/steps/evidence_calls.c \
	src/janitor/steps/evidence_calls.h \
	src/janitor/steps/job_end.c \
	src/janitor/steps/job_end.h \
	src/janitor/steps/job_query.c \
	src/janitor/steps/job_query.h \
	src/janitor/steps/job_watch.c \
	src/janitor/steps/job_watch.h \
	src/janitor/steps/life.c \
	src/janitor/steps/life.h \
	src/janitor/steps/stuck_report.c \
	src/janitor/steps/stuck_report.h \
	src/janitor/steps/survivors.c \
	src/janitor/steps/survivors.h \
	src/janitor/steps/thresholds.h \
	src/janitor/steps/timeline.c \
	src/janitor/steps/timeline.h \
	src/janitor/steps/tracked_step.c \
	src/janitor/steps/tracked_step.h \
	src/janitor/steps/tree_watch.c \
	src/janitor/steps/tree_watch.h \
	src/janitor/steps/turn.c \
	src/janitor/steps/turn.h \
	src/janitor/steps/unkillable_program.c \
	src/janitor/steps/unkillable_program.h \
	src/janitor/thresholds.h \
	src/janitor/wakeup.c \
	src/janitor/wakeup.h
