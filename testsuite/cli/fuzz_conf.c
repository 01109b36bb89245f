/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A line of slurm.conf or of cgroup2x.conf. */
#include <string.h>

#include "cli/node/node.h"
#include "cli/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *line = must(strndup((const char *)data, size));
	scoped_free struct conf *conf = must(calloc(1, sizeof(*conf)));
	char *values[SETTING_COUNT] = { 0 };

	install_release_number(line);
	conf_strip_line(line);
	conf_take_line(conf, line);
	if (conf_split_settings(line, values) > line + strlen(line))
		abort();
	for (size_t i = 0; i < SETTING_COUNT; i++)
		free(values[i]);
	return 0;
}
