# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# `make install` and `make uninstall`, with PREFIX and DESTDIR, and `make deb`.
# The manual pages take their flags from the program, so a cross build passes MANUAL=no.
# `make deb ARCH=...` for another architecture packs the static build, with this machine's pages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
SCDOC ?= scdoc
PROGRAM = $(BUILD)/gpu-top
# Each keeps its folder, so that the links among them hold.
DOCUMENTS := LICENSE $(wildcard README.md docs/*.* tools/*/README.md tools/fleet/*.md)

PAGES := $(patsubst tools/package/man/%.scd,%,$(wildcard tools/package/man/*.scd))
BUILT_PAGES := $(if $(filter no,$(MANUAL)),,$(PAGES:%=$(BUILD)/man/%))
FILL_PATHS = sed 's|@BINDIR@|$(BINDIR)|g; s|@DATADIR@|$(DATADIR)|g'
BASH_COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/gpu-top
ZSH_COMPLETION = $(DESTDIR)$(DATADIR)/zsh/site-functions/_gpu-top

.PHONY: man install uninstall deb
man: $(BUILT_PAGES)

$(BUILD)/man/%.1: tools/package/man/%.1.scd tools/package/man/fill.awk $(BUILD)/gpu-top
	@tools/setup/check "$(PKG_CONFIG)" "$(SCDOC)" ""
	@mkdir -p $(@D)
	$(BUILD)/gpu-top $(patsubst gpu-top-%,%,$(filter gpu-top-%,$*)) --help | \
		awk -f tools/package/man/fill.awk - $< | $(SCDOC) >$@

install: $(PROGRAM) $(BUILT_PAGES)
	install -D -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)/gpu-top"
	$(FILL_PATHS) tools/package/gpu-top.service.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/gpu-top.service"
	for page in $(BUILT_PAGES); do $(FILL_PATHS) $$page | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(DATADIR)/man/man1/$${page##*/}" || exit; done
	install -D -m 644 tools/package/completion.bash "$(BASH_COMPLETION)"
	install -D -m 644 tools/package/completion.zsh "$(ZSH_COMPLETION)"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/gpu-top/fleet" tools/fleet/*
	for file in $(DOCUMENTS); do \
		install -D -m 644 $$file "$(DESTDIR)$(DATADIR)/doc/gpu-top/$$file" || exit; done

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/gpu-top" "$(DESTDIR)$(UNITDIR)/gpu-top.service" \
		$(PAGES:%="$(DESTDIR)$(DATADIR)/man/man1/%") "$(BASH_COMPLETION)" "$(ZSH_COMPLETION)"
	rm -rf "$(DESTDIR)$(DATADIR)/gpu-top" "$(DESTDIR)$(DATADIR)/doc/gpu-top"

DEB_FOLDER ?= $(BUILD)
CROSS = $(filter-out $(HOST_ARCH),$(ARCH))
deb: setup-deb
	@$(if $(CROSS),$(THEN_MAKE) static ARCH=$(ARCH))
	rm -rf "$(DEB_FOLDER)/deb"
	@$(THEN_MAKE) install DESTDIR="$(DEB_FOLDER)/deb" PREFIX=/usr UNITDIR=/lib/systemd/system \
		$(if $(CROSS),PROGRAM=build/static-$(ARCH)/gpu-top)
	tools/package/deb/build "$(DEB_FOLDER)/deb" $(VERSION) "$(DEB_FOLDER)" $(CROSS:x86_64=amd64)
