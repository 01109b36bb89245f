/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reporting to the user, the slurmd log, the event log and EventProgram. */
#include "common/report/reporter.h"

#include "common/report/thresholds.h"

static void post(struct reporter *reporter, enum report_target target,
		 enum report_level level, const char *line)
{
	if (reporter && line)
		reporter->post(reporter, target, level, line);
}

void report_user(struct reporter *reporter, const char *line)
{
	post(reporter, TO_USER, REPORT_INFO, line);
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
	text_add(&line, REPORT_PREFIX);
	va_start(args, format);
	text_vadd(&line, format, args);
	va_end(args);
	post(reporter, TO_LOG, level, line.str);
}

void report_event(struct reporter *reporter, enum report_level level,
		  struct json_object *event, const char *message)
{
	const int flags =
		JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *line;

	field_set_text(event, "message", message);
	line = event ? json_object_to_json_string_ext(event, flags) : NULL;
	post(reporter, TO_EVENT_LOG, level, line);
	post(reporter, TO_EVENT_PROGRAM, level, line);
	json_object_put(event);
	report_log(reporter, level, "%s", message);
}

void report_incident(struct reporter *reporter, struct json_object *event,
		     const char *message)
{
	report_user(reporter, message);
	report_event(reporter, REPORT_INFO, event, message);
}

int64_t ratelimit_ready_ms(const struct ratelimit *limit)
{
	return limit->refilled_ms -
	       (RATELIMIT_BURST - 1) * RATELIMIT_INTERVAL_MS;
}

bool ratelimit_take(struct ratelimit *limit, int64_t now_ms)
{
	if (now_ms < ratelimit_ready_ms(limit))
		return false;
	limit->refilled_ms =
		MAX(limit->refilled_ms, now_ms) + RATELIMIT_INTERVAL_MS;
	return true;
}
