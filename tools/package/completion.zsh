#compdef gpu-top
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Completion for gpu-top. Commands, flags and their choices come from its own --help.

local program=${~words[1]} command=top line action name
local -a choices specs match mbegin mend

if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
	choices=(${(f)"$($program --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
	_describe command choices
	return
fi
local dashes=${words[(i)--]}
if (( dashes < CURRENT )); then
	shift $dashes words
	(( CURRENT -= dashes ))
	_normal
	return
fi
if [[ $words[2] != -* ]]; then
	command=$words[2]
	shift words
	(( CURRENT-- ))
fi

# Each flag's help is joined into one line first.
for line in ${(f)"$($program $command --help 2>/dev/null | sed -z 's/\n \{20,\}/ /g; s/\(\n \{6\}--[a-z-]*\) \([a-z]* \)/\1  \2/g')"}; do
	[[ $line =~ '^  (-.)?,? +(--[a-z-]+)( [^ ]+)? +(.*)$' ]] || continue
	case $match[3] in
	('') action= ;;
	(' FILE'*) action=':file:_files' ;;
	(*\|*) action=":value:(${match[3]//|/ })" ;;
	(*) action=":${${match[3]# }//:/\\:}: " ;;
	esac
	for name in $match[1] $match[2]; do
		specs+=("*${name}[${match[4]//[\[\]]/}]$action")
	done
done
[[ $command == (diff|merge) ]] && specs+=('*:dump:_files')
_arguments $specs
