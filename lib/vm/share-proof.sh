# The proof, made at each start, that the share's daemon obeys helpers/share-rules. That library works by taking the place
# of libc's functions, which another version of the daemon could pass by. So the host starts a second daemon in the same
# way, on made-up files, and plays a hostile guest against it. No word of a real guest's counts.

use vm/virtiofs

# The actions of helpers/share-client, with spaces for its tabs, and "@" for the mount. The names "secret*" are hidden.
PROOF_REFUSED=('look @/secret' 'create @/secret-file' 'mkdir @/secret-folder' 'mkfifo @/secret-pipe' 'symlink x @/secret-link'
	'link @/plain @/secret-copy' 'rename @/plain @/secret' 'rename @/secret @/out' 'exchange @/secret @/plain' 'unlink @/secret'
	'look @/.\secret' 'look @/..')
# The C daemon will not move or delete a file that it has never looked up, so "alias" is a second name of the secret.
PROOF_ALLOWED=('look @/alias' 'create @/j1' 'mkdir @/j2' 'mkfifo @/j3' 'symlink x @/j4' 'link @/j5 @/j6' 'look @/j7' 'rename @/j7 @/j8'
	'look @/j9' 'look @/ja' 'exchange @/j9 @/ja' 'look @/jb' 'unlink @/jb' 'write @/jc x' 'truncate @/jd' 'chmod @/je 600' 'touch @/jf 1'
	'copy @/plain @/jg')
PROOF_JOURNAL='/j1 /j2 /j3 /j4 /j5 /j6 /j7 /j8 /j9 /ja /jb /jc /jd /je /jf /jg '

# share_proof_prepare FOLDER
share_proof_prepare() {
	local name
	rm -rf -- "$1"
	mkdir -p -- "$1"/{guest,hide,journal,files}
	printf '%s\0' "$1/files" /files true >"$1/mounts"
	printf 'secret*\0' >"$1/hide/names"
	for name in secret plain j{5,7,9,a,b,c,d,e,f,g}; do echo "$name" >"$1/files/$name"; done
	ln -- "$1/files/secret" "$1/files/alias"
	helper journal begin "$1/journal"
}

# share_proof_ask FOLDER ACTION...: the daemon ends when its client does.
share_proof_ask() {
	local actions=("${@:2}")
	actions=("${actions[@]//@/mounts/0}")
	virtiofs_serve "$1" "$1/journal" >/dev/null 2>&1 &
	process_record proof/daemon $!
	printf '%s\n' "${actions[@]// /$'\t'}" | helper share-client "$1/fs/sock" || true
	process_stop proof/daemon
}

# Dies with what the daemon got wrong.
share_proof() {
	local folder=$BOX_RUN/proof actions=("${PROOF_ALLOWED[@]}" "${PROOF_REFUSED[@]}" 'list @') answers index recorded
	share_proof_prepare "$folder"
	mapfile -t answers < <(share_proof_ask "$folder" "${actions[@]}")
	((${#answers[@]} == ${#actions[@]})) || die "the share's daemon could not be tried"
	for index in "${!PROOF_ALLOWED[@]}"; do
		[[ ${answers[index]} == ok ]] || die "the share's daemon answered ${answers[index]} to: ${actions[index]}"
	done
	for ((index = ${#PROOF_ALLOWED[@]}; index < ${#actions[@]} - 1; index++)); do
		[[ ${answers[index]} == @(ENOENT|EPERM|EINVAL) ]] || die "the share's daemon answered ${answers[index]} to: ${actions[index]}"
	done
	[[ ${answers[-1]} == ok*plain* && ${answers[-1]} != *secret* ]] || die "the share's daemon lists hidden names"
	recorded=$(helper journal paths "$folder/journal" | sort -z | tr '\0' ' ')
	[[ ${recorded//"$folder/files"/} == "$PROOF_JOURNAL" ]] || die "the share's daemon leaves changes out of the journal"
	rm -rf -- "$folder"
}
