/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walking a tree of cgroups. */
#include "common/cgroup/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/util/file.h"

/*
 * An entry in the walk's stack. It is either a cgroup that the walk is inside
 * (entered), or one that it has yet to visit.
 */
struct pending {
	struct pending *below;
	bool entered;
	char name[];
};

bool tree_vanished(int rc)
{
	return rc == -ENOENT || rc == -ENODEV;
}

void tree_note_error(int *first, int rc)
{
	if (!tree_vanished(rc))
		keep_first_error(first, rc);
}

static void pop(struct pending **stack)
{
	struct pending *top = *stack;

	*stack = top->below;
	free(top);
}

static int push_children(int dir_fd, const char *skip, struct pending **stack)
{
	scoped_closedir DIR *dir = NULL;
	struct stat status;
	const char *name;

	/*
	 * A directory with two links has no subdirectory. That is true of most
	 * cgroups, and saves listing their dozens of files.
	 */
	if (fstat(dir_fd, &status) == 0 && status.st_nlink == 2)
		return 0;
	dir = dir_list(dir_fd);
	if (!dir)
		return last_error();
	while ((name = dir_next(dir))) {
		size_t size = strlen(name) + 1;
		struct pending *child;

		if (skip && !strcmp(name, skip))
			continue;
		child = malloc(sizeof(*child) + size);
		if (!child)
			return -ENOMEM;
		child->below = *stack;
		child->entered = false;
		memcpy(child->name, name, size);
		*stack = child;
	}
	return errno ? last_error() : 0;
}

static int enter(int dir_fd, const struct tree_visitor *visitor,
		 const char *skip, struct pending **stack)
{
	int rc = 0;

	if (visitor->enter)
		tree_note_error(&rc, visitor->enter(dir_fd, visitor->data));
	tree_note_error(&rc, push_children(dir_fd, skip, stack));
	return rc;
}

int tree_walk(int top_fd, const struct tree_visitor *visitor)
{
	scoped_close int here = dir_open(top_fd, ".");
	struct pending *stack = NULL;
	int rc = 0;

	if (here < 0)
		return tree_vanished(here) ? 0 : here;
	rc = enter(here, visitor, visitor->skip, &stack);
	while (stack) {
		/*
		 * Go down into the next cgroup, or up out of a finished one. A
		 * cgroup cannot be given another parent, so ".." leads back.
		 */
		int next = dir_open(here, stack->entered ? ".." : stack->name);

		if (next < 0) {
			bool lost = stack->entered;

			/*
			 * Skip a child that cannot be opened. If the way up has
			 * failed, give up the rest of the walk.
			 */
			tree_note_error(&rc, next);
			do
				pop(&stack);
			while (lost && stack);
			continue;
		}
		close(here);
		here = next;
		if (!stack->entered) {
			stack->entered = true;
			tree_note_error(&rc,
					enter(here, visitor, NULL, &stack));
			continue;
		}
		if (visitor->leave)
			tree_note_error(&rc, visitor->leave(here, stack->name,
							    visitor->data));
		pop(&stack);
	}
	return rc;
}

struct tree_reader {
	const char *file;
	const char *key;
	struct pidlist *list;
	uint64_t sum;
};

static int list_one(int dir_fd, void *data)
{
	struct tree_reader *reading = data;
	scoped_free char *content = NULL;
	int rc = file_read(dir_fd, reading->file, &content);

	/*
	 * cgroup.procs of a threaded cgroup cannot be read. Its processes are
	 * in the list of the nearest ancestor that is not threaded.
	 */
	if (rc == -EOPNOTSUPP)
		return 0;
	return rc < 0 ? rc : pidlist_parse(reading->list, content);
}

int tree_list(int top_fd, const char *file, const char *skip,
	      struct pidlist *list)
{
	struct tree_reader reading = { .file = file, .list = list };

	return tree_walk(top_fd, &(struct tree_visitor){ .enter = list_one,
							 .skip = skip,
							 .data = &reading });
}

static int sum_one(int dir_fd, void *data)
{
	struct tree_reader *reading = data;
	uint64_t value = 0;
	int rc = file_read_key(dir_fd, reading->file, reading->key, &value);

	reading->sum += value;
	return rc;
}

int tree_sum(int top_fd, const char *file, const char *key, uint64_t *sum)
{
	struct tree_reader reading = { .file = file, .key = key };
	int rc = tree_walk(top_fd, &(struct tree_visitor){ .enter = sum_one,
							   .data = &reading });

	*sum = reading.sum;
	return rc;
}

static int remove_one(int parent_fd, const char *name, void *data)
{
	(void)data;
	return unlinkat(parent_fd, name, AT_REMOVEDIR) < 0 ? last_error() : 0;
}

int tree_prune(int top_fd)
{
	return tree_walk(top_fd, &(struct tree_visitor){ .leave = remove_one });
}
