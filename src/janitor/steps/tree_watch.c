/* SPDX-License-Identifier: GPL-2.0-or-later */
/* inotify on the directories that hold steps. */
#include "janitor/steps/tree_watch.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "common/cgroup/remove.h"
#include "common/cgroup/scan.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/util/clock.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

/* A note is an extended attribute, so a change to one gives IN_ATTRIB. */
#define CHANGES (IN_CREATE | IN_DELETE | IN_ATTRIB | IN_ONLYDIR)

/*
 * A directory above the steps. A step's own directory needs no watch, since its
 * parent's watch reports on it.
 */
struct watched_dir {
	LIST_ENTRY(watched_dir) link;
	int wd; /* the inotify watch; negative if there is none */
	enum scan_level level;
	/* For a job: when to remove it if it has no steps, or NEVER_MS. */
	int64_t tidy_ms;
	char path[];
};

struct tree_watch {
	struct context *context;
	struct scan scan;
	int (*on_step)(const char *path, void *data);
	void *data;
	LIST_HEAD(watched_dirs, watched_dir) dirs;
	void *paths; /* a tsearch tree of dirs, by path */
	void *wds; /* a tsearch tree of dirs, by wd */
	int fd; /* the inotify descriptor, or a negative errno */
	int64_t events_ms; /* 0 when fd has events, and otherwise NEVER_MS */
	int64_t rescan_ms; /* when to scan the whole tree again, or NEVER_MS */
	/* These two are the first errors since the last whole scan began. */
	int scan_error; /* if not 0, a step may have been missed */
	int watch_error; /* if not 0, a later change may be missed */
	bool has_logged_error; /* true if the present trouble has been logged */
};

static int by_path(const void *one, const void *other)
{
	return strcmp(one, other);
}

static int by_wd(const void *one, const void *other)
{
	return *(const int *)one - *(const int *)other;
}

static struct watched_dir *find_dir(const struct tree_watch *tree,
				    const char *path)
{
	char **found = tfind(path, &tree->paths, by_path);

	return found ? CONTAINER_OF(*found, struct watched_dir, path) : NULL;
}

/*
 * The inotify watch must be removed by hand. Up to Linux 6.12 at least, the
 * kernel keeps the watch of a cgroup that has been removed.
 */
static void forget_dir(struct tree_watch *tree, struct watched_dir *dir)
{
	if (!dir)
		return;
	inotify_rm_watch(tree->fd, dir->wd);
	tdelete(dir->path, &tree->paths, by_path);
	tdelete(&dir->wd, &tree->wds, by_wd);
	LIST_REMOVE(dir, link);
	free(dir);
}

static void forget_all(struct tree_watch *tree)
{
	struct watched_dir *next;

	for (struct watched_dir *dir = LIST_FIRST(&tree->dirs); dir;
	     dir = next) {
		next = LIST_NEXT(dir, link);
		forget_dir(tree, dir);
	}
}

/*
 * Start to watch the directory afresh. If only its inotify watch fails, this
 * sets watch_error, keeps the directory in the list, and returns 0.
 */
static int watch_dir(struct tree_watch *tree, const char *path,
		     enum scan_level level)
{
	size_t size = strlen(path) + 1;
	struct watched_dir *dir;
	char location[PATH_MAX];
	bool is_indexed;
	int wd;

	forget_dir(tree, find_dir(tree, path));
	scan_locate(tree->scan.layout, path, location);
	if (access(location, F_OK) < 0)
		return last_error();
	dir = malloc(sizeof(*dir) + size);
	if (!dir)
		return -ENOMEM;
	if (tree->fd < 0) {
		wd = tree->fd;
		tree_note_error(&tree->watch_error, tree->fd);
	} else {
		wd = inotify_add_watch(tree->fd, location, CHANGES);
		if (wd < 0)
			tree_note_error(&tree->watch_error, last_error());
	}
	*dir = (struct watched_dir){
		.wd = wd,
		.level = level,
		.tidy_ms = level == SCAN_JOB ? clock_now_ms() + SETTLE_MS :
					       NEVER_MS,
	};
	memcpy(dir->path, path, size);
	LIST_INSERT_HEAD(&tree->dirs, dir, link);
	is_indexed = tsearch(dir->path, &tree->paths, by_path) != NULL;
	if (is_indexed && wd >= 0)
		is_indexed = tsearch(&dir->wd, &tree->wds, by_wd) != NULL;
	if (is_indexed)
		return 0;
	forget_dir(tree, dir);
	return -ENOMEM;
}

static int visit(const char *path, enum scan_level level, void *data)
{
	struct tree_watch *tree = data;

	if (level == SCAN_STEP)
		return tree->on_step(path, tree->data);
	/*
	 * On v2, nothing above Slurm's scope needs a watch. slurmd has made the
	 * scope already, and the directories above it are systemd's.
	 */
	if (tree->scan.layout->hierarchy == HIERARCHY_V2 && level < SCAN_INNER)
		return 0;
	return watch_dir(tree, path, level);
}

