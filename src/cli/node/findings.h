/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a check of the node comes to. */
#ifndef CGROUP2X_CLI_NODE_FINDINGS_H
#define CGROUP2X_CLI_NODE_FINDINGS_H

#include "common/util/text.h"

#define FINDINGS_MAX 32

enum severity {
	SEVERITY_OK,
	SEVERITY_NOTE, /* a feature is lost, or could not be looked at */
	SEVERITY_WARNING, /* jobs run, but less safely than they could */
	SEVERITY_ERROR, /* the plugins cannot run here */
	SEVERITY_COUNT,
};

struct finding {
	const char *check; /* a name that scripts can rely on */
	enum severity severity;
	struct text message;
	struct text fix; /* "" only if all is well */
};

/* Start from {0}. */
struct findings {
	size_t count;
	size_t totals[SEVERITY_COUNT];
	struct finding list[FINDINGS_MAX];
};

/* Returns the new finding's fix, to be filled in. */
struct text *findings_add(struct findings *findings, const char *check,
			  enum severity severity, const char *format, ...)
	PRINTF_LIKE(4, 5);

const char *severity_name(enum severity severity);

#endif
