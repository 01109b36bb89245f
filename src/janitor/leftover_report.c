/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of what a job has left. */
#include "janitor/leftover_report.h"

static const char *lead_in(size_t count)
{
	return count == 1 ? "namely" : "such as";
}

/* Returns the action for the record. */
static const char *add_escapes(struct text *text, const struct escapes *escapes,
			       const struct settings *settings, bool killed)
{
	const uint32_t *value = settings->value;

	text_add(text, " %s outside its cgroups, %s pid %d (%s)",
		 count_word(escapes->count, "process", "processes").str,
		 lead_in(escapes->count), escapes->named[0].pid,
		 escapes->named[0].name);
	if (killed) {
		text_add(text, ", now killed;");
		return "killed";
	}
	if (value[SETTING_ESCAPE_ACTION] == ESCAPE_KILL &&
	    !value[SETTING_ENFORCE]) {
		text_add(text,
			 ", which would have been killed, but Enforce=no;");
		return "would_kill";
	}
	text_add(text, ";");
	return "reported";
}

void leftover_report(const struct context *context,
		     const struct event_source *job, uint64_t shmem_bytes,
		     struct strays *strays, bool killed)
{
	const struct dead_mounts *mounts = &strays->mounts;
	const char *action = "reported";
	struct json_object *event;
	struct text text = { 0 };

	if (strays->escapes.count || mounts->count)
		strays_enter(context->site.spool_dir, job, strays);
	if (!shmem_bytes && !strays->escapes.count && !mounts->count)
		return;
	event = event_create("leftover", job);
	text_add(&text, "job %s has left on %s:", event_job_word(job).str,
		 job->node);
	if (shmem_bytes) {
		text_add(&text, " %s of shared memory or tmpfs files;",
			 size_word(shmem_bytes).str);
		event_set_number(event, "shmem_bytes", shmem_bytes);
	}
	if (mounts->count)
		text_add(&text, " %s, %s \"%s\" (%s);",
			 count_word(mounts->count, "dead FUSE mount",
				    "dead FUSE mounts")
				 .str,
			 lead_in(mounts->count), mounts->named[0].point,
			 mounts->named[0].type);
	if (strays->escapes.count)
		action = add_escapes(&text, &strays->escapes,
				     &context->site.settings, killed);
	text.str[--text.length] = '\0';
	strays_to_json(strays, event);
	event_set_text(event, "action", action);
	report_event(context->reporter, REPORT_INFO, event, text.str);
}