static void take_event(const struct inotify_event *event, void *data)
{
	struct tree_watch *tree = data;
	int **wd = tfind(&event->wd, &tree->wds, by_wd);
	struct watched_dir *dir =
		wd ? CONTAINER_OF(*wd, struct watched_dir, wd) : NULL;
	const bool is_about_subdir = event->len && (event->mask & IN_ISDIR);
	char path[PATH_MAX];
	enum scan_level level;

	if (event->mask & IN_Q_OVERFLOW)
		tree->rescan_ms = 0;
	if (!dir || !is_about_subdir)
		return;
	level = dir->level + 1;
	if (!scan_wants(&tree->scan, level, event->name))
		return;
	snprintf(path, sizeof(path), "%s/%s", dir->path, event->name);
	if (level == SCAN_STEP && (event->mask & IN_DELETE))
		dir->tidy_ms = clock_now_ms() + SETTLE_MS;
	/*
	 * Any event on a step goes to on_step, even its removal. Other
	 * directories are scanned only when they are created.
	 */
	if (level == SCAN_STEP || (event->mask & IN_CREATE))
		keep_first_error(&tree->scan_error,
				 scan_from(&tree->scan, path, level));
	else if (event->mask & IN_DELETE)
		forget_dir(tree, find_dir(tree, path));
}

/* Returns a descriptor whose events wake the janitor, or a negative errno. */
static int open_inotify(struct tree_watch *tree)
{
	int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	int rc;

	if (fd < 0)
		return last_error();
	rc = wakeup_always(tree->context, fd, EPOLLIN, &tree->events_ms);
	if (rc < 0) {
		release_fd(&fd);
		return rc;
	}
	return fd;
}

static void rescan(struct tree_watch *tree)
{
	forget_all(tree);
	if (tree->fd < 0)
		tree->fd = open_inotify(tree);
	tree->rescan_ms = NEVER_MS;
	tree->watch_error = 0;
	tree->scan_error = scan_all(&tree->scan);
}

static void plan_retry(struct tree_watch *tree)
{
	int rc = tree->scan_error ? tree->scan_error : tree->watch_error;

	if (rc && !tree->has_logged_error)
		report_log(tree->context->reporter, REPORT_ERROR,
			   "the janitor cannot %s Slurm's cgroups under %s%s: "
			   "%s. It looks again every %s.",
			   tree->scan_error ? "see" : "watch",
			   tree->scan.layout->mount, tree->scan.layout->slice,
			   error_word(rc).str, span_word(JANITOR_POLL_MS).str);
	tree->has_logged_error = rc != 0;
	if (rc)
		tree->rescan_ms =
			MIN(tree->rescan_ms, clock_now_ms() + JANITOR_POLL_MS);
}

/* Remove the jobs that are due and have no steps. Returns when more are due. */
static int64_t remove_empty_jobs(struct tree_watch *tree)
{
	const struct layout *layout = tree->scan.layout;
	int64_t now_ms = clock_now_ms();
	int64_t next_ms = NEVER_MS;
	struct watched_dir *dir;

	LIST_FOREACH (dir, &tree->dirs, link) {
		if (now_ms >= dir->tidy_ms) {
			int rc = job_clean_up(layout->hierarchy, layout->mount,
					      dir->path);

			dir->tidy_ms =
				rc < 0 ? now_ms + JANITOR_POLL_MS : NEVER_MS;
		}
		next_ms = MIN(next_ms, dir->tidy_ms);
	}
	return next_ms;
}

int64_t tree_watch_run_due(struct tree_watch *tree)
{
	int64_t tidy_ms = NEVER_MS;

	if (!tree->events_ms)
		inotify_read_all(tree->fd, take_event, tree);
	tree->events_ms = NEVER_MS;
	if (clock_now_ms() >= tree->rescan_ms)
		rescan(tree);
	plan_retry(tree);
	if (tree->context->config.has_our_proctrack)
		tidy_ms = remove_empty_jobs(tree);
	return MIN(tidy_ms, tree->rescan_ms);
}

void tree_watch_call_on_step(struct tree_watch *tree, const char *path)
{
	keep_first_error(&tree->scan_error, tree->on_step(path, tree->data));
}

bool tree_watch_is_blind(const struct tree_watch *tree)
{
	return tree->scan_error != 0;
}

struct tree_watch *
tree_watch_create(struct context *context,
		  int (*on_step)(const char *path, void *data), void *data)
{
	struct tree_watch *tree = malloc(sizeof(*tree));

	if (tree)
		*tree = (struct tree_watch){
			.context = context,
			.scan = { .layout = &context->config.layout,
				  .node = context->config.node,
				  .visit = visit,
				  .data = tree },
			.on_step = on_step,
			.data = data,
			.fd = -EBADF,
			.events_ms = NEVER_MS,
		};
	return tree;
}

void tree_watch_destroy(struct tree_watch *tree)
{
	if (!tree)
		return;
	forget_all(tree);
	wakeup_clear(tree->context, &tree->fd);
	free(tree);
}
