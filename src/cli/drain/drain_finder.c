/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding drains in records.
 *
 * Each record that bears on drains is cut down to a mark. A mark is a JSON
 * object with the record's "kind", its time as "start_ms", its node, its step
 * and any evidence. Unless is_in_order is set, the marks are sorted by node and
 * time. They are then replayed, one node after another, to follow which steps
 * are stuck.
 *
 * A drain begins with a "drain" or "still_drained" record. It ends when the
 * last stuck step exits, when the janitor resumes the node, or when a later
 * drain suggests a reboot: see follows_reboot().
 *
 * One mark of each stuck step stands for that step during the replay. It gains
 * the flag "in_drain" once a reason has named the step, and "exited" once the
 * step has gone.
 */
#include "cli/drain/drain_finder.h"

#include <string.h>

#include "cli/drain/drain.h"
#include "cli/drain/thresholds.h"
#include "cli/util/must.h"
#include "common/evidence/cause.h"

/* Marks of one node and one moment are sorted into this order. */
enum mark_kind {
	MARK_STUCK,
	MARK_DRAIN,
	MARK_STILL_DRAINED,
	MARK_EXIT,
	MARK_RESUME,
	MARK_KINDS,
};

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

static void set_end(struct json_object *drain, int64_t time_ms, const char *by)
{
	field_set_number(drain, "end_ms", (uint64_t)time_ms);
	field_set_text(drain, "ended_by", by);
}

/* Hand the latest drain to the visitor, whether or not it has an end. */
static void close_drain(struct drain_finder *finder)
{
	struct node_drains *node = &finder->node;

	if (node->drain)
		finder->visit(node->drain, finder->data);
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
	if (!field_flag(step, "exited"))
		node->stuck++;
}

/* Copy a step's identity and evidence to a drain, or to another mark. */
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

/*
 * Take an "unkillable" record. Here and below, step is the node's entry for the
 * mark's step, or NULL if it has none.
 */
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
 * Whether a reason that names a new step begins a new drain, although the last
 * drain has no end on record. A reboot ends stuck steps without a record.
 *
 * That is presumed if the last drain's step has been forgotten. It is also
 * presumed if the reason passes to a later job's step that became stuck well
 * after the drain was last seen, though the earlier step has not exited. The
 * janitor names the oldest stuck step, so the earlier one must have vanished.
 */
static bool follows_reboot(const struct node_drains *node,
			   struct json_object *step)
{
	const int64_t seen_ms = (int64_t)field_number(node->drain, "seen_ms");

	if (!node->named)
		return true;
	if (field_flag(node->named, "exited"))
		return false;
	return field_number(step, "job") > field_number(node->named, "job") &&
	       time_of(step) > seen_ms + DRAIN_REBOOT_MS;
}

/*
 * Add a step that a reason names, but for which no "unkillable" record has been
 * seen. Slurm's timer can drain the node for a step that has just exited. Soon
 * after an exit, the step is therefore taken to have gone already.
 */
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
 * Take a "drain" or "still_drained" record. The janitor writes its reason again
 * when Slurm overwrites it, and when another step takes the place of the one
 * that it names. If the node already has a drain, a record therefore begins a
 * new one only if its step has not been named before, and that drain has ended
 * or follows_reboot() says that it has.
 */
static void take_drain(struct drain_finder *finder, struct json_object *mark,
		       struct json_object *step)
{
	struct node_drains *node = &finder->node;
	const int64_t time_ms = time_of(mark);
	scoped_json struct json_object *named =
		json_object_get(step ? step : add_unknown_step(node, mark));

