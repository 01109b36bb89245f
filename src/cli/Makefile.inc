# The cgroup2x command.
