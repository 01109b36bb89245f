/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each drain once, with its cause and its end, from records in any order. */
#include "cli/log/drain_finder.h"

#include <string.h>

#include "cli/output.h"
#include "common/thresholds.h"
#include "common/evidence/cause.h"

/* In the order in which those of one moment are taken. */
enum mark_kind {
	MARK_STUCK,
	MARK_DRAIN,
	MARK_STILL_DRAINED,
	MARK_EXIT,
	MARK_RESUME,
	MARK_KINDS,
};

/* What is known of one node, at one point of its records. */
struct node_history {
	struct json_object *drain; /* the latest, or NULL */
	struct json_object
		*steps; /* the mark of each that was stuck, by name */
	size_t stuck; /* those of them that have not exited */
	bool holds_drain; /* they are the steps of that drain */
	int64_t seen_ms;
	drain_visitor_t *visit;
	void *data;
};

static void copy_text(struct json_object *to, struct json_object *from,
		      const char *key)
{
	char value[RECORD_NAME_SIZE * 2];

	record_text(from, key, value, sizeof(value));
	/* A FUSE daemon has another pid on each node. */
	if (strstr(value, " (pid "))
		*strstr(value, " (pid ") = '\0';
	field_set_text(to, key, value);
}

static void copy_evidence(struct json_object *mark, struct json_object *record)
{
	struct json_object *group = field_item(record, "stuck", 0);
	struct json_object *silent = field_item(record, "silent_mounts", 0);
	const char *cause = field_text(record, "cause");
	struct json_object *mount = NULL;

	copy_text(mark, record, "cause");
	copy_text(mark, group, "module");
	if (*field_text(group, "server") || record_flag(group, "waiting_on")) {
		mount = group;
		field_set_flag(mark, "waiting_on", true);
	} else if (!strcmp(cause, "unknown") ?
			   !*field_text(group, "module") :
			   cause_of_fs_type(field_text(silent, "fs_type")) ==
				   cause_named(cause)) {
		mount = silent;
	}
	copy_text(mark, mount, "fs_type");
	copy_text(mark, mount, "server");
}

void drain_finder_add(struct drain_finder *finder, const struct record *record)
{
	static const char *const kinds[MARK_KINDS] = { "unkillable", "drain",
						       "still_drained",
						       "slow_exit", "resume" };
	enum mark_kind kind = 0;
	struct json_object *mark;
	struct text key = { 0 };

	while (kind < MARK_KINDS && !record_is(record, kinds[kind]))
		kind++;
	/* A step that went before any evidence was taken has caused no drain.
	 */
	if (kind == MARK_KINDS || record_flag(record->json, "foreign") ||
	    (kind == MARK_EXIT && !record->overdue &&
	     !*field_text(record->json, "cause")))
		return;
	mark = must(json_object_new_object());
	field_set_number(mark, "kind", kind);
	field_set_text(mark, "node", record->node);
	field_set_number(mark, "start_ms", (uint64_t)MAX(record->time_ms, 0));
	field_set_number(mark, "job", record->job_id);
	field_set_text(mark, "job_id", job_id_word(&record->id).str);
	field_set_text(mark, "step", record->step);
	copy_text(mark, record->json, "user");
	if (record_has_number(record->json, "uid"))
		field_set_number(mark, "uid",
				 record_number(record->json, "uid"));
	copy_evidence(mark, record->json);
	text_add(&key, "%s", record->node);
	sorter_key_add_time(&key, record->time_ms);
	sorter_add(&finder->marks, key.str, mark);
}

static struct text step_name(struct json_object *mark)
{
	struct text name = { 0 };

	text_add(&name, "%s.%s", field_text(mark, "job"),
		 field_text(mark, "step"));
	return name;
}

