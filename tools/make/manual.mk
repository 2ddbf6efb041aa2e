# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The part of the manual that is made from the program's own tables.

GUEST_PROGRAMS += tools/manual/findings
$(BUILD)/tools/manual/findings: $(BUILD)/libgputop.a

.PHONY: manual
manual: $(BUILD)/tools/manual/findings
	sed -i '/^| `code` | When/{n;q}' docs/findings.md
	$< >>docs/findings.md
