/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Following one node's drains through its records, in time order. */
#include "cli/log/node_drains.h"

#include <string.h>

#include "cli/log/thresholds.h"
#include "cli/output.h"
#include "common/evidence/cause.h"

static int64_t time_of(struct json_object *mark)
{
	return (int64_t)field_number(mark, "start_ms");
}

static struct text step_name(struct json_object *mark)
{
	struct text name = { 0 };

	text_add(&name, "%s.%s", field_text(mark, "job"),
		 field_text(mark, "step"));
	return name;
}

static bool has_ended(struct json_object *drain)
{
	return *field_text(drain, "ended_by");
}

static void set_end(struct json_object *drain, int64_t time_ms, const char *by)
{
	field_set_number(drain, "end_ms", (uint64_t)time_ms);
	field_set_text(drain, "ended_by", by);
}

static void close_drain(struct node_drains *node, drain_visitor_t *visit,
			void *data)
{
	if (node->drain)
		visit(node->drain, data);
	json_object_put(node->drain);
	node->drain = NULL;
}

static void forget_steps(struct node_drains *node)
{
	json_object_put(node->steps);
	node->steps = NULL;
	node->named = NULL;
	node->stuck = 0;
}

static void add_step(struct node_drains *node, struct json_object *step)
{
	if (!node->steps)
		node->steps = must(json_object_new_object());
	if (node->named &&
	    !strcmp(step_name(node->named).str, step_name(step).str))
		node->named = NULL;
	field_set(node->steps, step_name(step).str, json_object_get(step));
	node->stuck += !field_flag(step, "exited");
}

static void copy_fields(struct json_object *drain, struct json_object *step)
{
	static const char *const keys[] = { "node",   "job",	   "job_id",
					    "step",   "user",	   "uid",
					    "cause",  "module",	   "fs_type",
					    "server", "waiting_on" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		field_set(
			drain, keys[i],
			json_object_get(json_object_object_get(step, keys[i])));
}

static void take_stuck(struct node_drains *node, struct json_object *mark,
		       struct json_object *step)
{
	/* A step that has exited can be stuck again, if its job is requeued. */
	if (!step || field_flag(step, "exited")) {
		if (!node->stuck)
			forget_steps(node);
		add_step(node, mark);
	} else if (!strcmp(step_name(node->drain).str, step_name(mark).str) &&
		   step == node->named) {
		/* The evidence has come after the drain. */
		copy_fields(node->drain, mark);
	}
}

/*
 * The reason names the oldest step that is stuck. If it goes to a later job's
 * with no exit in between, the node has been rebooted.
 */
static bool follows_reboot(const struct node_drains *node,
			   struct json_object *step)
{
	return !node->named ||
	       (!field_flag(node->named, "exited") &&
		field_number(step, "job") > field_number(node->named, "job") &&
		time_of(step) > (int64_t)field_number(node->drain, "seen_ms") +
					DRAIN_REBOOT_MS);
}

/* Slurm's timer can drain the node for a step that has just exited. */
static struct json_object *add_unknown_step(struct node_drains *node,
					    struct json_object *mark)
{
	if (node->last_exit &&
	    time_of(mark) <= time_of(node->last_exit) + DRAIN_REBOOT_MS) {
		field_set_flag(mark, "exited", true);
		if (!strcmp(step_name(node->last_exit).str,
			    step_name(mark).str))
			copy_fields(mark, node->last_exit);
	}
	add_step(node, mark);
	return mark;
}

/*
 * A reason is written again when Slurm overwrites it, or when another step
 * takes its place. Only a step that is no part of the last drain begins one.
 */
static void take_drain(struct node_drains *node, struct json_object *mark,
		       struct json_object *step, drain_visitor_t *visit,
		       void *data)
{
	const int64_t time_ms = time_of(mark);
	scoped_json struct json_object *named =
		json_object_get(step ? step : add_unknown_step(node, mark));

	if (node->drain && !field_flag(named, "in_drain")) {
		if (!has_ended(node->drain) && follows_reboot(node, named)) {
			set_end(node->drain, time_ms, "later_drain");
			if (node->named) {
				forget_steps(node);
				add_step(node, named);
			}
		}
		if (has_ended(node->drain))
			close_drain(node, visit, data);
	}
	if (!node->drain) {
		node->drain = must(json_object_new_object());
		field_set_number(node->drain, "start_ms", (uint64_t)time_ms);
		field_set_text(node->drain, "cause", cause_name(CAUSE_UNKNOWN));
		copy_fields(node->drain, named);
		if (field_number(mark, "kind") == MARK_STILL_DRAINED)
			field_set_flag(node->drain, "began_earlier", true);
	}
	node->named = named;
	field_set_flag(named, "in_drain", true);
	field_set_number(node->drain, "seen_ms", (uint64_t)time_ms);
	if (!node->stuck)
		set_end(node->drain, time_ms, "exit");
}

static void take_exit(struct node_drains *node, struct json_object *mark,
		      struct json_object *step)
{
	node->stuck -= !field_flag(step, "exited");
	field_set_flag(step, "exited", true);
	if (node->named && !node->stuck && !has_ended(node->drain))
		set_end(node->drain, time_of(mark), "exit");
}

static void take_mark(struct node_drains *node, struct json_object *mark,
		      drain_visitor_t *visit, void *data)
{
	const uint64_t kind = field_number(mark, "kind");
	struct json_object *step =
		json_object_object_get(node->steps, step_name(mark).str);

	if (kind == MARK_EXIT && !step) {
		json_object_put(node->last_exit);
		node->last_exit = json_object_get(mark);
		return;
	}
	/* A stuck step that drains the node is told of every hour. */
	if (time_of(mark) > node->seen_ms + DRAIN_SILENCE_MS &&
	    (!step || kind == MARK_STUCK)) {
		forget_steps(node);
		step = NULL;
	}
	node->seen_ms = time_of(mark);
	if (kind == MARK_STUCK) {
		take_stuck(node, mark, step);
	} else if (kind == MARK_EXIT) {
		take_exit(node, mark, step);
	} else if (kind != MARK_RESUME) {
		take_drain(node, mark, step, visit, data);
	} else if (node->drain) {
		set_end(node->drain, time_of(mark), "resume");
		close_drain(node, visit, data);
		forget_steps(node);
	}
}

void node_drains_take(struct node_drains *node, struct json_object *mark,
		      drain_visitor_t *visit, void *data)
{
	if (strcmp(field_text(mark, "node"), field_text(node->last, "node")) !=
	    0)
		node_drains_finish(node, visit, data);
	take_mark(node, mark, visit, data);
	json_object_put(node->last);
	node->last = mark;
}

void node_drains_finish(struct node_drains *node, drain_visitor_t *visit,
			void *data)
{
	close_drain(node, visit, data);
	forget_steps(node);
	json_object_put(node->last);
	json_object_put(node->last_exit);
	*node = (struct node_drains){ 0 };
}