	if (node->drain && !field_flag(named, "in_drain")) {
		if (drain_is_open(node->drain) && follows_reboot(node, named)) {
			set_end(node->drain, time_ms, "later_drain");
			if (node->named) {
				forget_steps(node);
				add_step(node, named);
			}
		}
		if (!drain_is_open(node->drain))
			close_drain(finder);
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

/*
 * Take a "slow_exit" record. The exit of the last stuck step ends the drain,
 * unless the drain's own step has been forgotten.
 */
static void take_exit(struct node_drains *node, struct json_object *mark,
		      struct json_object *step)
{
	if (!field_flag(step, "exited"))
		node->stuck--;
	field_set_flag(step, "exited", true);
	if (node->named && !node->stuck && drain_is_open(node->drain))
		set_end(node->drain, time_of(mark), "exit");
}

static void take_mark(struct drain_finder *finder, struct json_object *mark)
{
	struct node_drains *node = &finder->node;
	const uint64_t kind = field_number(mark, "kind");
	struct json_object *step =
		json_object_object_get(node->steps, step_name(mark).str);

	if (kind == MARK_EXIT && !step) {
		json_object_put(node->last_exit);
		node->last_exit = json_object_get(mark);
		return;
	}
	/*
	 * A stuck step that drains the node has a record every hour, while
	 * slurmd and the controller are up. After a longer silence, forget the
	 * steps, unless this mark shows that one of them lasted until now.
	 */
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
		take_drain(finder, mark, step);
	} else if (node->drain) {
		set_end(node->drain, time_of(mark), "resume");
		close_drain(finder);
		forget_steps(node);
	}
}

/* Visit the node's last drain, and forget the node. */
static void finish_node(struct drain_finder *finder)
{
	struct node_drains *node = &finder->node;

	close_drain(finder);
	forget_steps(node);
	json_object_put(node->last);
	json_object_put(node->last_exit);
	*node = (struct node_drains){ 0 };
}

/* Replay a mark, and take it over. It may be the first of another node. */
static void take_in_order(struct drain_finder *finder, struct json_object *mark)
{
	struct node_drains *node = &finder->node;

	if (strcmp(field_text(mark, "node"), field_text(node->last, "node")) !=
	    0)
		finish_node(finder);
	take_mark(finder, mark);
	json_object_put(node->last);
	node->last = mark;
}

static void copy_text(struct json_object *to, struct json_object *from,
		      const char *key)
{
	char value[RECORD_NAME_SIZE * 2];

	record_text(from, key, value, sizeof(value));
	/*
	 * Cut "bindfs (pid 42)" to "bindfs". A FUSE daemon has another pid on
	 * each node, and its drains should still make one incident.
	 */
	if (strstr(value, " (pid "))
		*strstr(value, " (pid ") = '\0';
	field_set_text(to, key, value);
}

/*
 * Whether to blame a mount that does not answer, though no thread is known to
 * wait on it. Its type must fit the cause. If the cause is "unknown", any type
 * will do, unless the group of stuck threads names a module.
 */
static bool may_blame_mount(struct json_object *mount, const char *cause,
			    struct json_object *group)
{
	if (!strcmp(cause, "unknown"))
		return !*field_text(group, "module");
	return cause_of_fs_type(field_text(mount, "fs_type")) ==
	       cause_named(cause);
}

/*
 * Copy the cause, the module and the mount to blame. That is the mount that the
 * first group of threads waits on, if the record says so. Otherwise it may be
 * the first mount that does not answer.
 */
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
	} else if (may_blame_mount(silent, cause, group)) {
		mount = silent;
	}
	copy_text(mark, mount, "fs_type");
	copy_text(mark, mount, "server");
}

void drain_finder_add(const struct record *record, void *data)
{
	static const char *const kinds[MARK_KINDS] = { "unkillable", "drain",
						       "still_drained",
						       "slow_exit", "resume" };
	struct drain_finder *finder = data;
	enum mark_kind kind = 0;
	struct json_object *mark;
	struct text key = { 0 };

	while (kind < MARK_KINDS && !record_is(record, kinds[kind]))
		kind++;
	if (kind == MARK_KINDS)
		return;
	/* A "foreign" drain only put back somebody else's reason. */
	if (record_flag(record->json, "foreign"))
		return;
	/*
	 * A step that went before its timeout, and before any evidence was
	 * taken, has caused no drain.
	 */
	if (kind == MARK_EXIT && !record->overdue &&
	    !*field_text(record->json, "cause"))
		return;
	mark = must(json_object_new_object());
	/*
	 * "kind" must be the first field. Marks with equal keys sort by their
	 * JSON text, which puts them into the order of enum mark_kind.
	 */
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
	if (finder->is_in_order)
		take_in_order(finder, mark);
	else
		sorter_add(&finder->marks, key.str, mark);
}

void drain_finder_finish(struct drain_finder *finder)
{
	struct json_object *mark;

	while ((mark = sorter_next(&finder->marks)))
		take_in_order(finder, mark);
	finish_node(finder);
}
