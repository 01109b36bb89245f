/* SPDX-License-Identifier: GPL-2.0-or-later */
/* EventProgram: one run at a time, for as long as records are in its queue. */
#include "janitor/event_program/event_program.h"

#include <signal.h>

#include "common/report/event_queue.h"
#include "common/util/clock.h"
#include "janitor/event_program/run.h"
#include "janitor/event_program/thresholds.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

static void open_inotify(struct event_program *program,
			 const struct context *context)
{
	program->is_open = true;
	program->call.name = "cg2x-program";
	program->inotify_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (wakeup_always(context, program->inotify_fd, EPOLLIN,
			  &program->look_ms) < 0)
		release_fd(&program->inotify_fd);
}

void event_program_close(struct event_program *program,
			 const struct context *context)
{
	forked_call_abandon(&program->call, context);
	if (program->is_open)
		wakeup_clear(context, &program->inotify_fd);
	*program = (struct event_program){ 0 };
}

static void ignore_event(const struct inotify_event *event, void *data)
{
	(void)event;
	(void)data;
}

/*
 * The watch is added again at each look, because somebody may have removed the
 * folder, and its watch with it. Returns whether the folder is watched.
 */
static bool watch_queue(const struct event_program *program,
			const struct context *context)
{
	struct text path = { 0 };

	text_add(&path, "%s/" EVENT_QUEUE_DIR, context->config.spool_dir);
	return inotify_add_watch(program->inotify_fd, path.str,
				 IN_CREATE | IN_MOVED_TO) >= 0;
}

/*
 * No record could be taken from the queue, or the child that supervises a run
 * has failed to start or has died. Try again after a pause. A record that the
 * child had taken is not tried again.
 */
static void back_off(struct event_program *program,
		     const struct context *context, int rc)
{
	if (!program->failures)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot pass the records in %s/" EVENT_QUEUE_DIR
			   " to EventProgram (%s); will keep trying",
			   context->config.spool_dir, error_word(rc).str);
	program->look_ms =
		forked_call_retry_ms(&program->failures, RETRY_CAP_MS);
}

/* A run of the program has failed. Its record is not tried again. */
static void log_failure(struct event_program *program,
			const struct context *context, const char *failure)
{
	struct text line = { 0 };

	if (!ratelimit_take(&program->failure_lines, clock_now_ms())) {
		program->unlogged_failures++;
		return;
	}
	text_add(&line, "EventProgram %s %s",
		 config_event_program(&context->config), failure);
	if (program->unlogged_failures)
		text_add(&line, "; %s not logged",
			 count_word(program->unlogged_failures,
				    "earlier failure was",
				    "earlier failures were")
				 .str);
	program->unlogged_failures = 0;
	report_log(context->reporter, REPORT_ERROR, "%s", line.str);
}

static void collect_run(struct event_program *program,
			const struct context *context)
{
	struct event_run run;
	int rc = forked_call_collect(&program->call, context, &run);

	if (rc == -EINPROGRESS)
		return;
	if (rc < 0) {
		back_off(program, context, rc);
		return;
	}
	program->failures = 0;
	program->look_ms = 0;
	if (run.failure.length)
		log_failure(program, context, run.failure.str);
	if (!run.stuck_group)
		return;
	program->stuck_groups[program->stuck_count++] = run.stuck_group;
	if (program->stuck_count == STUCK_PROGRAMS_MAX)
		report_log(context->reporter, REPORT_ERROR,
			   "%d runs of EventProgram resist SIGKILL; records "
			   "wait until one has gone",
			   STUCK_PROGRAMS_MAX);
}

static void forget_gone_groups(struct event_program *program)
{
	size_t kept = 0;

	for (size_t i = 0; i < program->stuck_count; i++)
		if (killpg(program->stuck_groups[i], 0) == 0)
			program->stuck_groups[kept++] =
				program->stuck_groups[i];
	program->stuck_count = kept;
}

/* Start a run if a record waits, and plan the next look. */
static void look_at_queue(struct event_program *program,
			  const struct context *context)
{
	const struct event_run run = { .config = &context->config,
				       .limit_ms = EVENT_PROGRAM_LIMIT_MS };
	scoped_close int queue_fd = event_queue_open(context->config.spool_dir);
	bool is_watched = watch_queue(program, context);
	/* This is the number of records that wait, or a negative errno. */
	int rc = queue_fd < 0 ? queue_fd : event_queue_length(queue_fd);

	/* Only an empty queue that is watched needs no polling. */
	program->look_ms = is_watched && rc == 0 ?
				   NEVER_MS :
				   clock_now_ms() + JANITOR_POLL_MS;
	forget_gone_groups(program);
	if (rc == 0)
		program->failures = 0;
	if (rc > 0 && program->stuck_count < STUCK_PROGRAMS_MAX)
		rc = forked_call_start(&program->call, context, event_run_next,
				       &run, sizeof(run));
	if (rc < 0)
		back_off(program, context, rc);
}

int64_t event_program_run_due(struct event_program *program,
			      const struct context *context)
{
	if (!config_event_program(&context->config))
		return NEVER_MS;
	if (!program->is_open)
		open_inotify(program, context);
	if (!program->look_ms)
		inotify_read_all(program->inotify_fd, ignore_event, NULL);
	if (program->call.child)
		collect_run(program, context);
	if (!program->call.child && clock_now_ms() >= program->look_ms)
		look_at_queue(program, context);
	return program->call.child ? NEVER_MS : program->look_ms;
}
