/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The places where we say things. */
#include "common/util/reporter.h"

#include <inttypes.h>
#include <string.h>

#include "common/util/child_call.h"
#include "common/util/event_queue.h"
#include "common/util/file.h"
#include "common/util/log_queue.h"

#define PREFIX "cgroup2x: "

enum queue_id {
	QUEUE_EVENTS,
	QUEUE_PROGRAM,
	QUEUE_USER,
	QUEUE_LOG,
	QUEUE_COUNT
};

struct reporter {
	bool debug;
	struct log_queue *queues[QUEUE_COUNT]; /* NULL if it is off */
};

/* Each queue has a copy, since its thread may outlive the reporter. */
struct destination {
	void (*log)(enum report_level level, const char *line);
	int user_fd;
	bool forks;
	bool failing;
	char path[];
};

struct record {
	const char *path;
	const char *line;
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

/*
 * A process can neither exit nor exec while the kernel holds a thread of it, so
 * slurmd leaves the write to a child, which may wait for as long as it takes.
 */
static int write_in_child(void *data)
{
	const struct record *record = data;

	child_call_outlive_parent("cg2x-record");
	alarm(0);
	return event_write(record->path, record->line);
}

static void deliver_event(void *context, int tag, const char *line,
			  uint64_t lost)
{
	struct destination *to = context;
	struct record record = { .path = to->path, .line = line };
	struct text complaint = { 0 };
	int rc = to->forks ? child_call_run(write_in_child, &record) :
			     event_write(to->path, line);

	(void)tag;
	if (rc < 0 && !to->failing) {
		text_add(&complaint, PREFIX "cannot record events in %s: %s",
			 to->path, error_word(rc).str);
		to->log(REPORT_INFO, complaint.str);
	}
	to->failing = rc < 0;
	log_losses(to, lost, "event records");
}

static void deliver_to_program(void *context, int tag, const char *line,
			       uint64_t lost)
{
	struct destination *to = context;
	scoped_close int queue_fd = event_queue_open(to->path);
	struct text complaint = { 0 };
	int rc = queue_fd < 0 ? queue_fd : event_queue_add(queue_fd, line);

	(void)tag;
	if (rc < 0 && !to->failing) {
		text_add(&complaint,
			 PREFIX "records for EventProgram are being lost: "
				"%s/" EVENT_QUEUE_DIR ": %s",
			 to->path,
			 rc == -ENOBUFS ? "the queue is full" :
					  error_word(rc).str);
		to->log(REPORT_INFO, complaint.str);
	}
	to->failing = rc < 0;
	log_losses(to, lost, "records for EventProgram");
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
				    const char *path,
				    log_queue_deliver_t *deliver)
{
	size_t size = strlen(path) + 1;
	struct destination *to = calloc(1, sizeof(*to) + size);
	struct log_queue *queue;

	if (!to)
		return NULL;
	to->log = config->log;
	to->user_fd = config->user_fd;
	to->forks = config->forks_to_record;
	memcpy(to->path, path, size);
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
			open_queue(config, config->event_log, deliver_event);
	if (config->spool_dir)
		reporter->queues[QUEUE_PROGRAM] = open_queue(
			config, config->spool_dir, deliver_to_program);
	reporter->queues[QUEUE_USER] = open_queue(config, "", deliver_to_user);
	reporter->queues[QUEUE_LOG] = open_queue(config, "", deliver_to_log);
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
	const int flags =
		JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *line;

	event_set_text(event, "message", message);
	line = event ? json_object_to_json_string_ext(event, flags) : NULL;
	post(reporter, QUEUE_EVENTS, 0, line);
	post(reporter, QUEUE_PROGRAM, 0, line);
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
