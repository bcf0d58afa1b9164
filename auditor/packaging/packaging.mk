# Installation, the source archive, and the .deb and .rpm, which are built from that archive.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/slurm-audit
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

RELEASE = slurm-audit-$(VERSION)
ARCHIVE = $(BUILD)/$(RELEASE).tar.gz
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)

# They keep their paths under DOCDIR, so that the links between them hold.
DOCUMENTS = README.md CHANGELOG.md sql/grant.sql $(shell find docs -type f)

$(BUILD)/audit.1: $(BUILD)/audit
	$< --print-manual >$@

$(BUILD)/audit.bash: $(BUILD)/audit
	$< --print-completion >$@

install: all
	install -D -m 755 $(BUILD)/audit '$(DESTDIR)$(BINDIR)/audit'
	install -D -m 644 $(BUILD)/audit.1 '$(DESTDIR)$(MANDIR)/man1/audit.1'
	install -D -m 644 $(BUILD)/audit.bash '$(DESTDIR)$(COMPLETIONDIR)/audit'
	@for file in $(DOCUMENTS); do install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/audit' '$(DESTDIR)$(MANDIR)/man1/audit.1' '$(DESTDIR)$(COMPLETIONDIR)/audit'
	rm -rf '$(DESTDIR)$(DOCDIR)'

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(ARCHIVE) --transform 's,^,$(RELEASE)/,S' --exclude __pycache__ \
		--sort name --owner 0 --group 0 --numeric-owner --mode go=rX --mtime @$(SOURCE_DATE_EPOCH) \
		auditor sql tests fixtures docs Makefile README.md CHANGELOG.md \
		.ci .clang-format .clang-tidy .ruff.toml

# The package tools run a make of their own, which must not inherit this one's variables.
PRISTINE = env -u MAKEFLAGS -u MAKELEVEL -u BUILD
DEB_TREE = $(BUILD)/deb/$(RELEASE)

deb: dist
	@$(INSTALL_PACKAGES) build deb
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xf $(ARCHIVE) -C $(BUILD)/deb
	cp -r auditor/packaging/debian $(DEB_TREE)
	sed -i 's/@VERSION@/$(VERSION)/; s/@DATE@/$(shell date -uR -d @$(SOURCE_DATE_EPOCH))/' \
		$(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && $(PRISTINE) dpkg-buildpackage --build=binary --no-sign
	cp $(BUILD)/deb/slurm-audit_*.deb $(BUILD)

# install-packages has seen to the dependencies, which on Debian are not in rpm's database.
rpm: dist
	@$(INSTALL_PACKAGES) build rpm
	rm -rf $(BUILD)/rpm
	$(PRISTINE) rpmbuild -bb --nodeps --define '_topdir $(abspath $(BUILD))/rpm' \
		--define '_sourcedir $(abspath $(BUILD))' --define 'audit_version $(VERSION)' \
		auditor/packaging/slurm-audit.spec
	cp $(BUILD)/rpm/RPMS/*/$(RELEASE)-*.rpm $(BUILD)

.PHONY: install uninstall dist deb rpm
