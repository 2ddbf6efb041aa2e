# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The terminal description that the binary carries, and the pictures in docs/.

BUILD_TOOLS += tic
GENERATED += $(BUILD)/gen/terminfo.h

$(BUILD)/gen/terminfo.h: user/views/top/fallback.terminfo
	@mkdir -p $(@D)
	tic -I -0 -Q2 -q $< | sed -n 's/^\(b64:.*\)/#define TERMINFO_FALLBACK "\1"/p' | grep . >$@

.PHONY: picture
picture: setup-test setup-picture
	@$(THEN_MAKE) all programs
	PYTHONPATH=tools $(PYTHON) -m screen.pictures docs
