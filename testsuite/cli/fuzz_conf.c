/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fuzz the parsers of a line of slurm.conf, and of Slurm's release. */
#include <string.h>

#include "cli/node/node.h"
#include "cli/util/must.h"
#include "common/settings/conf_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *line = must(strndup((const char *)data, size));
	scoped_free struct conf *conf = must(calloc(1, sizeof(*conf)));
	struct conf_pair pair;

	install_release_number(line);
	conf_take_line(line, conf, NULL);
	if (conf_next_pair(line, &pair) > line + strlen(line))
		abort();
	return 0;
}
