/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growing list of process or thread ids. */
#include "common/util/pidlist.h"

#include <string.h>

#include "common/util/text.h"

void pidlist_clear(struct pidlist *list)
{
	free(list->pids);
	*list = (struct pidlist){ 0 };
}

int pidlist_add(struct pidlist *list, pid_t pid)
{
	if (list->count == list->capacity) {
		size_t capacity = list->capacity ? 2 * list->capacity : 64;
		pid_t *larger = reallocarray(list->pids, capacity, sizeof(pid));

		if (!larger)
			return -ENOMEM;
		list->pids = larger;
		list->capacity = capacity;
	}
	list->pids[list->count++] = pid;
	return 0;
}

int pidlist_parse(struct pidlist *list, const char *content)
{
	for (const char *word = content; word; word = strpbrk(word, " \n")) {
		pid_t pid = 0;

		word += strspn(word, " \n");
		if (text_pid(word, &pid) && pidlist_add(list, pid) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int compare(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

void pidlist_sort(struct pidlist *list, pid_t without)
{
	size_t kept = 0;

	if (!list->count)
		return;
	qsort(list->pids, list->count, sizeof(pid_t), compare);
	for (size_t i = 0; i < list->count; i++)
		if (list->pids[i] != without &&
		    (!kept || list->pids[i] != list->pids[kept - 1]))
			list->pids[kept++] = list->pids[i];
	list->count = kept;
}

void pidlist_subtract(struct pidlist *list, const struct pidlist *others)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (!pidlist_has(others, list->pids[i]))
			list->pids[kept++] = list->pids[i];
	list->count = kept;
}

bool pidlist_has(const struct pidlist *list, pid_t pid)
{
	return list->count &&
	       bsearch(&pid, list->pids, list->count, sizeof(pid), compare);
}
