/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading and setting the fields of json-c objects.
 *
 * Every function accepts a NULL object, which is what json-c gives when memory
 * is short. A read then finds nothing, and a write is dropped. So callers need
 * not check each allocation.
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

/*
 * If this is set, it is called when a field is dropped for lack of memory. The
 * command sets it, so as to fail rather than print incomplete JSON.
 */
extern void (*json_on_no_memory)(void);

/*
 * Read a field. One that is missing gives false, 0 or "". field_text() gives a
 * number as its digits.
 */
bool field_flag(struct json_object *object, const char *key);
uint64_t field_number(struct json_object *object, const char *key);
const char *field_text(struct json_object *object, const char *key);

/*
 * An item of the array under key. NULL past its end, or if there is no array.
 */
struct json_object *field_item(struct json_object *object, const char *key,
			       size_t index);

/*
 * Set a field. Text must have been through text_clean(), and "" sets nothing. A
 * number is capped at INT64_MAX.
 */
void field_set_text(struct json_object *object, const char *key,
		    const char *value);
void field_set_number(struct json_object *object, const char *key,
		      uint64_t value);
void field_set_flag(struct json_object *object, const char *key, bool value);

/*
 * These take ownership of value, and release it if they fail. A NULL value adds
 * nothing.
 */
void field_set(struct json_object *object, const char *key,
	       struct json_object *value);
void array_append(struct json_object *array, struct json_object *value);

/*
 * Append item to the array under key, which is made if it is missing. This
 * takes ownership of item.
 */
void field_append(struct json_object *object, const char *key,
		  struct json_object *item);

/*
 * Add before, the field's value and after to text. If the field is missing or
 * empty, add nothing.
 */
void field_add_to(struct text *text, struct json_object *object,
		  const char *key, const char *before, const char *after);

#endif
