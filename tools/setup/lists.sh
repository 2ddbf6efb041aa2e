# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=sh
# Reads the lists in packages/. Each names its make targets on a line "# for: TARGET...", and
# "build" serves them all. A package's comment says how any distribution shows that it is there:
# "# KIND NAME...", with the kinds of has().
lists=$(dirname "$0")/packages
pkg_config=${PKG_CONFIG:-pkg-config}

# entries TARGET...: lines of "PACKAGE [KIND NAME...]".
entries() {
	for target in build "$@"; do
		grep -lE "^# for:.* $target( |\$)" "$lists"/*.txt | while read -r list; do
			sed '/^#/d; /^$/d; s/#//' "$list"
		done
	done | sort -u
}

# has KIND NAME
has() {
	case $1 in
	program) PATH=$PATH:/usr/sbin:/sbin command -v "$2" ;;
	library) $pkg_config --exists "$2" ;;
	header) echo "#include <$2>" | ${CC:-cc} -E - ;;
	module) /usr/bin/python3 -B -c "import $2" ;;
	esac >/dev/null 2>&1
}

is_debian() {
	command -v apt-get >/dev/null && dpkg-query -s dpkg >/dev/null 2>&1
}

indented() {
	echo "$*" | fold -s -w 90 | sed 's/^/    /; s/ $//'
}
