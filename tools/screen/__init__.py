# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads the live view's real screen through tmux, for tests and for the README's picture."""
