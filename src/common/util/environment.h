/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's environment, as an array that ends with NULL. */
#ifndef CGROUP2X_UTIL_ENVIRONMENT_H
#define CGROUP2X_UTIL_ENVIRONMENT_H

#include "common/util/base.h"

/* NULL if it is not set. Accepts a NULL environment. */
const char *environment_get(char *const *environment, const char *name);

/* 0 unless it is set to a whole number. */
uint64_t environment_number(char *const *environment, const char *name);

/* Copy a value without its blanks, or the carriage return of a Windows file. */
void environment_trim(char *to, size_t size, const char *from);

#endif
