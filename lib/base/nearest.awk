# Prints the input line closest to the WORD variable, if it is close enough to be a typo.

function least(a, b) {
	return a < b ? a : b
}

# Edits between two words, a swap of neighbours counting as one.
function distance(a, b,    d, i, j) {
	for (i = 0; i <= length(a); i++) d[i, 0] = i
	for (j = 0; j <= length(b); j++) d[0, j] = j
	for (i = 1; i <= length(a); i++)
		for (j = 1; j <= length(b); j++) {
			d[i, j] = least(least(d[i - 1, j], d[i, j - 1]) + 1, d[i - 1, j - 1] + (substr(a, i, 1) != substr(b, j, 1)))
			if (i > 1 && j > 1 && substr(a, i - 1, 2) == substr(b, j, 1) substr(b, j - 1, 1))
				d[i, j] = least(d[i, j], d[i - 2, j - 2] + 1)
		}
	return d[length(a), length(b)]
}

BEGIN {
	word = tolower(substr(ENVIRON["WORD"], 1, 64))
	limit = length(word) > 4 ? 3 : 2
}

{
	edits = distance(word, $0)
	if (edits > 1 && length(word) > 2 && index($0, word) == 1) edits = 1.5
	if (edits < limit) {
		limit = edits
		best = $0
	}
}

END {
	if (best != "") print best
}
