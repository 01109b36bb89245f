/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's configuration parser, as a settings_splitter_t. */
#include "common/slurm/parser.h"

#include <dlfcn.h>
#include <string.h>

#include "config.h"

#include "src/common/parse_config.h"
#include "src/common/xmalloc.h"

#include "common/settings.h"

#define LOOK_UP(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

/* Slurm logs an error for a key that it is not told of. We say it better. */
static bool starts_with_key(const char *line)
{
	line += strspn(line, " \t");
	return setting_find(line, strcspn(line, " \t=")) < SETTING_COUNT;
}

const char *parser_split(const char *line, char **values)
{
	__auto_type create = LOOK_UP(s_p_hashtbl_create);
	__auto_type parse = LOOK_UP(s_p_parse_line);
	__auto_type get = LOOK_UP(s_p_get_string);
	__auto_type destroy = LOOK_UP(s_p_hashtbl_destroy);
	__auto_type release = LOOK_UP(slurm_xfree);
	s_p_options_t options[SETTING_COUNT + 1] = { 0 };
	char names[SETTING_COUNT][32];
	s_p_hashtbl_t *table;
	char *rest = NULL;
	bool copied = true;

	if (!create || !parse || !get || !destroy || !release)
		return NULL;
	if (!starts_with_key(line))
		return line;
	for (enum setting i = 0; i < SETTING_COUNT; i++) {
		text_copy(names[i], sizeof(names[i]), setting_name(i));
		options[i].key = names[i];
		options[i].type = S_P_STRING;
	}
	table = create(options);
	parse(table, line, &rest);
	for (enum setting i = 0; i < SETTING_COUNT; i++) {
		char *value = NULL;

		if (get(&value, names[i], table) &&
		    !(values[i] = strdup(value)))
			copied = false;
		release((void **)&value);
	}
	destroy(table);
	if (!copied)
		return NULL;
	return rest ? rest : line;
}
