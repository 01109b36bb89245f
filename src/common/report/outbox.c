/* SPDX-License-Identifier: GPL-2.0-or-later */
/* slurmstepd's reporter. */
#include "common/report/outbox.h"

#include <inttypes.h>

#include "common/report/event_log.h"
#include "common/report/line_queue.h"
#include "common/util/allocation_gate.h"
#include "common/util/file.h"

struct outbox {
	struct reporter reporter; /* first, so that a cast leads back here */
	struct line_queue *queues[TARGET_COUNT]; /* NULL for an unused target */
};

/*
 * What a queue's thread needs to deliver a line. Each queue has its own copy,
 * because the thread may outlive the outbox.
 */
struct destination {
	enum report_target target;
	int user_fd;
	struct record_target file;
};

static void deliver_to_user(int fd, const char *line)
{
	const bool is_terminal = isatty(fd);
	struct text text = { 0 };

	/*
	 * The terminal of a --pty step may show a prompt, so start a new line.
	 * It may also be in raw mode, where a line needs "\r" too.
	 */
	text_add(&text, "%s" REPORT_PREFIX "%.*s%s", is_terminal ? "\r\n" : "",
		 TEXT_SIZE - 16, line, is_terminal ? "\r\n" : "\n");
	fd_write_all(fd, text.str, text.length);
}

static void deliver(void *context, int level, const char *line, uint64_t lost)
{
	static const char *const contents[TARGET_COUNT] = {
		[TO_EVENT_LOG] = "event records",
		[TO_EVENT_PROGRAM] = "records for EventProgram",
		[TO_USER] = "messages to the user",
		[TO_LOG] = "log lines",
	};
	struct destination *to = context;
	struct text losses = { 0 };

	/* A write makes the kernel allocate memory under the job's limit. */
	allocation_gate_pass();
	if (to->target == TO_EVENT_LOG)
		record_to_log(&to->file, line);
	else if (to->target == TO_EVENT_PROGRAM)
		record_to_program(&to->file, line);
	else if (to->target == TO_USER)
		deliver_to_user(to->user_fd, line);
	else
		to->file.log((enum report_level)level, line);
	if (!lost)
		return;
	text_add(&losses, REPORT_PREFIX "%" PRIu64 " %s lost to a full queue",
		 lost, contents[to->target]);
	to->file.log(REPORT_INFO, losses.str);
}

static void post(struct reporter *reporter, enum report_target target,
		 enum report_level level, const char *line)
{
	struct line_queue *queue = ((struct outbox *)reporter)->queues[target];

	if (queue)
		line_queue_post(queue, (int)level, line);
}

static void open_queue(struct outbox *outbox,
		       const struct outbox_config *config,
		       enum report_target target, const char *path)
{
	struct destination *to = calloc(1, sizeof(*to));

	if (!to)
		return;
	to->target = target;
	to->user_fd = config->user_fd;
	to->file.log = config->log;
	text_copy(to->file.path, sizeof(to->file.path), path);
	outbox->queues[target] = line_queue_create(deliver, free, to);
	if (!outbox->queues[target])
		free(to);
}

struct reporter *outbox_create(const struct outbox_config *config)
{
	struct outbox *outbox = calloc(1, sizeof(*outbox));

	if (!outbox)
		return NULL;
	outbox->reporter = (struct reporter){ config->debug, post };
	if (*config->event_log)
		open_queue(outbox, config, TO_EVENT_LOG, config->event_log);
	if (config->spool_dir)
		open_queue(outbox, config, TO_EVENT_PROGRAM, config->spool_dir);
	open_queue(outbox, config, TO_USER, "");
	open_queue(outbox, config, TO_LOG, "");
	return &outbox->reporter;
}

void outbox_destroy(struct reporter *reporter)
{
	struct outbox *outbox = (struct outbox *)reporter;

	for (int i = 0; outbox && i < TARGET_COUNT; i++)
		line_queue_destroy(outbox->queues[i]);
	free(outbox);
}

void outbox_flush(struct reporter *reporter, int64_t until_ms)
{
	struct outbox *outbox = (struct outbox *)reporter;

	for (int i = 0; outbox && i < TARGET_COUNT; i++)
		if (outbox->queues[i])
			line_queue_flush(outbox->queues[i], until_ms);
}
