/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller says of nodes now. */
#include "cli/node/sinfo.h"

#include <string.h>

#include "cli/filter.h"
#include "cli/output.h"
#include "common/janitor_protocol.h"

/* An administrator's own reason may begin with the same words. */
static bool is_for_stuck_step(const char *reason)
{
	const char *rest = text_after(reason, DRAIN_PREFIX);

	if (!rest)
		rest = text_after(reason, HUNG_LAUNCH_PREFIX);
	return rest && (!*rest || text_starts(rest, ": step ") ||
			text_starts(rest, " (JobId="));
}

/* states is like "idle+drain+not_responding". */
static enum service service_of(char *states, const char *reason)
{
	bool is_drained = false;
	bool is_down = false;
	const char *state;

	while ((state = strsep(&states, "+"))) {
		is_drained |= !strcmp(state, "drain");
		is_down |= !strcmp(state, "down") || !strcmp(state, "fail");
	}
	if (is_drained && is_for_stuck_step(reason))
		return is_down ? SERVICE_OUT_STUCK_AND_DOWN : SERVICE_OUT_STUCK;
	return is_drained || is_down ? SERVICE_OUT_OTHER : SERVICE_IN;
}

struct json_object *sinfo_ask(const char *conf_path, const char *node)
{
	scoped_free char *output = NULL;
	struct json_object *answer;
	char *line;

	if (conf_path)
		setenv("SLURM_CONF", conf_path, 1);
	output = filter_output((const char *const[]){
		"timeout", "5", "sinfo", "--noheader", "--all", "--Node",
		"--Format=NodeList:|,StateComplete:|,Reason:",
		node ? "--nodes" : NULL, node, NULL });
	if (!output)
		return NULL;
	answer = must(json_object_new_object());
	for (char *rest = output; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, "|");
		char *states = strsep(&line, "|");

		if (line)
			field_set_number(answer, name,
					 service_of(states, line));
	}
	return answer;
}

enum service sinfo_service(struct json_object *answer, const char *node)
{
	return (enum service)field_number(answer, node);
}
