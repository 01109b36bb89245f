# The unit tests: one program a module or theme, and no Slurm.
EXTRA_DIST += testsuite/unit/fixtures

if HAVE_CMOCKA
unit_tests = \
	testsuite/unit/test_backoff \
	testsuite/unit/test_blame \
	testsuite/unit/test_cause \
	testsuite/unit/test_drain \
	testsuite/unit/test_life \
	testsuite/unit/test_timeline \
	testsuite/unit/test_event \
	testsuite/unit/test_event_program \
	testsuite/unit/test_evidence \
	testsuite/unit/test_explain \
	testsuite/unit/test_faults \
	testsuite/unit/test_hold \
	testsuite/unit/test_janitor \
	testsuite/unit/test_job_end \
	testsuite/unit/test_kill \
	testsuite/unit/test_limits \
	testsuite/unit/test_monitor \
	testsuite/unit/test_mounts \
	testsuite/unit/test_parsers \
	testsuite/unit/test_report \
	testsuite/unit/test_headroom \
	testsuite/unit/test_settings \
	testsuite/unit/test_still_drained \
	testsuite/unit/test_loop \
	testsuite/unit/test_retries \
	testsuite/unit/test_waiter \
	testsuite/unit/test_storm \
	testsuite/unit/test_text \
	testsuite/unit/test_throttle \
	testsuite/unit/test_tree \
	testsuite/unit/test_layout \
	testsuite/unit/test_advice \
	testsuite/unit/test_leftovers \
	testsuite/unit/test_wait

check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)

check_LTLIBRARIES = testsuite/unit/libsupport.la
testsuite_unit_libsupport_la_LIBADD = libjanitor.la libwait.la libmonitor.la \
	libcommon.la
testsuite_unit_libsupport_la_SOURCES = \
	testsuite/unit/support/calls.c \
	testsuite/unit/support/calls.h \
	testsuite/unit/support/capture.c \
	testsuite/unit/support/capture.h \
	testsuite/unit/support/cred_file.c \
	testsuite/unit/support/cred_file.h \
	testsuite/unit/support/fake_slurmd.c \
	testsuite/unit/support/fake_slurmd.h \
	testsuite/unit/support/fake_step.c \
	testsuite/unit/support/fake_step.h \
	testsuite/unit/support/rig.c \
	testsuite/unit/support/rig.h \
	testsuite/unit/support/scratch.c \
	testsuite/unit/support/scratch.h \
	testsuite/unit/support/unit.h \
	testsuite/unit/support/wrapper.h

# What support/calls.c stands in for.
unit_ldflags = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
	-Wl,--wrap=strdup,--wrap=openat,--wrap=pread,--wrap=__pread_chk \
	-Wl,--wrap=write,--wrap=fstat,--wrap=faccessat,--wrap=unlinkat \
	-Wl,--wrap=fdopendir,--wrap=readdir,--wrap=flock,--wrap=eventfd \
	-Wl,--wrap=poll,--wrap=__poll_chk,--wrap=kill,--wrap=clock_gettime \
	-Wl,--wrap=pthread_create,--wrap=read,--wrap=lseek,--wrap=fchmod \
	-Wl,--wrap=waitid,--wrap=fgetxattr,--wrap=fsetxattr,--wrap=syscall \
	-Wl,--wrap=asprintf,--wrap=json_object_new_object \
	-Wl,--wrap=json_object_new_string,--wrap=json_object_new_int64 \
	-Wl,--wrap=json_object_object_add,--wrap=json_object_to_json_string_ext \
	-Wl,--wrap=json_object_to_json_string
unit_ldadd = testsuite/unit/libsupport.la $(CMOCKA_LIBS)

testsuite_unit_test_backoff_LDADD = $(unit_ldadd)
testsuite_unit_test_backoff_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_blame_LDADD = $(unit_ldadd)
testsuite_unit_test_blame_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_cause_LDADD = $(unit_ldadd)
testsuite_unit_test_cause_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_life_LDADD = $(unit_ldadd)
testsuite_unit_test_life_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_timeline_LDADD = $(unit_ldadd)
testsuite_unit_test_timeline_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_drain_LDADD = $(unit_ldadd)
testsuite_unit_test_drain_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_event_LDADD = $(unit_ldadd)
testsuite_unit_test_event_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_event_program_LDADD = $(unit_ldadd)
testsuite_unit_test_event_program_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_evidence_LDADD = $(unit_ldadd)
testsuite_unit_test_evidence_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_explain_LDADD = $(unit_ldadd)
testsuite_unit_test_explain_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_faults_LDADD = $(unit_ldadd)
testsuite_unit_test_faults_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_hold_LDADD = $(unit_ldadd)
testsuite_unit_test_hold_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_janitor_LDADD = $(unit_ldadd)
testsuite_unit_test_janitor_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_job_end_LDADD = $(unit_ldadd)
testsuite_unit_test_job_end_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_kill_LDADD = $(unit_ldadd)
testsuite_unit_test_kill_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_limits_LDADD = $(unit_ldadd)
testsuite_unit_test_limits_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_monitor_LDADD = $(unit_ldadd)
testsuite_unit_test_monitor_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_mounts_LDADD = $(unit_ldadd)
testsuite_unit_test_mounts_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_parsers_LDADD = $(unit_ldadd)
testsuite_unit_test_parsers_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_report_LDADD = $(unit_ldadd)
testsuite_unit_test_headroom_LDADD = $(unit_ldadd)
testsuite_unit_test_report_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_headroom_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_settings_LDADD = $(unit_ldadd)
testsuite_unit_test_settings_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_still_drained_LDADD = $(unit_ldadd)
testsuite_unit_test_still_drained_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_loop_LDADD = $(unit_ldadd)
testsuite_unit_test_loop_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_retries_LDADD = $(unit_ldadd)
testsuite_unit_test_retries_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_waiter_LDADD = $(unit_ldadd)
testsuite_unit_test_waiter_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_storm_LDADD = $(unit_ldadd)
testsuite_unit_test_storm_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_text_LDADD = $(unit_ldadd)
testsuite_unit_test_text_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_throttle_LDADD = $(unit_ldadd)
testsuite_unit_test_throttle_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_tree_LDADD = $(unit_ldadd)
testsuite_unit_test_tree_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_layout_LDADD = $(unit_ldadd)
testsuite_unit_test_layout_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_advice_LDADD = $(unit_ldadd)
testsuite_unit_test_advice_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_leftovers_LDADD = $(unit_ldadd)
testsuite_unit_test_leftovers_LDFLAGS = $(unit_ldflags)
testsuite_unit_test_wait_LDADD = $(unit_ldadd)
testsuite_unit_test_wait_LDFLAGS = $(unit_ldflags)

AM_TESTS_ENVIRONMENT = export FIXTURES='$(abs_srcdir)/testsuite/unit/fixtures';
endif

include testsuite/fuzz/Makefile.inc
include testsuite/simulator/Makefile.inc
