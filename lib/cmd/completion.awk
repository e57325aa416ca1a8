# Reads a command's help, and prints what may come next. TYPED has the words so far, one a line, after the
# command's name, and CURRENT is the word under the cursor. A placeholder is printed as it stands, in capitals.

function is_option(word) { return word ~ /^--?[a-z]/ }

function offer(word) { if (!offered[word]++) print word }

function offer_each(choices,    parts, count, i) {
	count = split(choices, parts, "|")
	for (i = 1; i <= count; i++) offer(parts[i])
}

# Fills slot[], repeats[] and options[] for a usage line, and value[] for each option that takes one.
function read_usage(line, text,    words, count, i, word, parts, last, j, waiting) {
	count = split(text, words, " ")
	for (i = 3; i <= count; i++) {
		word = words[i]
		gsub(/[][]|\.\.\./, "", word)
		if (word == "--") return
		if (word == "|" || word == "OPTION") continue
		last = split(word, parts, "|")
		if (waiting != "" && !is_option(word) && words[i] !~ /^\[/) {
			value[waiting] = is_option(parts[last]) ? parts[1] : word
		} else if (!is_option(word)) {
			slot[line, ++slots[line]] = word
			repeats[line] = words[i] ~ /\.\.\./
		}
		for (j = 1; j <= last; j++) {
			if (!is_option(parts[j])) continue
			options[line] = options[line] "|" parts[j]
			in_usage[parts[j]] = 1
		}
		waiting = is_option(parts[last]) && words[i] !~ /\]/ ? parts[last] : ""
	}
}

# Such as "-n, --lines N".
function read_described_option(term,    words, count, i) {
	count = split(term, words, /,? /)
	for (i = 1; i <= count; i++) {
		if (!is_option(words[i])) continue
		described[words[i]] = 1
		if (!is_option(words[count]) && !(words[i] in value)) value[words[i]] = words[count]
	}
}

function slot_at(line, position) {
	return position > slots[line] && repeats[line] ? slot[line, slots[line]] : slot[line, position]
}

function fits(line,    i, wanted) {
	for (i = 1; i <= given; i++) {
		wanted = slot_at(line, i)
		if (wanted !~ /[A-Z]/ && !index("|" wanted "|", "|" argument[i] "|")) return 0
	}
	return 1
}

/^aibox / && !past_usage { usage[++lines] = $0; next }
/^ / && !past_usage { usage[lines] = usage[lines] $0; next }
{ past_usage = 1 }
/^  [-a-zA-Z]/ && !/^  aibox / {
	term = substr($0, 3)
	explained = sub(/  .*/, "", term)
	if (is_option(term)) read_described_option(term)
	else if (explained && term !~ / /) terms = terms "|" term
}

END {
	for (line = 1; line <= lines; line++) read_usage(line, usage[line])
	count = split(ENVIRON["TYPED"], typed, "\n")
	for (i = 1; i <= count; i++) {
		if (typed[i] == "--") exit
		if (!(typed[i] in value)) {
			if (!is_option(typed[i])) argument[++given] = typed[i]
		} else if (++i > count) {
			if (value[typed[count]] !~ /^[0-9]/) offer_each(value[typed[count]])
			exit
		}
	}
	for (line = 1; line <= lines; line++) {
		if (!fits(line)) continue
		if (ENVIRON["CURRENT"] ~ /^-/) {
			offer_each("--help" options[line])
			for (option in described) if (!(option in in_usage)) offer(option)
		} else {
			offer_each(slot_at(line, given + 1))
			# A command with one form lists the values of its argument.
			if (lines == 1 && slots[line] == 1 && repeats[line]) offer_each(substr(terms, 2))
		}
	}
}
