/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorting any number of JSON objects in little memory, with sort(1). */
#include "cli/drain/sorter.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "cli/print/output.h"
#include "cli/util/must.h"
#include "cli/util/outcome.h"

static _Noreturn void exit_for_sort(void)
{
	complain("sort has failed: it is missing, or out of memory, or out of "
		 "space in TMPDIR");
	exit(OUTCOME_TROUBLE);
}

static void start_sort(struct sorter *sorter)
{
	static const char *const argv[] = { "sort", "--unique",
					    "--buffer-size=8M", "--parallel=1",
					    NULL };
	int ends[2];

	if (setenv("LC_ALL", "C", 1) < 0 || pipe2(ends, O_CLOEXEC) < 0 ||
	    filter_start(&sorter->sort, argv, ends[0]) < 0)
		exit_for_sort();
	close(ends[0]);
	sorter->input = must(fdopen(ends[1], "w"));
	sorter->output = must(fdopen(sorter->sort.output_fd, "r"));
	sorter->sort.output_fd = -EBADF;
	sorter->tokener = must(json_tokener_new());
}

void sorter_add(struct sorter *sorter, const char *key,
		struct json_object *object)
{
	if (!sorter->output) {
		start_sort(sorter);
		/* If sort dies, get an error to report and not a signal. */
		signal(SIGPIPE, SIG_IGN);
	}
	if (fprintf(sorter->input, "%s\t%s\n", key, must_format(object, 0)) < 0)
		exit_for_sort();
	json_object_put(object);
}

struct json_object *sorter_next(struct sorter *sorter)
{
	scoped_free char *line = NULL;
	struct json_object *object;
	const char *text;
	size_t size = 0;

	if (!sorter->output)
		return NULL;
	if (sorter->input && fclose(sorter->input))
		exit_for_sort();
	sorter->input = NULL;
	if (getline(&line, &size, sorter->output) > 0) {
		text = strrchr(line, '\t');
		if (!text)
			exit_for_sort();
		object = must_parse(sorter->tokener, text, strlen(text));
		if (!object)
			exit_for_sort();
		return object;
	}
	if (!feof(sorter->output) || fclose(sorter->output) != 0)
		exit_for_sort();
	if (!filter_finish(&sorter->sort))
		exit_for_sort();
	json_tokener_free(sorter->tokener);
	*sorter = (struct sorter){ 0 };
	return NULL;
}

void sorter_key_add_time(struct text *key, int64_t time_ms)
{
	text_add(key, "\t%020" PRId64, MAX(time_ms, 0));
}
