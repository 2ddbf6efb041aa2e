# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The HTML report's style and scripts are inside the program.

$(BUILD)/user/views/html/report.o: $(wildcard user/views/html/*.js user/views/html/*.css)
