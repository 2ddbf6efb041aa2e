# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=bash
# Completion for gpu-top. Commands, flags and their choices come from its own --help.

_gpu_top_offer() {
	mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_gpu_top_files() {
	compopt -o filenames 2>/dev/null
	_gpu_top_offer -f
}

_gpu_top() {
	local program=${1/#\~/$HOME} current=$2 previous=$3 command=top help argument at
	COMPREPLY=()
	for ((at = 1; at < COMP_CWORD; at++)); do
		[[ ${COMP_WORDS[at]} == -- ]] || continue
		if ((at + 1 == COMP_CWORD)); then _gpu_top_offer -c; else _gpu_top_files; fi
		return
	done
	if [[ $current != -* && ($COMP_CWORD == 1 || $previous == help) ]]; then
		_gpu_top_offer -W "$("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')"
		return
	fi
	[[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}
	help=$("$program" "$command" --help 2>/dev/null | grep -E '^  (-.,|   ) --')

	# The shell splits --flag=value at the equals sign.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ $previous =~ ^--?[a-z-]+$ ]]; then
		argument=$(sed -nE "s/^.{0,5} $previous(, --[a-z-]+)? ([^ ]+).*/\2/p" <<<"$help" |
			grep -v '^--')
	fi
	case $previous:$argument in
	*:FILE*) _gpu_top_files ;;
	*:*\|*) _gpu_top_offer -W "${argument//|/ }" ;;
	--user:?*) _gpu_top_offer -u ;;
	--by:?*) _gpu_top_offer -W "process name cgroup engine gpu none" ;;
	*:?*) ;;
	*)
		if [[ $current != -* && $command =~ ^(diff|merge)$ ]]; then
			_gpu_top_files
		else
			_gpu_top_offer -W "$(sed -E 's/^.{6}(--[a-z-]+).*/\1/' <<<"$help")"
		fi
		;;
	esac
}

complete -F _gpu_top gpu-top
