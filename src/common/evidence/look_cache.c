/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cache of the costly reads in one look at a step's threads. */
#include "common/evidence/look_cache.h"

#include <string.h>

#include "common/util/file.h"

void look_cache_clear(struct look_cache *cache)
{
	free(cache->mounts);
	pidlist_clear(&cache->fuse_holders);
}

/*
 * The thread's mount namespace and root directory, or "" if they cannot be
 * read. Threads that agree in both have the same mountinfo.
 */
static struct text view_of(int proc_fd)
{
	char namespace[64] = "";
	char root[TEXT_SIZE / 2] = "";
	struct text view = { 0 };

	if (readlinkat(proc_fd, "ns/mnt", namespace, sizeof(namespace) - 1) >
		    0 &&
	    readlinkat(proc_fd, "root", root, sizeof(root) - 1) > 0)
		text_add(&view, "%s %s", namespace, root);
	return view;
}

const char *look_cache_mounts(struct look_cache *cache, int proc_fd)
{
	const struct text view = view_of(proc_fd);
	char *mounts = NULL;

	if (view.length && !strcmp(view.str, cache->view.str))
		return cache->mounts;
	if (file_read(proc_fd, "mountinfo", &mounts) < 0)
		return NULL;
	free(cache->mounts);
	cache->mounts = mounts;
	cache->view = view;
	return mounts;
}
