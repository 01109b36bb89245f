/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor runs in: its loop, its site, its log and its child calls. */
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "common/evidence/evidence.h"
#include "janitor/forked_call.h"
#include "janitor/janitor.h"
#include "unit/support/wrapper.h"
#include "world.h"
#include "janitor/slurm/ids.h"

/* More turns than this at one instant mean that the janitor spins. */
#define TURNS_MAX 100
/* What the evidence for one step takes, with NFS and thousands of mounts. */
#define EVIDENCE_LEAST_MS 80
#define EVIDENCE_MOST_MS 1500
/* The models catch up with a busy janitor in steps of this. */
#define BUSY_STEP_US 20000

/* A child of the janitor's. It goes on when the janitor is gone. */
struct child {
	struct forked_call *owner; /* NULL once it is abandoned */
	int (*work)(void *data); /* NULL once that is done */
	void *data; /* NULL for a slot that is free */
	size_t size;
	int64_t due_ms;
	int rc;
};

static struct {
	struct janitor *janitor;
	int64_t due_ms;
	bool is_attending;
	/* The janitor's work that the clock does not show yet. */
	int64_t busy_us;
	size_t inotifies; /* that this janitor has made */
	struct child calls[CALLS_MAX];
} host;

void host_start_janitor(void)
{
	struct node_config config = { .node = "node1",
				      .layout = { .hierarchy = HIERARCHY_V2,
						  .mount = "cgroup",
						  .slice = "/system.slice" },
				      .spool_dir = "spool",
				      .timeouts = world.history->timeouts,
				      .has_our_proctrack = true };

	settings_init(&config.settings);
	config.settings.value[SETTING_AUTO_RESUME] = 1;
	config.settings.value[SETTING_ESCAPE_ACTION] = ESCAPE_NONE;
	check_janitor_start();
	host.inotifies = 0;
	host.janitor = janitor_create(&config, NULL);
	host.due_ms = 0;
	if (!host.janitor)
		abort();
}

void host_stop_janitor(void)
{
	janitor_destroy(host.janitor);
	host.janitor = NULL;
}

static void free_call(struct child *call)
{
	free(call->data);
	*call = (struct child){ 0 };
}

void host_reset(void)
{
	for (size_t i = 0; i < CALLS_MAX; i++)
		free_call(&host.calls[i]);
}

static int64_t draw_latency_ms(void)
{
	return pick(1, world.now_ms < world.until.messages_late_ms ? 5000 : 20);
}

/* It moves the clock on to the answer, and host_act() moves it back. */
int host_reach_controller(bool *is_heard)
{
	bool is_lost =
		world.now_ms < world.until.messages_lost_ms && pick(0, 1);
	bool is_away = world.now_ms < world.until.controller_away_ms;

	*is_heard = !is_away && (!is_lost || pick(0, 1));
	world.now_ms += is_lost || is_away ? 10 * SECOND_MS : draw_latency_ms();
	return is_lost || is_away ? -ETIMEDOUT : 0;
}

void host_act(void)
{
	const int64_t now_ms = world.now_ms;

	for (struct child *call = host.calls; call < host.calls + CALLS_MAX;
	     call++) {
		if (call->data && call->work && is_due(call->due_ms)) {
			call->rc = call->work(call->data);
			call->work = NULL;
			call->due_ms = world.now_ms;
			world.now_ms = now_ms;
		}
		if (!call->data || !is_due(call->due_ms))
			continue;
		if (call->owner)
			host.due_ms = 0;
		else
			free_call(call);
	}
}

static bool has_work(void)
{
	struct pollfd events = { .fd = janitor_fd(host.janitor),
				 .events = POLLIN };

	return host.due_ms <= world.now_ms || poll(&events, 1, 0) > 0;
}

void host_attend(void)
{
	int turns = 0;

	if (!host.janitor || !is_due(world.until.janitor_stalled_ms))
		return;
	for (int64_t since_ms = world.now_ms; has_work(); turns++) {
		if (world.now_ms > since_ms) {
			is_due(world.now_ms + 1);
			return;
		}
		if (turns == TURNS_MAX) {
			violate("the janitor spins");
			return;
		}
		host.is_attending = true;
		host.due_ms = janitor_run_due(host.janitor);
		host.is_attending = false;
	}
	is_due(host.due_ms);
}

