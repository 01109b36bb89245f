/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of JSON objects. Each function accepts NULL, for want of memory.
 */
#ifndef CGROUP2X_UTIL_JSON_H
#define CGROUP2X_UTIL_JSON_H

#include <json.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/util/text.h"

#define scoped_json __attribute__((cleanup(release_json)))

static inline void release_json(struct json_object **object)
{
	json_object_put(*object);
}

/* Called, if it is set, where a field would be left out for want of memory. */
extern void (*json_on_no_memory)(void);

/* What is missing is 0 or "". */
bool field_flag(struct json_object *object, const char *key);
uint64_t field_number(struct json_object *object, const char *key);
const char *field_text(struct json_object *object, const char *key);

/* Of an array there; NULL past its end. */
struct json_object *field_item(struct json_object *object, const char *key,
			       size_t index);

/* Text must have been through text_clean(). "" leaves the field out. */
void field_set_text(struct json_object *object, const char *key,
		    const char *value);
void field_set_number(struct json_object *object, const char *key,
		      uint64_t value);
void field_set_flag(struct json_object *object, const char *key, bool value);

/* These take over value, also when they fail. */
void field_set(struct json_object *object, const char *key,
	       struct json_object *value);
void array_append(struct json_object *array, struct json_object *value);

/* To an array there, which is made if need be. */
void field_append(struct json_object *object, const char *key,
		  struct json_object *item);

/* Add the text of a field between two others, unless it has none. */
void field_add_to(struct text *text, struct json_object *object,
		  const char *key, const char *before, const char *after);

#endif
