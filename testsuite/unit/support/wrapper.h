/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Define what "ld --wrap=name" calls in the place of a function. */
#ifndef CGROUP2X_UNIT_WRAPPER_H
#define CGROUP2X_UNIT_WRAPPER_H

#define WRAPPER(type, name, parameters) \
	type __real_##name parameters;  \
	type __wrap_##name parameters;  \
	type __wrap_##name parameters

#endif
