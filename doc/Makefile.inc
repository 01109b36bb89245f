# The manual, the example files and the packaging.
dist_man5_MANS = doc/cgroup2x.conf.5
dist_sysconf_DATA = etc/cgroup2x.conf.example
dist_doc_DATA = README.md CHANGELOG.md CONTRIBUTING.md

logrotate_exampledir = $(docdir)/examples
dist_logrotate_example_DATA = etc/cgroup2x.logrotate

program_exampledir = $(docdir)/examples
dist_program_example_DATA = etc/cgroup2x-reboot etc/cgroup2x-syslog \
	etc/cgroup2x-checkpoint.py etc/cgroup2x-checkpoint.sh

EXTRA_DIST += doc \
	cgroup2x.spec \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/rules \
	debian/source/format \
	testsuite/packaging/run

# The pages keep their folder, so that the links between them still work.
manual_pages = doc/*.md doc/internals/*.md doc/internals/*.svg

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc/internals'
	for page in $$(cd $(srcdir) && echo $(manual_pages)); do \
		$(INSTALL_DATA) "$(srcdir)/$$page" \
			"$(DESTDIR)$(docdir)/$$page" || exit; \
	done

uninstall-hook:
	for page in $$(cd $(srcdir) && echo $(manual_pages)); do \
		rm -f "$(DESTDIR)$(docdir)/$$page"; \
	done
