/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parsing /proc/PID/mountinfo and mountstats. */
#include "common/proc/mountinfo.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "common/proc/proc.h"
#include "common/util/text.h"

/* The width of the minor number in the kernel's form of a device number. */
#define MINOR_BITS 20

/* How many fields of a mountinfo line come before the mount point. */
#define POINT_FIELD 4

/*
 * In an "xprt:" line of mountstats for TCP or RDMA, the idle time is the fifth
 * number.
 */
#define XPRT_IDLE_FIELD 5

/*
 * Copy one field, and undo the kernel's octal escapes, such as \040 for a
 * space. Returns the start of the next field, or NULL.
 */
static const char *take_field(const char *from, char *to, size_t size)
{
	size_t length = 0;

	while (from && *from && *from != ' ' && *from != '\n') {
		char byte = *from++;

		if (byte == '\\' && strspn(from, "01234567") >= 3) {
			const char digits[] = { from[0], from[1], from[2], 0 };

			byte = (char)strtoul(digits, NULL, 8);
			from += 3;
		}
		if (length + 1 < size)
			to[length++] = byte;
	}
	to[length] = '\0';
	return text_after(from, " ");
}

static void parse_options(const char *at, const char *end,
			  struct mount_entry *entry)
{
	*entry->address = '\0';
	entry->owner = 0;
	for (; at && at < end; at += strcspn(at, ",\n") + 1) {
		const char *address = text_after(at, "addr=");
		uint64_t uid = 0;

		if (address)
			text_clean(entry->address, sizeof(entry->address),
				   address, strcspn(address, ",\n"));
		if (text_number(text_after(at, "user_id="), 10, &uid))
			entry->owner = (uid_t)uid;
	}
}

static bool parse_line(const char *line, const char *end,
		       struct mount_entry *entry)
{
	uint64_t parent = 0;
	uint64_t major = 0;
	uint64_t minor = 0;
	const char *at = text_number(line, 10, &entry->id);

	at = text_number(text_after(at, " "), 10, &parent);
	at = text_number(text_after(at, " "), 10, &major);
	at = text_number(text_after(at, ":"), 10, &minor);
	at = take_field(text_after(at, " "), entry->root, sizeof(entry->root));
	at = take_field(at, entry->point, sizeof(entry->point));
	at = at ? memmem(at, (size_t)(end - at), " - ", 3) : NULL;
	if (!at)
		return false;
	at = take_field(at + 3, entry->type, sizeof(entry->type));
	at = take_field(at, entry->source, sizeof(entry->source));
	parse_options(at, end, entry);
	entry->device = makedev((unsigned int)major, (unsigned int)minor);
	return true;
}

bool mountinfo_next(const char **at, struct mount_entry *entry)
{
	while (*at && **at) {
		const char *line = *at;
		const char *end = strchrnul(line, '\n');

		*at = *end ? end + 1 : end;
		if (parse_line(line, end, entry))
			return true;
	}
	return false;
}

/*
 * A quick test that saves parsing most lines. It is true for every line that
 * mountinfo_find() could choose, and for a few others.
 */
static bool may_match(const char *line, uint64_t id, const char *path)
{
	uint64_t own_id = 0;
	size_t length;

	if (id)
		return text_number(line, 10, &own_id) && own_id == id;
	for (int i = 0; i < POINT_FIELD; i++) {
		line += strcspn(line, " \n");
		if (*line == ' ')
			line++;
	}
	length = strcspn(line, " \\\n");
	/* A length of 1 may be that of "/", which contains every path. */
	return length == 1 || !strncmp(line, path, length);
}

static bool contains_path(const struct mount_entry *entry, const char *path)
{
	return path_is_within(path, entry->point) || !strcmp(entry->point, "/");
}

/*
 * For a path, the longest mount point that contains it wins. Of several mounts
 * on one directory the last wins, since it hides the others.
 */
bool mountinfo_find(const char *content, uint64_t id, const char *path,
		    struct mount_entry *entry)
{
	const char *found = NULL;
	size_t longest = 0;

	for (const char *line = content; line;
	     line = text_after(strchr(line, '\n'), "\n")) {
		if (!may_match(line, id, path))
			continue;
		if (!parse_line(line, strchrnul(line, '\n'), entry))
			continue;
		if (!id && strlen(entry->point) < longest)
			continue;
		if (!id && !contains_path(entry, path))
			continue;
		longest = strlen(entry->point);
		found = line;
	}
	return mountinfo_next(&found, entry);
}

dev_t mountinfo_device(uint64_t number)
{
	return makedev((unsigned int)(number >> MINOR_BITS),
		       (unsigned int)(number & ((1U << MINOR_BITS) - 1)));
}

uint64_t mountinfo_device_number(dev_t device)
{
	return (uint64_t)major(device) << MINOR_BITS | minor(device);
}

static uint64_t parse_idle_s(const char *line)
{
	const char *at = text_after(line, "\txprt:\ttcp");
	uint64_t value = 0;

	if (!at)
		at = text_after(line, "\txprt:\trdma");
	for (int i = 0; i < XPRT_IDLE_FIELD; i++)
		at = text_number(text_after(at, " "), 10, &value);
	return at ? value : 0;
}

uint64_t mountinfo_nfs_idle_s(const char *stats, const char *source)
{
	char device[sizeof(((struct mount_entry *)NULL)->source)] = "";
	uint64_t idle_s = UINT64_MAX;

	for (const char *line = stats; line;
	     line = text_after(strchr(line, '\n'), "\n")) {
		if (text_starts(line, "device "))
			take_field(text_after(line, "device "), device,
				   sizeof(device));
		else if (text_starts(line, "\txprt:") &&
			 !strcmp(device, source))
			idle_s = MIN(idle_s, parse_idle_s(line));
	}
	return idle_s == UINT64_MAX ? 0 : idle_s;
}
