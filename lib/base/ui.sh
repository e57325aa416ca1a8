# Talking to people. Results go to stdout; everything here goes to stderr.

ASSUME_YES=false

# shellcheck disable=SC2034 # Read by the commands.
ui_drop_colours() {
	FANCY=false BOLD='' DIM='' RED='' GREEN='' YELLOW='' PLAIN=''
}

# shellcheck disable=SC2034 # Read by the commands.
if [[ -t 2 && -z ${NO_COLOR-} && ${TERM:-dumb} != dumb ]]; then
	FANCY=true BOLD=$'\e[1m' DIM=$'\e[2m' RED=$'\e[31m' GREEN=$'\e[32m' YELLOW=$'\e[33m' PLAIN=$'\e[0m'
else
	ui_drop_colours
fi

# printable VARIABLE TEXT: TEXT with "?" for each control character but tab and newline.
printable() {
	local printable_text=${2//[$'\001'-$'\010'$'\013'-$'\037'$'\177']/?}
	printf -v "$1" '%s' "${printable_text//$'\302'[$'\200'-$'\237']/?}"
}

# The same for a stream, such as a log that holds text from a guest.
printable_stream() {
	# "sed -u" would also read one byte at a time.
	stdbuf -oL sed 's/\r$//; s/[\x00-\x08\x0b-\x1f\x7f]/?/g; s/\xc2[\x80-\x9f]/?/g'
}

# Passes a guest's words on to stderr. They are indented, so that no line can pass for a warning of ours.
quote_guest() {
	printable_stream | sed 's/^/  /' >&2
}

# say PREFIX LINE [DETAIL...]: a line, then each detail below it. All but the first line is indented, so that no quoted
# text can pass for a warning of ours.
say() {
	local prefix=$1 line
	printable line "$2"
	printf '%s%s\n' "$prefix" "${line//$'\n'/$'\n'  }" >&2
	shift 2
	for line; do
		printable line "$line"
		printf '  %s\n' "${line//$'\n'/$'\n'  }" >&2
	done
}

note() {
	say '' "$@"
}

# warn CAUSE [DETAIL...]: the console finds a warning by its prefix, and its end by the indentation (helpers/web/warnings.h).
warn() {
	say "${YELLOW}aibox: warning:$PLAIN " "$@"
}

# die CAUSE [NEXT COMMAND...]
die() {
	say "${RED}aibox:$PLAIN " "$@"
	exit 1
}

# usage_error CAUSE
usage_error() {
	say "${RED}aibox:$PLAIN " "$1" "see: aibox ${COMMAND:+$COMMAND }--help"
	exit 2
}

# reject_argument WORD
reject_argument() {
	if [[ $1 == -?* ]]; then usage_error "unknown option '$1'"; fi
	usage_error "unexpected argument '$1'"
}

# need_value "$@": checks that the option in $1 has a value in $2.
need_value() {
	(($# >= 2)) || usage_error "$1 needs a value"
}

# For the option --yes.
assume_yes() {
	ASSUME_YES=true
}

interactive() {
	[[ -t 0 && -t 2 ]]
}

# confirm QUESTION [yes]: the second argument makes Enter mean yes. With no terminal the answer is no.
confirm() {
	local question default=${2:-no} choices='y/N' answer
	if $ASSUME_YES; then return 0; fi
	printable question "$1"
	if ! interactive; then
		note "$question No: there is no terminal to ask on (--yes agrees)."
		return 1
	fi
	[[ $default == no ]] || choices='Y/n'
	for _ in 1 2 3; do
		read -r -p "$BOLD$question$PLAIN [$choices] " answer || break
		answer=${answer:-$default}
		case ${answer,,} in
		y | yes) return 0 ;;
		n | no) return 1 ;;
		*) question='Answer y or n.' ;;
		esac
	done
	echo >&2
	return 1
}

# quoted WORD: the word as a person would type it into a shell, for the commands that we suggest.
quoted() {
	if [[ $1 =~ ^[A-Za-z0-9_./:@%+=,-]+$ ]]; then printf '%s' "$1"; else printf '%s' "${1@Q}"; fi
}

# Aligns tab-separated rows from stdin.
table() {
	printable_stream | awk -F '\t' '
		{ rows[NR] = $0; for (i = 1; i < NF; i++) if (length($i) > width[i]) width[i] = length($i) }
		END {
			for (row = 1; row <= NR; row++) {
				count = split(rows[row], cells, "\t")
				for (i = 1; i < count; i++) printf "%-" (width[i] + 2) "s", cells[i]
				print cells[count]
			}
		}'
}

human_size() {
	numfmt --to=iec -- "$1"
}

# counted NUMBER NOUN
counted() {
	if (($1 == 1)); then echo "1 $2"; else echo "$1 $2s"; fi
}

# nearest WORD CANDIDATE...: the candidate that WORD most likely misspells, if any is close.
nearest() {
	printf '%s\n' "${@:2}" | WORD=$1 awk -f "$AIBOX_ROOT/lib/base/nearest.awk"
}

# reject_word KIND WORD CANDIDATE...: a usage error for an unknown command or action.
reject_word() {
	local guess
	guess=$(nearest "${@:2}")
	usage_error "unknown $1 '$2'${guess:+; did you mean "'$guess'"?}"
}
