/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of findings, and the order of the checks. */
#include "cli/checks/checks.h"

#include <assert.h>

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

void check_node(const struct node *node, struct findings *findings)
{
	if (node->has_conf)
		findings_add(findings, "slurm_conf", SEVERITY_OK, "%s",
			     node->conf_path.str);
	else
		text_add(findings_add(findings, "slurm_conf", SEVERITY_ERROR,
				      "%s", node->problem.str),
			 "Make the file readable, or name slurm.conf with "
			 "--config");
	if (node->has_install)
		check_install(node, findings);
	if (node->has_conf) {
		check_switch(node, findings);
		check_slurm_conf(node, findings);
	}
	if (node->has_settings)
		check_events(node, findings);
	check_logins(findings);
	check_kernel(node, findings);
}
