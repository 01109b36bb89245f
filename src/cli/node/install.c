/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Slurm that is installed here, and our plugins beside it. */
#include "cli/node/install.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "common/util/file.h"
#include "common/util/trusted_path.h"

#define LIBRARY "libslurmfull.so"

uint32_t install_release_number(const char *release)
{
	uint32_t number = 0;

	for (int i = 0; i < 3; i++) {
		uint64_t part = 0;

		release = text_number(i ? text_after(release, ".") : release,
				      10, &part);
		if (!release || part > UINT8_MAX)
			return 0;
		number = number << 8 | (uint32_t)part;
	}
	return number;
}

static bool find(const char *dirs, const char *name, struct text *path)
{
	while (*dirs) {
		size_t length = strcspn(dirs, ":");

		path->length = 0;
		text_add(path, "%.*s/%s", (int)length, dirs, name);
		if (length && access(path->str, F_OK) == 0)
			return true;
		dirs += length + (dirs[length] == ':');
	}
	return false;
}

/* The library has no function that returns its release, only one to print. */
static void ask_release(void *library, struct word *release)
{
	void (*print)(void) =
		(void (*)(void))dlsym(library, "print_slurm_version");
	scoped_close int fd = memfd_create("release", MFD_CLOEXEC);
	scoped_free char *answer = NULL;
	pid_t child = print && fd >= 0 ? fork() : -1;
	const char *word;

	if (child < 0)
		return;
	if (!child) {
		if (dup2(fd, STDOUT_FILENO) >= 0)
			print();
		_exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	waitpid(child, NULL, 0);
	if (file_reread(fd, &answer) < 0)
		return;
	word = text_after(strrchr(answer, ' '), " ");
	if (word && install_release_number(word))
		text_clean(release->str, sizeof(release->str), word,
			   strcspn(word, "\n"));
}

void install_inspect(struct install *install, const char *plugin_dirs)
{
	struct text path = { 0 };
	scoped_free char *resolved = NULL;
	void *library;
	int rc;

	*install = (struct install){ 0 };
	install->has_proctrack =
		find(plugin_dirs, "proctrack_cgroup2x.so", &path);
	install->has_task = find(plugin_dirs, "task_cgroup2x.so", &path);
	if (!find(plugin_dirs, LIBRARY, &path) &&
	    !find(PLUGINDIR, LIBRARY, &path)) {
		text_add(&install->problem, "%s has no " LIBRARY, plugin_dirs);
		return;
	}
	/* Under sudo, the caller chooses slurm.conf, and so PluginDir. */
	rc = trusted_path(path.str, geteuid(), &resolved, &install->problem);
	install->is_unsafe = rc == -EPERM;
	if (rc < 0)
		return;
	library = dlopen(resolved, RTLD_LAZY);
	if (!library) {
		text_add(&install->problem, "%s", dlerror());
		return;
	}
	ask_release(library, &install->release);
	if (!*install->release.str)
		text_add(&install->problem, "%s does not say", path.str);
	install->is_ours = install_release_number(install->release.str) ==
			   install_release_number(BUILT_FOR_SLURM);
}
