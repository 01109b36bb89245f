/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a check of the node comes to. */
#include <assert.h>

#include "cli/node/checks.h"

struct text *findings_add(struct findings *findings, const char *check,
			  enum severity severity, const char *format, ...)
{
	struct finding *finding;
	va_list args;

	assert(findings->count < FINDINGS_MAX);
	finding = &findings->list[findings->count++];
	finding->check = check;
	finding->severity = severity;
	va_start(args, format);
	text_vadd(&finding->message, format, args);
	va_end(args);
	findings->totals[severity]++;
	return &finding->fix;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[SEVERITY_COUNT] = { "ok", "note",
							   "warning", "error" };

	return names[severity];
}
