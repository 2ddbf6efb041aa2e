// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
int main(void)
{
	return 2;
}
