// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Prints the rows of docs/findings.md from the table of findings. */
#include <stdio.h>

#include "findings/table.h"

int main(void)
{
	for (enum finding_code code = FINDING_NONE + 1; code < FINDING_CODES; code++)
		printf("| `%s` | %s |\n", finding_kinds[code].code, finding_kinds[code].rule);
	return 0;
}
