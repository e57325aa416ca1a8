# shellcheck shell=bash
# A recorded home (tests/formats) names its own path, so it is always seen at the same one.

FORMATS_HOME=/media/home

# at_formats_home FOLDER COMMAND...
at_formats_home() {
	bwrap --dev-bind / / --tmpfs "${FORMATS_HOME%/*}" --bind "$1" "$FORMATS_HOME" --setenv HOME "$FORMATS_HOME" \
		--chdir "$FORMATS_HOME" "${@:2}"
}
