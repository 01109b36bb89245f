/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A SPANK plugin that runs /work/spank-init and /work/spank-exit, if they are
 * there, in slurmstepd and as root.
 */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slurm/slurm_version.h"
#include "slurm/spank.h"

SPANK_PLUGIN(hooks, 1)

static int run(spank_t spank, const char *path)
{
	char shell[] = "/bin/sh";
	char *argv[] = { shell, (char *)path, NULL };
	pid_t pid = 0;

	if (spank_remote(spank) == 1 && access(path, F_OK) == 0 &&
	    posix_spawn(&pid, shell, NULL, NULL, argv, environ) == 0)
		waitpid(pid, NULL, 0);
	return 0;
}

int slurm_spank_init(spank_t spank, int ac, char *argv[])
{
	(void)ac;
	(void)argv;
	return run(spank, "/work/spank-init");
}

int slurm_spank_exit(spank_t spank, int ac, char *argv[])
{
	(void)ac;
	(void)argv;
	return run(spank, "/work/spank-exit");
}
