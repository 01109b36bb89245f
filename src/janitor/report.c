/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's reporter. */
#include "janitor/report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

#include "common/report/event_log.h"
#include "common/slurm/thresholds.h"
#include "common/util/child.h"

static struct {
	struct reporter reporter;
	struct record_target event_log;
	struct record_target program;
	/*
	 * The child that writes to the event log. The first record starts it.
	 */
	struct child *writer;
	uint64_t lost_lines; /* how many dropped log lines are unreported */
} state;

/*
 * Send a line to slurmd. Returns false if it was not sent, as when the socket
 * is full.
 */
static bool send_line(enum report_level level, const char *line)
{
	struct text message = { 0 };

	text_add(&message, "%d%s", level, line);
	return send(STDOUT_FILENO, message.str, message.length,
		    MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

static void log_line(enum report_level level, const char *line)
{
	struct text losses = { 0 };

	text_add(&losses,
		 REPORT_PREFIX "%" PRIu64 " log lines lost to a full queue",
		 state.lost_lines);
	if (state.lost_lines) {
		if (send_line(REPORT_INFO, losses.str))
			state.lost_lines = 0;
	}
	if (!send_line(level, line))
		state.lost_lines++;
}

/*
 * This runs in the writer, where it does no harm if the event log hangs. It
 * ends when the janitor has gone and all the records that it sent are written.
 */
static int write_records(void *event_log)
{
	scoped_free char *line = malloc(JANITOR_BUFFER_BYTES);

	while (line && recv(child_own_fd(), line, JANITOR_BUFFER_BYTES, 0) > 0)
		record_to_log(event_log, line);
	return 0;
}

/* Pass a record to the writer. Start a writer if there is none that lives. */
static int send_record(const char *line)
{
	const int buffer_bytes = JANITOR_BUFFER_BYTES;
	int rc = 0;

	if (state.writer && child_wait(state.writer, 0)) {
		child_finish(state.writer, NULL);
		state.writer = NULL;
	}
	if (!state.writer)
		rc = child_start(&state.writer, "cg2x-record", write_records,
				 &state.event_log, sizeof(state.event_log));
	if (rc < 0)
		return rc;
	setsockopt(child_fd(state.writer), SOL_SOCKET, SO_SNDBUFFORCE,
		   &buffer_bytes, sizeof(buffer_bytes));
	if (send(child_fd(state.writer), line, strlen(line) + 1,
		 MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		return last_error();
	return 0;
}

static void post(struct reporter *reporter, enum report_target target,
		 enum report_level level, const char *line)
{
	int rc = 0;

	if (target == TO_LOG)
		log_line(level, line);
	else if (target == TO_EVENT_PROGRAM && *state.program.path)
		record_to_program(&state.program, line);
	else if (target == TO_EVENT_LOG && *state.event_log.path)
		rc = send_record(line);
	if (rc < 0)
		report_log(reporter, REPORT_INFO,
			   "cannot record events in %s: %s",
			   state.event_log.path, error_word(rc).str);
}

struct reporter *janitor_reporter(const struct node_config *config)
{
	state.reporter = (struct reporter){ config->logs_debug, post };
	state.event_log.log = state.program.log = log_line;
	text_copy(state.event_log.path, TEXT_SIZE, config->event_log);
	if (config_event_program(config))
		text_copy(state.program.path, TEXT_SIZE, config->spool_dir);
	return &state.reporter;
}
