# Comparing the versions of Debian's packages and of npm's.

# shellcheck disable=SC2034 # Read by the callers.
VERSION_FORM='^[0-9][0-9A-Za-z.+~:-]{0,63}$'

# version_is_newer ONE OTHER. In npm's versions, 1.0.0-rc.1 comes before 1.0.0.
version_is_newer() {
	local one=$1 other=$2
	if [[ $one =~ ^[0-9.]+-[a-z] ]]; then one=${one/-/'~'}; fi
	if [[ $other =~ ^[0-9.]+-[a-z] ]]; then other=${other/-/'~'}; fi
	[[ $1 != "$2" && $(printf '%s\n' "$one" "$other" | sort -V | tail -n 1) == "$one" ]]
}
