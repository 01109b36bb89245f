/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading a job's environment, which is an array of "NAME=value" strings that
 * ends with NULL.
 */
#ifndef CGROUP2X_UTIL_ENVIRONMENT_H
#define CGROUP2X_UTIL_ENVIRONMENT_H

#include "common/util/base.h"

/*
 * The value of a variable, or NULL if it is not set. environment may be NULL.
 */
const char *environment_get(char *const *environment, const char *name);

/* The value of a variable if it is a whole number, or else 0. */
uint64_t environment_number(char *const *environment, const char *name);

/*
 * Copy a value without the blanks around it. That also drops the carriage
 * return that a script from Windows leaves at its end.
 */
void environment_trim(char *to, size_t size, const char *from);

#endif