static int64_t time_of(struct json_object *mark)
{
	return (int64_t)field_number(mark, "start_ms");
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

static void close_drain(struct node_history *node)
{
	if (node->drain)
		node->visit(node->drain, node->data);
	json_object_put(node->drain);
	node->drain = NULL;
}

static void forget_steps(struct node_history *node)
{
	json_object_put(node->steps);
	node->steps = must(json_object_new_object());
	node->stuck = 0;
}

static struct json_object *find_step(const struct node_history *node,
				     struct json_object *mark)
{
	return json_object_object_get(node->steps, step_name(mark).str);
}

/* Returns the mark that has the step's evidence. */
static struct json_object *note_step(struct node_history *node,
				     struct json_object *mark)
{
	struct json_object *step = find_step(node, mark);

	/* A requeued job can be stuck again. */
	if (step && !(field_flag(step, "exited") &&
		      field_number(mark, "kind") == MARK_STUCK))
		return step;
	field_set(node->steps, step_name(mark).str, json_object_get(mark));
	node->stuck++;
	return mark;
}

static void open_drain(struct node_history *node, struct json_object *step,
		       int64_t time_ms)
{
	struct json_object_iter at;

	node->drain = must(json_object_new_object());
	json_object_object_foreachC (step, at)
		if (strcmp(at.key, "kind") != 0 &&
		    strcmp(at.key, "exited") != 0)
			field_set(node->drain, at.key, json_object_get(at.val));
	field_set_number(node->drain, "start_ms", (uint64_t)time_ms);
	if (!*field_text(step, "cause"))
		field_set_text(node->drain, "cause", cause_name(CAUSE_UNKNOWN));
}

/*
 * A reason is written again when Slurm overwrites it, or when another step
 * takes its place. Only a step that is no part of the last drain begins one.
 */
static void take_drain(struct node_history *node, struct json_object *mark)
{
	struct json_object *step = note_step(node, mark);
	const int64_t time_ms = time_of(mark);

	if (node->drain && !field_flag(step, "in_drain")) {
		if (!has_ended(node->drain) &&
		    time_ms > (int64_t)field_number(node->drain, "seen_ms") +
				      DRAIN_SILENCE_MS)
			set_end(node->drain, time_ms, "later_drain");
		if (has_ended(node->drain))
			close_drain(node);
	}
	if (!node->drain)
		open_drain(node, step, time_ms);
	json_object_object_del(node->drain, "in_drain");
	field_set_flag(step, "in_drain", true);
	field_set_number(node->drain, "seen_ms", (uint64_t)time_ms);
	if (!node->stuck)
		set_end(node->drain, time_ms, "exit");
}

static void take_exit(struct node_history *node, struct json_object *mark)
{
	struct json_object *step = note_step(node, mark);

	node->stuck -= !field_flag(step, "exited");
	field_set_flag(step, "exited", true);
	if (node->drain && !node->stuck && !has_ended(node->drain) &&
	    node->holds_drain)
		set_end(node->drain, time_of(mark), "exit");
}

/*
 * A stuck step is told of every hour while it drains the node. After a longer
 * silence the node may have been rebooted, so only a record that names one of
 * the old steps shows that they are still there.
 */
static void pass_silence(struct node_history *node, struct json_object *mark)
{
	struct json_object *step = find_step(node, mark);

	if (time_of(mark) > node->seen_ms + DRAIN_SILENCE_MS &&
	    (!step || field_number(mark, "kind") == MARK_STUCK)) {
		forget_steps(node);
		node->holds_drain = false;
	}
	node->seen_ms = time_of(mark);
}

static void take_mark(struct node_history *node, struct json_object *mark)
{
	const uint64_t kind = field_number(mark, "kind");

	/* A slow exit that is no part of a drain says nothing of an old one. */
	if (kind != MARK_EXIT || !node->stuck || find_step(node, mark))
		pass_silence(node, mark);
	if (kind == MARK_STUCK) {
		note_step(node, mark);
	} else if (kind == MARK_EXIT) {
		take_exit(node, mark);
	} else if (kind != MARK_RESUME) {
		take_drain(node, mark);
		node->holds_drain = true;
	} else if (node->drain) {
		set_end(node->drain, time_of(mark), "resume");
		close_drain(node);
		forget_steps(node);
	}
}

void drain_finder_finish(struct drain_finder *finder, drain_visitor_t *visit,
			 void *data)
{
	struct node_history node = { .visit = visit, .data = data };
	char name[RECORD_NAME_SIZE] = "";
	struct json_object *mark;

	forget_steps(&node);
	while ((mark = sorter_next(&finder->marks))) {
		if (strcmp(field_text(mark, "node"), name) != 0) {
			close_drain(&node);
			forget_steps(&node);
			text_copy(name, sizeof(name), field_text(mark, "node"));
		}
		take_mark(&node, mark);
		json_object_put(mark);
	}
	close_drain(&node);
	json_object_put(node.steps);
}
