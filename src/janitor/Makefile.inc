# What runs in slurmd. Only slurmd.c needs a Slurm header.
noinst_LTLIBRARIES += libjanitor.la libslurmd.la
libslurmd_la_CPPFLAGS = $(slurm_cppflags)
libslurmd_la_SOURCES = \
	src/janitor/slurmd.c \
	src/janitor/slurmd.h
libjanitor_la_SOURCES = \
	src/janitor/cleanup.c \
	src/janitor/cleanup.h \
	src/janitor/context.h \
	src/janitor/event_program.c \
	src/janitor/event_program.h \
	src/janitor/event_run.c \
	src/janitor/event_run.h \
	src/janitor/forked_call.c \
	src/janitor/forked_call.h \
	src/janitor/janitor.c \
	src/janitor/janitor.h \
	src/janitor/job_query.c \
	src/janitor/job_query.h \
	src/janitor/job_watch.c \
	src/janitor/job_watch.h \
	src/janitor/leftover_report.c \
	src/janitor/leftover_report.h \
	src/janitor/leftovers.c \
	src/janitor/leftovers.h \
	src/janitor/node_needs.c \
	src/janitor/node_needs.h \
	src/janitor/node_state.c \
	src/janitor/node_state.h \
	src/janitor/program.c \
	src/janitor/program.h \
	src/janitor/review.c \
	src/janitor/review.h \
	src/janitor/state_file.c \
	src/janitor/state_file.h \
	src/janitor/stuck_report.c \
	src/janitor/stuck_report.h \
	src/janitor/tracked_step.c \
	src/janitor/tracked_step.h \
	src/janitor/tree_watch.c \
	src/janitor/tree_watch.h \
	src/janitor/unkillable_program.c \
	src/janitor/unkillable_program.h \
	src/janitor/wakeup.c \
	src/janitor/wakeup.h
