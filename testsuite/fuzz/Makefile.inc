# libFuzzer targets, for "make fuzzers" in a tree that is configured with
#   CC=clang CFLAGS='-g -O1 -fsanitize=address,undefined,fuzzer-no-link
#                    -fno-sanitize-recover=all'
# Run one as: fuzz_NAME NEW_CORPUS_DIR $srcdir/testsuite/fuzz/seeds/NAME
fuzzers = \
	testsuite/fuzz/fuzz_cred_state \
	testsuite/fuzz/fuzz_kernel \
	testsuite/fuzz/fuzz_settings \
	testsuite/fuzz/fuzz_state \
	testsuite/fuzz/fuzz_text

EXTRA_PROGRAMS += $(fuzzers)
CLEANFILES += $(fuzzers)
EXTRA_DIST += testsuite/fuzz/seeds

.PHONY: fuzzers
fuzzers: $(fuzzers)

fuzz_sources = testsuite/fuzz/fuzz.c testsuite/fuzz/fuzz.h
fuzz_ldflags = -fsanitize=fuzzer -Wl,--wrap=openat

testsuite_fuzz_fuzz_cred_state_SOURCES = \
	$(fuzz_sources) testsuite/fuzz/fuzz_cred_state.c
testsuite_fuzz_fuzz_cred_state_LDADD = libjanitor.la libcommon.la
testsuite_fuzz_fuzz_cred_state_LDFLAGS = $(fuzz_ldflags)

testsuite_fuzz_fuzz_kernel_SOURCES = \
	$(fuzz_sources) testsuite/fuzz/fuzz_kernel.c
testsuite_fuzz_fuzz_kernel_LDADD = libmonitor.la libcommon.la
testsuite_fuzz_fuzz_kernel_LDFLAGS = $(fuzz_ldflags)

testsuite_fuzz_fuzz_settings_SOURCES = \
	$(fuzz_sources) testsuite/fuzz/fuzz_settings.c
testsuite_fuzz_fuzz_settings_LDADD = libmonitor.la libcommon.la
testsuite_fuzz_fuzz_settings_LDFLAGS = $(fuzz_ldflags)

testsuite_fuzz_fuzz_state_SOURCES = \
	$(fuzz_sources) testsuite/fuzz/fuzz_state.c
testsuite_fuzz_fuzz_state_LDADD = libjanitor.la libcommon.la
testsuite_fuzz_fuzz_state_LDFLAGS = $(fuzz_ldflags)

testsuite_fuzz_fuzz_text_SOURCES = \
	$(fuzz_sources) testsuite/fuzz/fuzz_text.c
testsuite_fuzz_fuzz_text_LDADD = libmonitor.la libcommon.la
testsuite_fuzz_fuzz_text_LDFLAGS = $(fuzz_ldflags)
