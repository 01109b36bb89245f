/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the libFuzzer targets share. */
#ifndef CGROUP2X_FUZZ_H
#define CGROUP2X_FUZZ_H

#include "common/util/base.h"

#define require(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_fail(const char *condition) __attribute__((noreturn));

/* The input up to its first zero, with no slack behind it. Free it. */
char *fuzz_string(const uint8_t *data, size_t size);

/* Make the input the content of this path, and every other file missing. */
void fuzz_serve(const char *path, const uint8_t *data, size_t size);

/*
 * Valid UTF-8 with no control character, line break or change of direction,
 * as the C library decodes it.
 */
bool fuzz_is_harmless(const char *text);

#endif
