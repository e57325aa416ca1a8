# Lists that are kept one item a line.

# read_lines ARRAY FILE: a missing file has none.
read_lines() {
	if [[ -f $2 ]]; then mapfile -t "$1" <"$2"; else mapfile -t "$1" </dev/null; fi
}

print_lines() {
	(($# == 0)) || printf '%s\n' "$@"
}

# has_line TEXT LINE
has_line() {
	[[ $'\n'$1$'\n' == *$'\n'"$2"$'\n'* ]]
}
