# Views of the proxy's log, for lib/net/log.sh. Names in it came from the guest.
#
#   view          text, json, follow-text, follow-json, notice or summary
#   since, until  Unix times, or empty
#   blocked_only  1 to leave out what was allowed
#   last          how many of the newest connections to show; 0 for all
#   command       how the user calls aibox for this box, with a space after it

BEGIN { NOTICE_HOSTS = 3; DOCTOR_ADDRESS = "127.0.0.213" }

# The proxy faces the guest, so not even its log is trusted to be well formed.
NF != 10 || $1 != 1 || /[^\t -~]/ || $2 !~ /^[1-9][0-9]*$/ { next }
$6 !~ /^[1-9][0-9]*$/ || $8 !~ /^(0|[1-9][0-9]*)$/ || $9 !~ /^(0|[1-9][0-9]*)$/ { next }
$5 !~ /^[][a-z0-9_.:-]+$/ || $10 !~ /^[][a-z0-9_.:' -]*$/ { next }

view ~ /^follow/ {
	if (blocked_only && $4 != "blocked") next
	time[0] = $2
	store(0)
	print (view == "follow-json" ? entry_json(0) : entry_follow(0))
	fflush()
	next
}

$3 in open {
	store(open[$3])
	delete open[$3]
	next
}

# An end whose beginning is out of range, or was rotated away, counts only when nothing is asked of the time.
$2 + 0 < since + 0 || (until != "" && $2 + 0 > until + 0) { next }
($4 == "closed" || $4 == "cut") && since + 0 > 0 { next }

{
	time[++count] = $2
	store(count)
	if ($4 == "allowed") open[$3] = count
}

END {
	if (view ~ /^follow/) exit
	group()
	if (view == "notice") print_notice()
	else if (view == "summary") print_summary()
	else if (view == "json") print_json()
	else print_text()
}

function store(at) {
	event[at] = $4; host[at] = $5; port[at] = $6; detail[at] = $7
	sent[at] = $8; received[at] = $9; fix[at] = $10
}

function verdict(at) {
	return event[at] == "closed" ? "allowed" : event[at]
}

function was_let_through(at) {
	return event[at] != "blocked" && event[at] != "failed"
}

# Each group is known by its first entry. A probe of doctor's is listed, but is nothing to allow.
function group(    at, key) {
	for (at = 1; at <= count; at++) {
		if (event[at] == "failed" || (event[at] == "blocked" && host[at] == DOCTOR_ADDRESS)) continue
		key = host[at] ":" port[at] " " (event[at] == "blocked" ? detail[at] : "")
		if (!(key in leader)) {
			leader[key] = at
			if (event[at] == "blocked") refusal[++refusals] = at
			else contact[++contacts] = at
		}
		key = leader[key]
		members[key]++
		latest[key] = time[at]
		total_sent[key] += sent[at]
		total_received[key] += received[at]
	}
}

# Fills shown[], newest first, and returns its length.
function choose(    at, chosen) {
	for (at = count; at >= 1 && (!last || chosen < last); at--)
		if (!blocked_only || event[at] == "blocked") shown[++chosen] = at
	return chosen + 0
}

function string(text) {
	if (text == "") return "null"
	gsub(/[\\"]/, "'", text)
	return "\"" text "\""
}

function remedy(at) {
	return fix[at] == "" ? "" : command fix[at]
}

function place_json(at) {
	return "\"host\":" string(host[at]) ",\"port\":" port[at]
}

function entry_json(at) {
	return sprintf("{\"time\":%s,%s,\"verdict\":%s,\"open\":%s,\"rule\":%s,\"reason\":%s,\"sent\":%s,\"received\":%s,\"command\":%s}",
		time[at], place_json(at), string(verdict(at)), event[at] == "allowed" ? "true" : "false",
		string(was_let_through(at) ? detail[at] : ""), string(was_let_through(at) ? "" : detail[at]),
		sent[at], received[at], string(remedy(at)))
}

function print_refusals_json(    n, at) {
	printf "\"blocked\":["
	for (n = 1; n <= refusals; n++) {
		at = refusal[n]
		printf "%s{%s,\"reason\":%s,\"count\":%d,\"last\":%s,\"command\":%s}", (n > 1 ? "," : ""),
			place_json(at), string(detail[at]), members[at], latest[at], string(remedy(at))
	}
	print "]}"
}

function print_json(    n) {
	printf "{\"connections\":["
	for (n = choose(); n >= 1; n--) printf "%s%s", entry_json(shown[n]), (n > 1 ? "," : "")
	printf "],"
	print_refusals_json()
}

function print_summary(    n, at) {
	printf "{\"allowed\":["
	for (n = 1; n <= contacts; n++) {
		at = contact[n]
		printf "%s{%s,\"rule\":%s,\"connections\":%d,\"sent\":%.0f,\"received\":%.0f}", (n > 1 ? "," : ""),
			place_json(at), string(detail[at]), members[at], total_sent[at], total_received[at]
	}
	printf "],"
	print_refusals_json()
}

function size(bytes,    unit) {
	for (unit = 0; bytes >= 1024 && unit < 4; unit++) bytes /= 1024
	return sprintf(unit && bytes < 10 ? "%.1f%s" : "%.0f%s", bytes, substr("BKMGT", unit + 1, 1))
}

function traffic(at, separator) {
	if (event[at] == "closed" || event[at] == "cut") return size(sent[at] + 0) separator size(received[at] + 0)
	return "-" separator "-"
}

# The shell formats the leading Unix time, since not every awk can.
function entry_follow(at,    line) {
	line = sprintf("%s\t%-7s  %s:%s  %s", time[at], event[at], host[at], port[at], detail[at])
	if (event[at] == "closed" || event[at] == "cut") return line "  sent " traffic(at, ", received ")
	return line (fix[at] == "" ? "" : "  to allow it: " remedy(at))
}

# Connections, then an empty line, then the groups of refusals.
function print_text(    n, at) {
	for (n = choose(); n >= 1; n--) {
		at = shown[n]
		print time[at] "\t" host[at] "\t" port[at] "\t" verdict(at) "\t" traffic(at, "\t") "\t" detail[at]
	}
	print ""
	for (n = 1; n <= refusals; n++) {
		at = refusal[n]
		print host[at] ":" port[at] "\t" members[at] "\t" detail[at] "\t" (fix[at] == "" ? "-" : remedy(at))
	}
}

function print_notice(    n, at, names) {
	if (!refusals) return
	for (n = 1; n <= refusals && n <= NOTICE_HOSTS; n++) {
		at = refusal[n]
		names = names (n > 1 ? ", " : "") host[at] ":" port[at]
	}
	if (refusals > NOTICE_HOSTS) names = names " and " (refusals - NOTICE_HOSTS) " more"
	if (refusals == 1 && fix[at] != "") print "Blocked " names ". To allow it: " remedy(at)
	else print "Blocked " names ". See why, and how to allow: " command "net log --blocked"
}
