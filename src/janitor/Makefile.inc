# What runs in slurmd. Only slurmd.c needs a Slurm header.
noinst_LTLIBRARIES += libjanitor.la libslurmd.la
libslurmd_la_CPPFLAGS = $(slurm_cppflags)
libslurmd_la_SOURCES = \
	src/janitor/slurmd.c \
	src/janitor/slurmd.h
libjanitor_la_SOURCES = \
	src/janitor/context.h \
	src/janitor/event_program.c \
	src/janitor/event_program.h \
	src/janitor/event_run.c \
	src/janitor/event_run.h \
	src/janitor/forked_call.c \
	src/janitor/forked_call.h \
	src/janitor/janitor.c \
	src/janitor/janitor.h \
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
	src/janitor/state_file.c \
	src/janitor/state_file.h \
	src/janitor/steps/cleanup.c \
	src/janitor/steps/cleanup.h \
	src/janitor/steps/cred_state.c \
	src/janitor/steps/cred_state.h \
	src/janitor/steps/job_end.c \
	src/janitor/steps/job_end.h \
	src/janitor/steps/job_query.c \
	src/janitor/steps/job_query.h \
	src/janitor/steps/job_watch.c \
	src/janitor/steps/job_watch.h \
	src/janitor/steps/review.c \
	src/janitor/steps/review.h \
	src/janitor/steps/stuck_report.c \
	src/janitor/steps/stuck_report.h \
	src/janitor/steps/tracked_step.c \
	src/janitor/steps/tracked_step.h \
	src/janitor/steps/tree_watch.c \
	src/janitor/steps/tree_watch.h \
	src/janitor/steps/unkillable_program.c \
	src/janitor/steps/unkillable_program.h \
	src/janitor/wakeup.c \
	src/janitor/wakeup.h