static void pass_time(int64_t span_ms)
{
	host.is_attending = false;
	world_run(world.now_ms + span_ms, false);
	world.next_ms = world.now_ms + 1;
	host.is_attending = true;
}

/* With a broken spool there is no lock, and nothing keeps a launch away. */
void host_maybe_preempt(void)
{
	if (!host.is_attending)
		return;
	host.busy_us += world.history->open_cost_us;
	if (host.busy_us >= BUSY_STEP_US) {
		host.busy_us = 0;
		pass_time(BUSY_STEP_US / 1000);
	}
	if (!world.history->preempts ||
	    world.now_ms < world.until.spool_broken_ms || pick(0, 200))
		return;
	trace("the janitor is preempted");
	pass_time(pick(1, 3000));
}

/* To close one takes longer than a whole history, so they are used again. */
WRAPPER(int, inotify_init1, (int flags))
{
	static int kept[2];
	int *fd = &kept[host.inotifies++ % COUNT_OF(kept)];
	char events[4096];

	if (!*fd)
		*fd = __real_inotify_init1(flags);
	while (read(*fd, events, sizeof(events)) > 0)
		continue;
	return dup(*fd);
}

WRAPPER(int, forked_call_start,
	(struct forked_call * call, const struct context *context,
	 int (*work)(void *data), const void *data, size_t size))
{
	struct child *child = host.calls;

	(void)context;
	while (child->data)
		if (++child == host.calls + CALLS_MAX)
			return -EAGAIN;
	*child = (struct child){ .owner = call,
				 .work = work,
				 .data = malloc(size),
				 .size = size,
				 .due_ms = world.now_ms +
					   (work == evidence_read ?
						    pick(EVIDENCE_LEAST_MS,
							 EVIDENCE_MOST_MS) :
						    draw_latency_ms()) };
	if (!child->data)
		abort();
	memcpy(child->data, data, size);
	*call = (struct forked_call){ NULL, child, world.now_ms, NEVER_MS };
	is_due(child->due_ms);
	return 0;
}

WRAPPER(int, forked_call_collect,
	(struct forked_call * call, const struct context *context, void *data))
{
	struct child *child = call->child;
	int rc = child->rc;

	(void)context;
	if (child->work || child->due_ms > world.now_ms)
		return -EINPROGRESS;
	memcpy(data, child->data, child->size);
	free_call(child);
	call->child = NULL;
	return rc;
}

WRAPPER(void, forked_call_cut_short,
	(struct forked_call * call, const struct context *context, void *data))
{
	(void)context;
	memcpy(data, call->child->data, call->child->size);
	free_call(call->child);
	call->child = NULL;
}

WRAPPER(void, forked_call_abandon,
	(struct forked_call * call, const struct context *context))
{
	(void)context;
	if (call->child)
		call->child->owner = NULL;
	call->child = NULL;
}

void __wrap_report_log(struct reporter *reporter, enum report_level level,
		       const char *format, ...) PRINTF_LIKE(3, 4);
WRAPPER(void, report_log,
	(struct reporter * reporter, enum report_level level,
	 const char *format, ...))
{
	struct text line = { 0 };
	va_list args;

	(void)reporter;
	va_start(args, format);
	text_vadd(&line, format, args);
	va_end(args);
	trace("%scgroup2x: %s", level == REPORT_DEBUG ? "debug: " : "",
	      line.str);
}

WRAPPER(void, report_event,
	(struct reporter * reporter, enum report_level level,
	 struct json_object *event, const char *message))
{
	__wrap_report_log(reporter, level, "%s", message);
	if (world.is_traced)
		trace("  on record: %s", json_object_to_json_string(event));
	json_object_put(event);
}

WRAPPER(int, fsetxattr,
	(int fd, const char *name, const void *value, size_t size, int flags))
{
	int rc = __real_fsetxattr(fd, name, value, size, flags);

	if (rc == 0 && host.is_attending)
		trace("the janitor writes %s: %.*s", name, (int)size,
		      (const char *)value);
	return rc;
}

/* The rest stands in for janitor/slurm/ids.c. */

uint32_t step_number_of(const char *step)
{
	return (uint32_t)strtoul(step, NULL, 10);
}

bool job_is_no_allocate(uint32_t job_id)
{
	return job_id >= FIRST_JOB_ID + JOBS;
}
