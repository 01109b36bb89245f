/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The three places where we say things. */
#include "common/util/reporter.h"

#include <inttypes.h>
#include <string.h>

#include "common/util/file.h"
#include "common/util/log_queue.h"

#define PREFIX "cgroup2x: "

enum queue_id {
	QUEUE_EVENTS,
	QUEUE_USER,
	QUEUE_LOG,
	QUEUE_COUNT
};

struct reporter {
	bool debug;
	struct log_queue *queues[QUEUE_COUNT]; /* QUEUE_EVENTS may be NULL */
};

/* Each queue has a copy, since its thread may outlive the reporter. */
struct destination {
	void (*log)(enum report_level level, const char *line);
	int user_fd;
	bool failing;
	char event_log[];
};

static void log_losses(const struct destination *to, uint64_t lost,
		       const char *what)
{
	struct text line = { 0 };

	if (!lost)
		return;
	text_add(&line, PREFIX "%" PRIu64 " %s lost to a full queue", lost,
		 what);
	to->log(REPORT_INFO, line.str);
}

static void deliver_event(void *context, int tag, const char *line,
			  uint64_t lost)
{
	struct destination *to = context;
	struct text complaint = { 0 };
	int rc = event_write(to->event_log, line);

	(void)tag;
	if (rc < 0 && !to->failing) {
		text_add(&complaint, PREFIX "cannot record events in %s: %s",
			 to->event_log, error_word(rc).str);
		to->log(REPORT_INFO, complaint.str);
	}
	to->failing = rc < 0;
	log_losses(to, lost, "event records");
}

static void deliver_to_user(void *context, int tag, const char *line,
			    uint64_t lost)
{
	const struct destination *to = context;
	struct text text = { 0 };

	(void)tag;
	/* The terminal of a --pty step may be in raw mode. */
	text_add(&text, PREFIX "%.*s%s", TEXT_SIZE - 16, line,
		 isatty(to->user_fd) ? "\r\n" : "\n");
	fd_write_all(to->user_fd, text.str, text.length);
	log_losses(to, lost, "messages to the user");
}

static void deliver_to_log(void *context, int tag, const char *line,
			   uint64_t lost)
{
	const struct destination *to = context;

	log_losses(to, lost, "log lines");
	to->log((enum report_level)tag, line);
}

static struct log_queue *open_queue(const struct report_config *config,
				    log_queue_deliver_t *deliver)
{
	size_t size = strlen(config->event_log) + 1;
	struct destination *to = calloc(1, sizeof(*to) + size);
	struct log_queue *queue;

	if (!to)
		return NULL;
	to->log = config->log;
	to->user_fd = config->user_fd;
	memcpy(to->event_log, config->event_log, size);
	queue = log_queue_create(deliver, free, to);
	if (!queue)
		free(to);
	return queue;
}

struct reporter *reporter_create(const struct report_config *config)
{
	struct reporter *reporter = calloc(1, sizeof(*reporter));

	if (!reporter)
		return NULL;
	reporter->debug = config->debug;
	if (*config->event_log)
		reporter->queues[QUEUE_EVENTS] =
			open_queue(config, deliver_event);
	reporter->queues[QUEUE_USER] = open_queue(config, deliver_to_user);
	reporter->queues[QUEUE_LOG] = open_queue(config, deliver_to_log);
	return reporter;
}

void reporter_destroy(struct reporter *reporter)
{
	for (int i = 0; reporter && i < QUEUE_COUNT; i++)
		log_queue_destroy(reporter->queues[i]);
	free(reporter);
}

static void post(struct reporter *reporter, enum queue_id id, int tag,
		 const char *line)
{
	if (reporter && reporter->queues[id] && line)
		log_queue_post(reporter->queues[id], tag, line);
}

void report_user(struct reporter *reporter, const char *line)
{
	post(reporter, QUEUE_USER, 0, line);
}

bool report_wants_debug(const struct reporter *reporter)
{
	return reporter && reporter->debug;
}

void report_log(struct reporter *reporter, enum report_level level,
		const char *format, ...)
{
	struct text line = { 0 };
	va_list args;

	if (level == REPORT_DEBUG && !report_wants_debug(reporter))
		return;
	text_add(&line, PREFIX);
	va_start(args, format);
	text_vadd(&line, format, args);
	va_end(args);
	post(reporter, QUEUE_LOG, (int)level, line.str);
}

void report_event(struct reporter *reporter, enum report_level level,
		  struct json_object *event, const char *message)
{
	event_set_text(event, "message", message);
	if (event)
		post(reporter, QUEUE_EVENTS, 0,
		     json_object_to_json_string_ext(
			     event, JSON_C_TO_STRING_PLAIN |
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(event);
	report_log(reporter, level, "%s", message);
}

void report_incident(struct reporter *reporter, struct json_object *event,
		     const char *message)
{
	report_user(reporter, message);
	report_event(reporter, REPORT_INFO, event, message);
}

void reporter_flush(struct reporter *reporter, int64_t until_ms)
{
	for (int i = 0; reporter && i < QUEUE_COUNT; i++)
		if (reporter->queues[i])
			log_queue_flush(reporter->queues[i], until_ms);
}
