/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of JSON objects. */
#include "common/util/json.h"

#include <sys/param.h>
#include <errno.h>

void (*json_on_no_memory)(void);

static void drop(struct json_object *value)
{
	if (json_on_no_memory && errno == ENOMEM)
		json_on_no_memory();
	json_object_put(value);
}

void field_set(struct json_object *object, const char *key,
	       struct json_object *value)
{
	if (!object || !value || json_object_object_add(object, key, value) < 0)
		drop(value);
}

void array_append(struct json_object *array, struct json_object *value)
{
	if (!array || !value || json_object_array_add(array, value) < 0)
		drop(value);
}

void field_set_text(struct json_object *object, const char *key,
		    const char *value)
{
	if (*value)
		field_set(object, key, json_object_new_string(value));
}

void field_set_number(struct json_object *object, const char *key,
		      uint64_t value)
{
	field_set(object, key,
		  json_object_new_int64((int64_t)MIN(value, INT64_MAX)));
}

void field_set_flag(struct json_object *object, const char *key, bool value)
{
	field_set(object, key, json_object_new_boolean(value));
}

uint64_t field_number(struct json_object *object, const char *key)
{
	int64_t value =
		json_object_get_int64(json_object_object_get(object, key));

	return (uint64_t)MAX(value, 0);
}

const char *field_text(struct json_object *object, const char *key)
{
	const char *value =
		json_object_get_string(json_object_object_get(object, key));

	return value ? value : "";
}

struct json_object *field_item(struct json_object *object, const char *key,
			       size_t index)
{
	struct json_object *array = json_object_object_get(object, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_get_idx(array, index) :
		       NULL;
}

void field_append(struct json_object *object, const char *key,
		  struct json_object *item)
{
	if (!json_object_object_get(object, key))
		field_set(object, key, json_object_new_array());
	array_append(json_object_object_get(object, key), item);
}

void field_add_to(struct text *text, struct json_object *object,
		  const char *key, const char *before, const char *after)
{
	if (*field_text(object, key))
		text_add(text, "%s%s%s", before, field_text(object, key),
			 after);
}

bool field_flag(struct json_object *object, const char *key)
{
	return json_object_get_boolean(json_object_object_get(object, key));
}
