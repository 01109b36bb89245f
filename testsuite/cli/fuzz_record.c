/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Fuzz the reader of gathered records. The same input also serves as a job id,
 * a time and a node list from the command line.
 */
#include <string.h>
#include <sys/mman.h>

#include "cli/args/hostlist.h"
#include "cli/args/parse_time.h"
#include "cli/log/reader.h"
#include "cli/log/timeline.h"
#include "cli/util/must.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void visit(const struct record *record, void *timeline)
{
	if (strpbrk(record->user, "\n\033"))
		abort();
	json_object_put(record_scrubbed(record->json));
	timeline_add(timeline, record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *text = must(strndup((const char *)data, size));
	scoped_close int fd = memfd_create("records", MFD_CLOEXEC);
	scoped_free struct timeline *timeline =
		must(calloc(1, sizeof(*timeline)));
	struct reader reader = { .visit = visit, .data = timeline };
	int64_t time_ms = 0;

	if (!job_id_parse(text, &timeline->job))
		job_id_parse("1005", &timeline->job);
	if (pwrite(fd, data, size, 0) != (ssize_t)size ||
	    reader_read_fd(&reader, fd, "input") < 0)
		abort();
	timeline_finish(timeline);
	timeline_clear(timeline);
	if (hostlist_is_valid(text))
		hostlist_has(text, "rack01n7");
	if (parse_time(text, 0, &time_ms))
		utc_time_word(time_ms);
	return 0;
}
