# shellcheck shell=bash
# slurmdbd and its database, for the guest of Slurm 24.11.

# shellcheck disable=SC2034 # for the tests
ACCOUNTING=(AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=node1)

# If slurmdbd has to create the database, MariaDB 11.8's library fails its next query.
database_answers() {
	[[ -S /run/mysqld/mysqld.sock ]] && mariadb -e "create database if not exists slurm_acct_db;
		create user if not exists slurm@localhost; grant all on *.* to slurm@localhost"
}

# Stops the controller, for "cluster" to start with the database's cluster id.
accounting_start() {
	controller_stop
	rm -f /var/spool/slurmctld/clustername /run/lab-controller /var/log/slurm/slurmdbd.log
	install -d -o mysql /run/mysqld
	start_unit mariadb /usr/sbin/mariadbd --user=mysql --innodb-buffer-pool-size=32M \
		--innodb-flush-log-at-trx-commit=0 --innodb-use-native-aio=0
	(umask 077 && printf '%s\n' DbdHost=node1 SlurmUser=slurm LogFile=/var/log/slurm/slurmdbd.log \
		StorageType=accounting_storage/mysql StorageUser=slurm >/etc/slurm/slurmdbd.conf)
	chown slurm /etc/slurm/slurmdbd.conf
	within 90 database_answers
	start_unit slurmdbd "$LAB_PREFIX/sbin/slurmdbd" -D
	within 90 grep -qs 'slurmdbd version .* started' /var/log/slurm/slurmdbd.log ||
		{ tail /var/log/slurm/slurmdbd.log && false; }
}

accounting_stop() {
	stop_unit slurmdbd
	stop_unit mariadb
}

# accounted_comment JOB: as the job's owner sees it.
accounted_comment() {
	as_alice sacct -nXP -o AdminComment -j "$1"
}

has_accounted_comment() {
	[[ $(accounted_comment "$1") ]]
}
