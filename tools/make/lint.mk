# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Lints everything, or FILES="PATH...".

.PHONY: lint
lint: setup-lint
	@$(THEN_MAKE) -s generated
	@PYTHONPATH=tools $(PYTHON) -m lint.lint $(FILES)
