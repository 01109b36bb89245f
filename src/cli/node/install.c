/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Slurm that is installed here, and our plugins beside it. */
#include "cli/node/install.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "common/settings/node_config.h"
#include "common/util/file.h"
#include "common/util/program.h"
#include "common/util/trusted_path.h"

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

/*
 * Slurm's library has no function that returns its release, only one that
 * prints it. A child calls that one, with its stdout redirected.
 */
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

/* Run the janitor, which only prints its build unless slurmd has started it. */
static void ask_janitor(struct install *install)
{
	scoped_close int fd = memfd_create("build", MFD_CLOEXEC);
	scoped_free char *answer = NULL;
	char path[] = JANITOR_PATH;
	pid_t pid = fd < 0 ? last_error() :
			     program_start(path, environ, -EBADF, fd);

	install->janitor_rc = MIN(pid, 0);
	if (pid < 0)
		return;
	waitpid(pid, NULL, 0);
	if (file_reread(fd, &answer) == 0)
		text_clean(install->janitor_build,
			   sizeof(install->janitor_build), answer,
			   strcspn(answer, "\n"));
}

void install_inspect(struct install *install, const char *plugin_dirs)
{
	struct text path = { 0 };
	scoped_free char *resolved = NULL;
	void *library;
	int rc;

	*install = (struct install){ 0 };
	ask_janitor(install);
	install->has_proctrack =
		file_search(plugin_dirs, "proctrack_cgroup2x.so", &path);
	install->has_task = file_search(plugin_dirs, "task_cgroup2x.so", &path);
	if (!file_search(plugin_dirs, SLURM_LIBRARY, &path) &&
	    !file_search(PLUGINDIR, SLURM_LIBRARY, &path)) {
		text_add(&install->problem, "%s has no " SLURM_LIBRARY,
			 plugin_dirs);
		return;
	}
	/*
	 * Loading the library runs its code. Under sudo the caller can choose
	 * slurm.conf, and with it PluginDir, so the library must be one that no
	 * other user can change.
	 */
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
