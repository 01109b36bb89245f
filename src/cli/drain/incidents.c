/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Grouping drains into incidents. */
#include "cli/drain/incidents.h"

#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/drain/drain.h"
#include "cli/drain/thresholds.h"
#include "cli/util/must.h"

struct incident {
	/* The first of its drains, or NULL if no incident has begun. */
	struct json_object *first;
	struct json_object *nodes;
	struct json_object *open_nodes;
	uint64_t drains;
	/* The latest end of its drains. For an open drain, the start counts. */
	int64_t last_ms;
	/* A drain that starts by this time can join the incident. */
	int64_t reach_ms;
};

/*
 * What the drains of one incident share. The module counts only if there is no
 * server, since threads that wait for one server can do so in several modules.
 */
static struct text key_of(struct json_object *drain)
{
	struct text key = { 0 };

	text_add(&key, "%s\t%s", field_text(drain, "cause"),
		 field_text(drain, *field_text(drain, "server") ? "server" :
								  "module"));
	return key;
}

void incident_finder_add(struct incident_finder *finder,
			 struct json_object *drain)
{
	struct text key = key_of(drain);

	sorter_key_add_time(&key, (int64_t)field_number(drain, "start_ms"));
	sorter_add(&finder->drains, key.str, json_object_get(drain));
}

static void add_drain(struct incident *incident, struct json_object *drain)
{
	const int64_t start_ms = (int64_t)field_number(drain, "start_ms");
	const bool is_open = drain_is_open(drain);
	const int64_t last_ms = is_open ? start_ms : drain_last_ms(drain);
	const int64_t reach_ms = drain_last_ms(drain) +
				 (is_open ? DRAIN_SILENCE_MS : INCIDENT_GAP_MS);

	if (!incident->first)
		*incident = (struct incident){
			.first = json_object_get(drain),
			.nodes = must(json_object_new_object()),
			.open_nodes = must(json_object_new_object())
		};
	hostlist_add(incident->nodes, field_text(drain, "node"));
	if (is_open)
		hostlist_add(incident->open_nodes, field_text(drain, "node"));
	incident->drains++;
	incident->last_ms = MAX(incident->last_ms, last_ms);
	incident->reach_ms = MAX(incident->reach_ms, reach_ms);
}

/* Whether a drain shares the incident's cause, and starts within its reach. */
static bool belongs_to(const struct incident *incident,
		       struct json_object *drain)
{
	return !strcmp(key_of(drain).str, key_of(incident->first).str) &&
	       (int64_t)field_number(drain, "start_ms") <= incident->reach_ms;
}

/* Store a set of nodes as a list and as a count, and release the set. */
static void set_nodes(struct json_object *object, const char *list_key,
		      const char *count_key, struct json_object *nodes)
{
	scoped_free char *list = hostlist_format(nodes);

	field_set_text(object, list_key, list);
	field_set_number(object, count_key,
			 (uint64_t)json_object_object_length(nodes));
	json_object_put(nodes);
}

/* Return the incident as JSON, and make way for the next one. */
static struct json_object *conclude(struct incident *incident)
{
	static const char *const shared[] = { "start_ms",   "cause",
					      "fs_type",    "server",
					      "waiting_on", "module" };
	struct json_object *object = must(json_object_new_object());

	for (size_t i = 0; i < COUNT_OF(shared); i++)
		field_set(object, shared[i],
			  json_object_get(json_object_object_get(
				  incident->first, shared[i])));
	field_set_number(object, "end_ms", (uint64_t)incident->last_ms);
	field_set_number(object, "drains", incident->drains);
	set_nodes(object, "nodes", "node_count", incident->nodes);
	set_nodes(object, "open_nodes", "open_count", incident->open_nodes);
	json_object_put(incident->first);
	incident->first = NULL;
	return drain_add_dates(object);
}

void incident_finder_finish(struct incident_finder *finder,
			    void (*visit)(struct json_object *incident,
					  void *data),
			    void *data)
{
	struct incident incident = { 0 };
	struct json_object *drain;

	while ((drain = sorter_next(&finder->drains))) {
		if (incident.first && !belongs_to(&incident, drain))
			visit(conclude(&incident), data);
		add_drain(&incident, drain);
		json_object_put(drain);
	}
	if (incident.first)
		visit(conclude(&incident), data);
}
