# shellcheck shell=bash
# What tests/run makes of its results: the verdicts, the slowest tests, and a record of each file for the commit.

SLOWEST_SHOWN=10

# Sets RESULTS_RECORD. A tree with uncommitted changes has a record of its own, which a commit's never takes in.
results_choose_record() {
	local commit
	commit=$(git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null) || commit=unknown
	RESULTS_RECORD=$PWD/build/results/$commit
}

# results_table TAP_FILE...: "FILE, passed|failed, MILLISECONDS, TITLE" with tabs between. A skipped test has failed.
results_table() {
	awk -v OFS='\t' '
		FNR == 1 { file = "unknown" }
		/^# file / { file = $3 }
		/^(not )?ok / {
			verdict = /^not ok | # skip/ ? "failed" : "passed"
			time = match($0, / in [0-9]+ms/) ? substr($0, RSTART + 4, RLENGTH - 6) : 0
			sub(/^(not )?ok ([0-9]+ )?/, ""); sub(/ in [0-9]+ms/, "")
			print file, verdict, time, $0
		}' /dev/null "$@"
}

# results_record TABLE: adds a "FILE passed|failed" line for each file. The last line for a file counts.
results_record() {
	mkdir -p "${RESULTS_RECORD%/*}"
	awk -F '\t' 'verdict[$1] != "failed" { verdict[$1] = $2 } END { for (file in verdict) print file, verdict[file] }' "$1" |
		sort >>"$RESULTS_RECORD"
}

results_failed_files() {
	[[ -f $RESULTS_RECORD ]] || return 0
	awk '{ verdict[$1] = $2 } END { for (file in verdict) if (verdict[file] == "failed") print file }' "$RESULTS_RECORD" | sort
}

# results_report TABLE: its status is the run's. The online tests are counted apart, since a mirror can fail them.
results_report() {
	echo '# The slowest tests:'
	sort -t $'\t' -k 3,3nr "$1" | awk -F '\t' -v most="$SLOWEST_SHOWN" 'NR <= most { printf "# %4d s  %s: %s\n", $3 / 1000, $1, $4 }'
	awk -F '\t' '
		{ count[$1 ~ /-online\.bats$/, $2]++ }
		$2 == "failed" { print "failed: " $1 ": " $4 }
		END {
			if (count[1, "passed"] + count[1, "failed"]) printf "online: %d passed, %d failed\n", count[1, "passed"], count[1, "failed"]
			printf "%d passed, %d failed\n", count[0, "passed"], count[0, "failed"]
			exit count[0, "failed"] || !NR ? 1 : count[1, "failed"] ? 3 : 0
		}' "$1"
}
