/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A line of the event log, and a time as the command line has it. */
#include <string.h>

#include "cli/log/record.h"
#include "cli/output.h"
#include "cli/parse_time.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *text = must(strndup((const char *)data, size));
	struct json_tokener *tokener = must(json_tokener_new());
	struct record record;
	int64_t time_ms = 0;

	if (record_parse(tokener, (const char *)data, size, &record)) {
		if (strpbrk(record.user, "\n\033"))
			abort();
		json_object_put(record_scrubbed(record.json));
		json_object_put(record.json);
	}
	json_tokener_free(tokener);
	if (parse_time(text, 0, &time_ms))
		utc_time_word(time_ms);
	return 0;
}
